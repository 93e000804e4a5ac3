package dev.stowage.workloads.internal.runtime;

import dev.stowage.workloads.MachineType;
import java.time.Duration;
import java.util.List;

/** The builder's settings. The cool-down is in milliseconds, and shares run from 0 to 1. */
public record Options(
    Duration firstPause,
    Duration longestPause,
    double busyAbove,
    double underUsed,
    long coolDown,
    List<MachineType> types) {}

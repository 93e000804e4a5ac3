package dev.stowage.workloads.internal;

/** The builder's settings. Times are in milliseconds, and shares run from 0 to 1. */
record Options(
    long firstPause, long longestPause, double busyAbove, double underUsed, long coolDown) {}

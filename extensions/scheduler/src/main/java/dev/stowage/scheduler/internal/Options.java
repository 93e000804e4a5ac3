package dev.stowage.scheduler.internal;

/** What a scheduler was built with. Times are in milliseconds, and shares from 0 to 1. */
record Options(
    String policy,
    boolean preemption,
    boolean holds,
    long grace,
    double preemptionRate,
    double mastersShare,
    long machineWait,
    long rackWait,
    String rackLabel,
    long startTimeout,
    long machineTimeout,
    boolean adoptUnknown,
    long epoch) {}

package dev.stowage.scheduler.internal.model;

import java.util.List;

/**
 * Where a task would go once room is free.
 *
 * @param devices empty to leave them to the ledger
 */
public record Assignment(Task task, String machineId, List<Integer> devices) {}

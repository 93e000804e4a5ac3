package dev.stowage.scheduler.internal;

import java.util.List;

/**
 * Where a task would go once room is free.
 *
 * @param devices empty to leave them to the ledger
 */
record Seat(Task task, Node node, List<Integer> devices) {}

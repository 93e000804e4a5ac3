package dev.stowage.planner.internal.model;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Goal;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a planner was asked.
 *
 * @param movable null unless it is to rearrange
 */
public record Task(
    List<Entry> entries,
    @Nullable Predicate<Container> movable,
    Predicate<Container> isDaemon,
    List<Buyable> buyables,
    Predicate<String> isOpen,
    BiPredicate<Request, Machine> allows,
    Function<Request, Optional<String>> policyOf,
    List<Goal> goals,
    int maxMoves,
    double effort) {
  public static final int ALONE = -1;
  public static final BiPredicate<Request, Machine> ALLOWS_ALL = (request, machine) -> true;

  /** A request to place, with the number of its gang or {@link #ALONE}. */
  public record Entry(Request request, int gang) {}

  public Task withEntries(List<Entry> others) {
    return new Task(
        others, movable, isDaemon, buyables, isOpen, allows, policyOf, goals, maxMoves, effort);
  }

  /** Whether it is to place all or nothing. */
  public boolean isOneGang() {
    return !entries.isEmpty()
        && entries.get(0).gang != ALONE
        && entries.get(0).gang == entries.get(entries.size() - 1).gang;
  }

  /** A machine's containers, less those that would go with it. */
  List<Container> workOn(MachineStatus machine) {
    return machine.containers().stream().filter(isDaemon.negate()).toList();
  }
}

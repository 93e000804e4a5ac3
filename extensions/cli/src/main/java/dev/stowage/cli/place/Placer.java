package dev.stowage.cli.place;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.stowage.cli.input.Gangs;
import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.output.PlacementRow;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.Caveat;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.kubernetes.PodTracker;
import dev.stowage.planner.Solution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Places containers one by one or takes a plan for them, and says of each where it is or why it is
 * nowhere.
 */
final class Placer {
  private static final Caveat PLACED_APART =
      new Caveat(
          "placed-apart",
          "the plan did not see that other pods take the volumes on its node, so it was placed afterwards; a better plan or purchase may exist");

  private static final Caveat BESIDE_THE_OLD =
      new Caveat(
          "rollout",
          "its rollout stalls on the present nodes, so the rest of it is planned at once; a smaller purchase may do");

  private final Inputs.Loaded input;
  private final Cluster cluster;
  private final @Nullable PodTracker tracker;

  /** The pods of stalled rollouts that are left to a plan. */
  private final Set<String> leftToThePlan = new HashSet<>();

  /** Whether the rows differ from a plan that was taken. */
  boolean leftThePlan;

  /** Explaining asks every machine, and a full cluster refuses the same shapes again and again. */
  private final Map<Inputs.Waiting.Kind, PlacementRow.Why> sinceLastChange = new HashMap<>();

  /** The rows of those that a plan has placed, or refused as a gang. */
  private final Map<String, PlacementRow> settled = new HashMap<>();

  Placer(Inputs.Loaded input) {
    this.input = input;
    this.cluster = input.cluster();
    Manifests manifests = input.manifests();
    this.tracker = manifests == null ? null : manifests.track(cluster);
  }

  private Inputs.Waiting current(Inputs.Waiting waiting) {
    return tracker == null
        ? waiting
        : new Inputs.Waiting(tracker.current(waiting.request()), waiting.policy());
  }

  /**
   * Runs the rollouts, which no plan can describe, and gives what is left for one. With {@code
   * buying} that includes the pods of those that stall.
   */
  List<Inputs.Waiting> beforeAPlan(boolean buying) {
    Manifests manifests = input.manifests();
    for (Inputs.Waiting waiting : input.waiting()) {
      String name = waiting.request().name();
      if (manifests != null && manifests.isInRollout(name)) {
        PlacementRow row = place(waiting);
        if (buying && row.machine() == null && !row.heldBack()) {
          leftToThePlan.add(name);
        } else {
          settled.put(name, row);
        }
      }
    }
    input
        .named(List.copyOf(leftToThePlan))
        .forEach(each -> requireNonNull(tracker).makeWayRegardless(each.request()));
    sinceLastChange.clear();
    return input.unplaced().stream()
        .filter(each -> !settled.containsKey(each.request().name()))
        .map(this::current)
        .toList();
  }

  PlacementRow place(Inputs.Waiting waiting) {
    String name = waiting.request().name();
    if (tracker != null
        && requireNonNull(input.manifests()).isInRollout(name)
        && !settled.containsKey(name)) {
      sinceLastChange.clear();
      Optional<String> stalled = tracker.makeWay(waiting.request(), waiting.policy());
      if (stalled.isPresent()) {
        return new PlacementRow(
            name,
            null,
            List.of(),
            new PlacementRow.Why("rollout-stalled", true, stalled.get()),
            caveats(name));
      }
    }
    List<String> gang = input.gangOf(waiting);
    if (gang.isEmpty()) {
      return placeAlone(waiting);
    }
    if (!settled.containsKey(waiting.request().name())) {
      List<Inputs.Waiting> members = input.named(gang).stream().map(this::current).toList();
      Gangs.planFor(cluster, members)
          .ifPresentOrElse(
              plan ->
                  take(
                      members,
                      cluster.commit(plan).orThrow().containers().stream()
                          .collect(toMap(Container::name, Container::machineId))),
              () ->
                  members.forEach(each -> settled.put(each.request().name(), refusedInGang(each))));
    }
    return requireNonNull(settled.get(waiting.request().name()));
  }

  private PlacementRow placeAlone(Inputs.Waiting given) {
    Inputs.Waiting waiting = current(given);
    Request request = waiting.request();
    Outcome outcome = cluster.place(request, waiting.policy());
    if (outcome instanceof Refusal refusal) {
      return refusal.kind() == Refusal.Kind.CONFLICT ? alreadyThere(request) : refused(waiting);
    }
    Container placed = outcome.orThrow().container();
    placed(request);
    sinceLastChange.clear();
    return rowOf(placed);
  }

  private void placed(Request request) {
    if (tracker != null) {
      tracker.placed(request);
    }
  }

  private List<Caveat> caveats(String name) {
    List<Caveat> own = tracker == null ? List.of() : tracker.caveats(name);
    return leftToThePlan.contains(name) && cluster.container(name).isPresent()
        ? Stream.concat(own.stream(), Stream.of(BESIDE_THE_OLD)).toList()
        : own;
  }

  /**
   * Follows a plan that has been committed. Those whose volumes it has not heeded are placed
   * afresh.
   */
  private void take(List<Inputs.Waiting> inOrder, Map<String, String> machineIds) {
    List<Inputs.Waiting> displaced = new ArrayList<>();
    for (Inputs.Waiting waiting : inOrder) {
      String name = waiting.request().name();
      String id = machineIds.get(name);
      if (id != null
          && current(waiting).request().requirements().stream()
              .allMatch(each -> each.machines().matches(cluster.machine(id).orElseThrow()))) {
        placed(waiting.request());
        settled.put(name, rowOf(cluster.container(name).orElseThrow()));
      } else if (id != null) {
        cluster.commit(Plan.builder().stop(name).remove(name).build()).orThrow();
        displaced.add(waiting);
      }
    }
    sinceLastChange.clear();
    leftThePlan |= !displaced.isEmpty();
    for (Inputs.Waiting waiting : displaced) {
      PlacementRow row = placeAlone(waiting);
      settled.put(
          row.container(),
          new PlacementRow(
              row.container(),
              row.machine(),
              row.devices(),
              row.reason(),
              Stream.concat(row.caveats().stream(), Stream.of(PLACED_APART)).toList()));
    }
  }

  /** The rows after a plan has been committed. */
  List<PlacementRow> rowsAfter(Solution solution) {
    take(input.waiting(), solution.placements());
    Set<String> unplaced = Set.copyOf(solution.unplaced());
    return input.waiting().stream()
        .map(
            waiting -> {
              String name = waiting.request().name();
              if (settled.containsKey(name)) {
                return requireNonNull(settled.get(name));
              }
              return unplaced.contains(name) || Manifests.heldBack(waiting.request()).isPresent()
                  ? refusedInGang(current(waiting))
                  : alreadyThere(waiting.request());
            })
        .toList();
  }

  /** A member that no node would take even alone keeps its own reason. */
  private PlacementRow refusedInGang(Inputs.Waiting waiting) {
    int size = input.gangOf(waiting).size();
    return refused(
        size > 0 && cluster.explain(waiting.request(), waiting.policy()).chosen().isPresent()
            ? Gangs.withoutRoom(waiting, size)
            : waiting);
  }

  private PlacementRow rowOf(Container container) {
    return new PlacementRow(
        container.name(),
        container.machineId(),
        container.devices(),
        null,
        caveats(container.name()));
  }

  private PlacementRow refused(Inputs.Waiting waiting) {
    String name = waiting.request().name();
    PlacementRow.Why why =
        Manifests.heldBack(waiting.request())
            .map(message -> new PlacementRow.Why(PlacementRow.HELD_BACK, true, message))
            .orElseGet(() -> whyNot(waiting));
    return new PlacementRow(name, null, List.of(), why, caveats(name));
  }

  /** An earlier run on a store placed it, or something else of its name. */
  private PlacementRow alreadyThere(Request request) {
    Container there = cluster.container(request.name()).orElseThrow();
    if (there.request().equals(request) || there.request().equals(cluster.asBooked(request))) {
      return rowOf(there);
    }
    String message =
        "a different container of this name is on " + there.machineId() + "; stop it first";
    return new PlacementRow(
        request.name(),
        null,
        List.of(),
        new PlacementRow.Why(ReasonCodes.NAME_IN_USE, true, message),
        List.of());
  }

  private PlacementRow.Why whyNot(Inputs.Waiting waiting) {

    PlacementRow.Why why =
        sinceLastChange.computeIfAbsent(
            waiting.kind(),
            unused -> PlacementRow.Why.of(cluster.explain(waiting.request(), waiting.policy())));
    if (why.code().equals(ReasonCodes.POLICY_VETO)) {
      // A veto may depend on the name.
      sinceLastChange.remove(waiting.kind());
    }
    return why;
  }
}

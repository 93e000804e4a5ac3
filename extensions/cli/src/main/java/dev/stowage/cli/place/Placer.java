package dev.stowage.cli.place;

import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.output.PlacementRow;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.planner.Solution;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Places containers one by one or takes a plan for them, and says of each where it is or why it is
 * nowhere.
 */
final class Placer {
  private final Inputs.Loaded input;
  private final Cluster cluster;

  /** Explaining asks every machine, and a full cluster refuses the same shapes again and again. */
  private final Map<Inputs.Waiting.Kind, PlacementRow.Why> sinceLastChange = new HashMap<>();

  Placer(Inputs.Loaded input) {
    this.input = input;
    this.cluster = input.cluster();
  }

  PlacementRow place(Inputs.Waiting waiting) {
    Request request = waiting.request();
    Outcome outcome = cluster.place(request, waiting.policy());
    if (outcome instanceof Refusal refusal) {
      return refusal.kind() == Refusal.Kind.CONFLICT
          ? alreadyThere(request)
          : new PlacementRow(request.name(), null, List.of(), whyNot(waiting));
    }
    Container placed = outcome.orThrow().container();
    bind(request, placed.machineId());
    sinceLastChange.clear();
    return rowOf(placed);
  }

  private void bind(Request request, String machineId) {
    Request bound = input.onceBound(request);
    if (!bound.equals(request)) {
      cluster.adopt(bound, machineId).orThrow();
    }
  }

  /** The rows after a plan has been committed. */
  List<PlacementRow> rowsAfter(Solution solution) {
    for (Inputs.Waiting waiting : input.waiting()) {
      Optional.ofNullable(solution.placements().get(waiting.request().name()))
          .ifPresent(id -> bind(waiting.request(), id));
    }
    Set<String> unplaced = Set.copyOf(solution.unplaced());
    return input.waiting().stream()
        .map(
            waiting -> {
              String name = waiting.request().name();
              if (unplaced.contains(name)) {
                return new PlacementRow(name, null, List.of(), whyNot(waiting));
              }
              return solution.placements().containsKey(name)
                  ? rowOf(cluster.container(name).orElseThrow())
                  : alreadyThere(waiting.request());
            })
        .toList();
  }

  private static PlacementRow rowOf(Container container) {
    return new PlacementRow(container.name(), container.machineId(), container.devices(), null);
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
        new PlacementRow.Why(ReasonCodes.NAME_IN_USE, true, message));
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

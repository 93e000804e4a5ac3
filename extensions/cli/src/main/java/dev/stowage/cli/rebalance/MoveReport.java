package dev.stowage.cli.rebalance;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.output.Csv;
import dev.stowage.cli.output.GoalFigures;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.TextTable;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Solution;
import dev.stowage.reports.internal.shared.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The moves, and what they gain.
 *
 * @param buy for each machine to buy first, its type
 * @param emptied the machines that are left with nothing but daemons
 * @param immovable how many containers, daemons aside, were not allowed to move
 */
record MoveReport(
    List<Step> moves,
    String goal,
    BigDecimal before,
    BigDecimal after,
    BigDecimal lowerBound,
    boolean optimal,
    Map<String, String> buy,
    List<String> emptied,
    long immovable) {
  private static final int SHOWN = 10;

  record Step(int step, String container, String from, String to) {}

  static MoveReport of(Solution solution, Aim aim, Inputs.Loaded input) {
    List<Container> work =
        input.cluster().snapshot().containers().stream()
            .filter(
                each ->
                    each.state().takesRoom()
                        && !each.request().revocable()
                        && !Manifests.isDaemon(each.request()))
            .toList();
    Multiset<String> counts = HashMultiset.create(Lists.transform(work, Container::machineId));
    List<Step> steps = new ArrayList<>();
    for (Solution.Move move : solution.moves()) {
      steps.add(new Step(steps.size() + 1, move.container(), move.from(), move.to()));
      counts.remove(move.from());
      counts.add(move.to());
    }
    Solution.Figure figure = solution.figure(aim.goal());
    return new MoveReport(
        steps,
        aim.toString(),
        GoalFigures.rounded(figure.before()),
        GoalFigures.rounded(figure.after()),
        GoalFigures.rounded(figure.lowerBound()),
        solution.isOptimal(),
        Maps.transformValues(solution.bought(), Buyable::name),
        work.stream()
            .map(Container::machineId)
            .filter(id -> !counts.contains(id))
            .distinct()
            .sorted()
            .toList(),
        work.stream()
            .filter(
                each ->
                    each.state() != ContainerState.RUNNING || !input.movable().test(each.name()))
            .count());
  }

  void print(Output.Format format, Streams streams) throws IOException {
    switch (format) {
      case JSON -> Json.write(streams, this);
      case CSV -> {
        Csv.row(streams, "step", "container", "from", "to");
        for (Step each : moves) {
          Csv.row(streams, each.step, each.container, each.from, each.to);
        }
      }
      case TABLE -> printTable(streams);
    }
  }

  private void printTable(Streams streams) throws IOException {
    if (moves.isEmpty()) {
      streams.print("No move was found that gains anything.");
    } else {
      TextTable table = new TextTable().add("STEP", "CONTAINER", "FROM", "TO");
      moves.forEach(each -> table.add(each.step, each.container, each.from, each.to));
      table.print(streams, "");
    }
    streams.print("");
    streams.print(
        "%s: from %s to %s, in %s."
            .formatted(
                Aim.valueOf(goal.toUpperCase(Locale.ROOT)).measure,
                before.toPlainString(),
                after.toPlainString(),
                Words.count(moves.size(), "move")));
    streams.print(
        "No plan gets below %s%s."
            .formatted(lowerBound.toPlainString(), GoalFigures.gap(after, lowerBound)));
    printSome("Buy first", List.copyOf(buy.keySet()), streams);
    printSome("Left empty", emptied, streams);
    if (immovable > 0) {
      streams.print(Words.count(immovable, "container") + " may not move.");
    }
  }

  private static void printSome(String what, List<String> ids, Streams streams) throws IOException {
    if (!ids.isEmpty()) {
      streams.print(
          what
              + ": "
              + String.join(", ", Iterables.limit(ids, SHOWN))
              + (ids.size() > SHOWN ? " and " + (ids.size() - SHOWN) + " more." : "."));
    }
  }
}

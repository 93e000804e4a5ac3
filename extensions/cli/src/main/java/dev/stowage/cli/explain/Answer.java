package dev.stowage.cli.explain;

import dev.stowage.cli.output.Csv;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.TextTable;
import dev.stowage.core.Explanation;
import dev.stowage.core.Reason;
import dev.stowage.core.Request;
import dev.stowage.core.Verdict;
import dev.stowage.kubernetes.Caveat;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.reports.internal.shared.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code explain} says of one container, in each format. */
record Answer(
    Request request,
    Explanation explanation,
    int copies,
    boolean copiesCapped,
    List<Caveat> caveats,
    Optional<String> condition) {
  record Score(long total, Map<String, Long> parts) {}

  record Why(
      String code, String message, boolean lasting, OptionalLong requested, OptionalLong free) {}

  record ForJson(
      String name,
      Optional<String> chosen,
      List<String> feasible,
      Map<String, Score> scores,
      Map<String, List<Why>> refused,
      Map<String, Integer> machinesByReason,
      boolean canEverFit,
      Optional<String> nearestMiss,
      int copies,
      boolean copiesCapped,
      List<Caveat> caveats,
      Optional<String> condition) {}

  ForJson forJson() {
    Map<String, Score> scores = new LinkedHashMap<>();
    Map<String, List<Why>> refused = new LinkedHashMap<>();
    for (Verdict verdict : explanation.verdicts()) {
      if (verdict.feasible()) {
        scores.put(verdict.machineId(), new Score(verdict.score().orElseThrow(), verdict.parts()));
      } else {
        refused.put(
            verdict.machineId(),
            verdict.reasons().stream()
                .map(
                    each ->
                        new Why(
                            each.code(),
                            each.message(),
                            each.lasting(),
                            each.requested(),
                            each.free()))
                .toList());
      }
    }
    return new ForJson(
        request.name(),
        explanation.chosen(),
        List.copyOf(scores.keySet()),
        scores,
        refused,
        explanation.machinesByReason(),
        explanation.canEverFit(),
        explanation.nearestMiss().map(Verdict::machineId),
        copies,
        copiesCapped,
        caveats,
        condition);
  }

  static void printCsv(Iterable<Answer> answers, Streams streams) throws IOException {
    Csv.row(streams, "container", "machine", "verdict", "score", "codes", "reason");
    for (Answer answer : answers) {
      String chosen = answer.explanation.chosen().orElse("");
      for (Verdict verdict : answer.explanation.verdicts()) {
        Csv.row(
            streams,
            answer.request.name(),
            verdict.machineId(),
            !verdict.feasible()
                ? "refused"
                : verdict.machineId().equals(chosen) ? "chosen" : "feasible",
            verdict.feasible() ? Long.toString(verdict.score().orElseThrow()) : "",
            verdict.reasons().stream().map(Reason::code).collect(Collectors.joining("|")),
            Words.reasons(verdict));
      }
    }
  }

  /** A few lines, however many machines there are. */
  void print(Streams streams, int top) throws IOException {
    Map<Boolean, List<Verdict>> byFeasible =
        explanation.verdicts().stream().collect(Collectors.partitioningBy(Verdict::feasible));
    List<Verdict> feasible = byFeasible.getOrDefault(true, List.of());
    streams.print(request.toString());
    Optional<String> held = Manifests.heldBack(request);
    streams.print(
        "  "
            + held.map(why -> "Is held back: " + why + ".")
                .orElseGet(() -> headline(feasible.size())));
    if (condition.isPresent()) {
      streams.print("  Its scheduler says: " + condition.get());
    }
    for (Caveat caveat : caveats) {
      streams.print("  Caveat: " + caveat.message() + ".");
    }
    printScores(streams, feasible, top);
    printRefusals(
        streams, held.isPresent() ? List.of() : byFeasible.getOrDefault(false, List.of()), top);
    streams.print("");
  }

  private String headline(int feasible) {
    String machines = Words.count(explanation.verdicts().size(), "machine");
    if (explanation.verdicts().isEmpty() && !caveats.isEmpty()) {
      return "Cannot tell, as no machine is known.";
    }
    if (feasible == 0) {
      return "Fits on none of "
          + machines
          + (explanation.canEverFit()
              ? " now, but could as containers come and go or cordons lift."
              : ", and would not even if they were empty.");
    }
    return "%s to %s. Fits on %s of %s; %s%s."
        .formatted(
            caveats.isEmpty() ? "Goes" : "May go",
            explanation.chosen().orElseThrow(),
            feasible,
            machines,
            copiesCapped ? "at least " : "",
            copies == 1 ? "1 copy fits" : copies + " copies fit");
  }

  private static void printScores(Streams streams, List<Verdict> feasible, int top)
      throws IOException {
    if (feasible.isEmpty() || top == 0) {
      return;
    }
    Set<String> parts =
        feasible.get(0).parts().size() > 1 ? feasible.get(0).parts().keySet() : Set.of();
    TextTable table =
        new TextTable().add(Stream.concat(Stream.of("MACHINE", "SCORE"), parts.stream()).toArray());
    feasible.stream()
        .sorted(
            Comparator.comparingLong((Verdict verdict) -> verdict.score().orElseThrow()).reversed())
        .limit(top)
        .forEach(
            each ->
                table.add(
                    Stream.concat(
                            Stream.of(each.machineId(), each.score().orElseThrow()),
                            parts.stream().map(each.parts()::get))
                        .toArray()));
    table.print(streams, "    ");
    printRest(streams, feasible.size() - top);
  }

  private void printRefusals(Streams streams, List<Verdict> refusing, int top) throws IOException {
    if (refusing.isEmpty()) {
      return;
    }
    streams.print(
        "  Refused by "
            + Words.count(refusing.size(), "machine")
            + ": "
            + explanation.machinesByReason().entrySet().stream()
                .map(reason -> reason.getValue() + " " + reason.getKey())
                .collect(Collectors.joining(", ")));
    Verdict nearest = explanation.nearestMiss().orElseThrow();
    TextTable table = new TextTable();
    Stream.concat(
            Stream.of(nearest),
            variedFirst(refusing).filter(each -> !each.machineId().equals(nearest.machineId())))
        .limit(Math.max(1, top))
        .forEachOrdered(
            each -> {
              String machine =
                  each.machineId()
                      + (each.machineId().equals(nearest.machineId()) ? " (nearest miss)" : "");
              for (Reason reason : each.reasons()) {
                table.add(machine, reason.message());
                machine = "";
              }
            });
    table.print(streams, "    ");
    printRest(streams, refusing.size() - Math.max(1, top));
  }

  /** One machine for each different set of reasons, and then the rest. */
  private static Stream<Verdict> variedFirst(List<Verdict> refusing) {
    Set<List<String>> seen = new HashSet<>();
    List<Verdict> first = new ArrayList<>();
    List<Verdict> rest = new ArrayList<>();
    refusing.forEach(
        each ->
            (seen.add(each.reasons().stream().map(Reason::code).toList()) ? first : rest)
                .add(each));
    return Stream.concat(first.stream(), rest.stream());
  }

  private static void printRest(Streams streams, int count) throws IOException {
    if (count > 0) {
      streams.print("    and " + count + " more");
    }
  }
}

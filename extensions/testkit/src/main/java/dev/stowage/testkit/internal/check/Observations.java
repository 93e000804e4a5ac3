package dev.stowage.testkit.internal.check;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** What a policy has been seen to do that is legal and probably not meant. */
final class Observations {
  private static final Set<String> OF_IDENTITY =
      Set.of("name", "terms", "toString", "hashCode", "equals");

  private static final Pattern OUTSIDE =
      Pattern.compile(
          "java/lang/System\\.(currentTimeMillis|nanoTime|getenv|getProperty)|java/lang/(Boolean\\.getBoolean|Integer\\.getInteger|Long\\.getLong|Runtime\\.\\w+)|java/time/\\w+\\.now|java/nio/file/Files\\.\\w+");

  /** The methods that have been called on the request. */
  final Set<String> readByScore = new HashSet<>();

  final Set<String> readByVeto = new HashSet<>();
  boolean throwsOnEmptyRequest;
  boolean vetoGoesByName;

  private long choices;
  private boolean scoreVaries;

  /** Whether each part has ever told two machines apart. */
  private final Map<String, Boolean> partVaries = new LinkedHashMap<>();

  /**
   * For each part that does not say what it depends on, what it read; empty stands for the name.
   */
  private final Map<String, Set<Optional<RequestField>>> readByPart = new LinkedHashMap<>();

  void scored(Sheet sheet) {
    if (sheet.totals.length > 1) {
      choices++;
      scoreVaries |= varies(sheet.totals);
      sheet.parts.forEach(
          (name, scores) -> partVaries.merge(name, varies(scores), Boolean::logicalOr));
    }
  }

  private static boolean varies(long[] scores) {
    return Arrays.stream(scores).anyMatch(score -> score != scores[0]);
  }

  void undeclaredPartRead(String part, List<Optional<RequestField>> fields) {
    readByPart.computeIfAbsent(part, unused -> new HashSet<>()).addAll(fields);
  }

  /** Gives each warning as a code and a sentence. */
  void warn(Subject subject, BiConsumer<String, String> warning) {
    if (choices > 0 && !scoreVaries) {
      warning.accept(
          "constant-score",
          "In all %s decisions between machines it gave each the same score, so the smallest id won. Look for an integer division, or a cast that loses a fraction."
              .formatted(choices));
    } else {
      Maps.filterValues(partVaries, varies -> !varies)
          .keySet()
          .forEach(
              part ->
                  warning.accept(
                      "constant-part",
                      "Its part " + part + " never gave two machines different scores."));
    }
    widerScope(subject).forEach(advice -> warning.accept("wide-scope", advice));
    if (readByVeto.contains("name")
        && !vetoGoesByName
        && subject.info.scope() != ScoreScope.SHAPE) {
      warning.accept(
          "veto-reads-name",
          "Its veto reads the request's name, and never decided by it. A scheduler must then ask about each waiting container by itself, which is slow; leave the name out of the reason.");
    }
    if (throwsOnEmptyRequest) {
      warning.accept(
          "slow-scope",
          "Its score throws on an empty request, which is how the scope MACHINE ranks machines, so every request costs a scan. Declare SHAPE.");
    }
    List<String> outside =
        subject.classes.calls().stream()
            .filter(OUTSIDE.asMatchPredicate())
            .map(call -> call.substring(call.lastIndexOf('/') + 1))
            .toList();
    if (!outside.isEmpty()) {
      warning.accept(
          "outside-input",
          "Its code calls %s. No answer may depend on that, and no history can show that none does. Use settings and measurements."
              .formatted(String.join(", ", outside)));
    }
  }

  private List<String> widerScope(Subject subject) {
    ScoreScope scope = subject.info.scope();
    if (choices == 0 || scope == ScoreScope.MACHINE) {
      return List.of();
    }
    if (subject.overrides("scoreAll", ScoreSheet.class) || subject.overrides("scoreParts")) {
      return scope == ScoreScope.SHAPE
          ? List.of()
          : readByPart.entrySet().stream()
              .filter(part -> !part.getValue().contains(Optional.empty()))
              .map(part -> adviceOnPart(part.getKey(), part.getValue()))
              .toList();
    }
    String advice =
        "It declares the scope %s, but in these histories %s. The scope %s would be faster.";
    if (readByScore.isEmpty()) {
      return List.of(
          advice.formatted(scope, "its score never read the request", ScoreScope.MACHINE));
    }
    return scope == ScoreScope.ANYTHING
            && Collections.disjoint(OF_IDENTITY, Sets.union(readByScore, readByVeto))
        ? List.of(
            advice.formatted(scope, "it never read a request's name or terms", ScoreScope.SHAPE))
        : List.of();
  }

  private static String adviceOnPart(String part, Set<Optional<RequestField>> read) {
    String fields =
        read.stream()
            .flatMap(Optional::stream)
            .sorted()
            .map(field -> "RequestField." + field)
            .collect(joining(", "));
    return "Its part %s is scored anew for every request. From what it read in these histories, it could be cached with %s."
        .formatted(
            part, fields.isEmpty() ? "dependsOnMachineAlone()" : "dependsOn(" + fields + ")");
  }
}

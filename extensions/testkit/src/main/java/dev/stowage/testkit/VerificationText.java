package dev.stowage.testkit;

import java.util.ArrayList;
import java.util.List;

/** A {@link Verification} in words. */
final class VerificationText {
  private VerificationText() {}

  static String of(Verification verification) {
    List<String> lines =
        new ArrayList<>(
            List.of("It was asked to score in " + verification.decisions() + " placements."));
    if (!verification.inputs().isEmpty()) {
      lines.add("It was given what it reads: " + String.join(", ", verification.inputs()) + ".");
    }
    verification
        .coverage()
        .ifPresent(
            coverage -> {
              lines.add(
                  "Coverage: %s of %s lines, %s of %s branches."
                      .formatted(
                          coverage.linesRun(),
                          coverage.lines(),
                          coverage.branchesTaken(),
                          coverage.branches()));
              coverage
                  .linesNeverRun()
                  .forEach(
                      (file, numbers) -> lines.add("  never ran: " + file + " " + ranges(numbers)));
              coverage
                  .linesPartlyRun()
                  .forEach(
                      (file, numbers) ->
                          lines.add("  a branch never taken: " + file + " " + ranges(numbers)));
            });
    verification
        .warnings()
        .forEach(warning -> lines.add("Warning (" + warning.code() + "): " + warning.message()));
    return String.join("\n", lines);
  }

  /** Such as "4, 7-9". */
  private static String ranges(List<Integer> ascending) {
    List<String> ranges = new ArrayList<>();
    for (int first = 0, last = 0; first < ascending.size(); first = ++last) {
      while (last + 1 < ascending.size() && ascending.get(last + 1) == ascending.get(last) + 1) {
        last++;
      }
      ranges.add(ascending.get(first) + (last == first ? "" : "-" + ascending.get(last)));
    }
    return String.join(", ", ranges);
  }
}

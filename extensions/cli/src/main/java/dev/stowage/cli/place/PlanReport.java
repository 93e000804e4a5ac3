package dev.stowage.cli.place;

import dev.stowage.cli.output.GoalFigures;
import dev.stowage.cli.output.Streams;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Solution;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Locale;

/**
 * How sure the planner is of a placement.
 *
 * @param goal {@code machines} or {@code price}
 * @param lowerBound no plan for the same containers has a lower value
 */
record PlanReport(
    String status,
    int mostPlaceable,
    boolean optimal,
    String goal,
    BigDecimal value,
    BigDecimal lowerBound) {
  private static final String PRICE = "price";

  static PlanReport of(Solution solution, Goal goal) {
    Solution.Figure figure = solution.figure(goal);
    return new PlanReport(
        solution.status().name().toLowerCase(Locale.ROOT).replace('_', '-'),
        solution.mostPlaceable(),
        solution.isOptimal(),
        goal.equals(Goal.fewestMachines()) ? "machines" : PRICE,
        GoalFigures.rounded(figure.after()),
        GoalFigures.rounded(figure.lowerBound()));
  }

  void print(Streams streams) throws IOException {
    streams.print("");
    if (status.equals("impossible")) {
      streams.print(
          "It is impossible to place them all: no plan places more than " + mostPlaceable + ".");
    } else if (status.equals("not-found")) {
      streams.print(
          "No way was found to place them all, but there may be one; a higher --effort looks further.");
    }
    if (value.signum() > 0) {
      String unit =
          goal.equals(PRICE)
              ? " an hour"
              : lowerBound.compareTo(BigDecimal.ONE) == 0 ? " machine" : " machines";
      streams.print(
          "No plan for those that are placed needs %s than %s%s%s."
              .formatted(
                  goal.equals(PRICE) ? "less" : "fewer",
                  lowerBound.toPlainString(),
                  unit,
                  GoalFigures.gap(value, lowerBound)));
    }
  }
}

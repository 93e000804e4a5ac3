package dev.stowage.spi;

import java.util.List;

/** One decision's feasible machines. A machine's score is the weighted sum of the parts added. */
public interface ScoreSheet {
  /** The request being placed. */
  RequestView request();

  /** The machines that can take the request and were not vetoed, in id order. Never empty. */
  List<MachineView> machines();

  /** The whole cluster, infeasible machines included. */
  ClusterView cluster();

  /**
   * Adds {@code weight * scores[i]} to the score of {@code machines().get(i)}. The array is not
   * kept.
   *
   * @param part what explanations call this part
   * @throws IllegalArgumentException unless there is one score for each machine
   * @throws ArithmeticException if a score overflows
   */
  void add(String part, long weight, long[] scores);

  /** Returns a new array with the scorer's answer for each of {@link #machines}. */
  default long[] scoreEach(Scorer scorer) {
    RequestView request = request();
    List<MachineView> machines = machines();
    long[] scores = new long[machines.size()];
    for (int i = 0; i < scores.length; i++) {
      scores[i] = scorer.score(request, machines.get(i));
    }
    return scores;
  }
}

package dev.stowage.testkit;

import java.util.List;
import java.util.Map;

/**
 * How much of a policy's code the histories ran, as JaCoCo counts it. Its code is its class, and
 * the classes that it uses from the same jar or folder.
 */
public interface Coverage {
  /** How many lines have code. */
  int lines();

  /** How many of them ran. */
  int linesRun();

  /** How many ways its conditions and switches can go. */
  int branches();

  /** How many of them were taken. */
  int branchesTaken();

  /** The numbers of the lines that never ran, by file, such as {@code com/example/Mine.java}. */
  Map<String, List<Integer>> linesNeverRun();

  /** Likewise, the lines that ran but have a branch that was never taken. */
  Map<String, List<Integer>> linesPartlyRun();
}

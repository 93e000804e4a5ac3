package dev.stowage.testkit;

import java.util.List;
import java.util.Optional;

/** What was tested of a policy that passed. */
public interface Verification {
  /** Something that is legal and probably not meant, or that could not be judged. */
  interface Warning {
    /** A stable code for programs, such as {@code constant-score}. Later releases may add more. */
    String code();

    /** For people. The words may change. */
    String message();
  }

  /** How many histories it passed. */
  int histories();

  /** In how many placements it was asked to score. Never zero. */
  long decisions();

  /**
   * The labels and metrics that it was seen to read and was then given, such as "machine label
   * tier"; then the settings that were varied.
   */
  List<String> inputs();

  /** Empty if it could not be measured, for a reason that is among the warnings. */
  Optional<Coverage> coverage();

  /** None of them fails the policy. */
  List<Warning> warnings();

  /** All of this in lines for people. The words may change. */
  default String report() {
    return VerificationText.of(this);
  }
}

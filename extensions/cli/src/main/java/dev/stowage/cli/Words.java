package dev.stowage.cli;

import dev.stowage.core.Reason;
import dev.stowage.core.Verdict;
import java.util.List;
import java.util.stream.Collectors;

/** Small turns of phrase. */
final class Words {
  private Words() {}

  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  static String devices(List<Integer> devices) {
    return devices.stream().map(Object::toString).collect(Collectors.joining("|"));
  }

  static String reasons(Verdict verdict) {
    return verdict.reasons().stream().map(Reason::message).collect(Collectors.joining("; "));
  }
}

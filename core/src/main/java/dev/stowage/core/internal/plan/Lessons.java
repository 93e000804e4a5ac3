package dev.stowage.core.internal.plan;

import dev.stowage.core.Request;
import dev.stowage.core.internal.policy.GuardedPolicy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one transaction has to tell learning policies, and how to take it back. */
final class Lessons {
  private record Lesson(GuardedPolicy policy, Request request, boolean evenIfRefused) {}

  private final List<Lesson> untold = new ArrayList<>();
  private final Map<GuardedPolicy, byte[]> statesBefore = new LinkedHashMap<>();

  void add(GuardedPolicy policy, Request request, boolean evenIfRefused) {
    untold.add(new Lesson(policy, request, evenIfRefused));
  }

  /**
   * Tells of a plan's requests once it is decided. That is before the commit stands, so that a
   * policy which throws still changes nothing; states are therefore saved if anything can yet fail.
   */
  void tell(boolean accepted, boolean mayYetFail) {
    for (Lesson lesson : untold) {
      if (accepted || lesson.evenIfRefused) {
        if (mayYetFail || untold.size() > 1) {
          statesBefore.computeIfAbsent(lesson.policy, policy -> policy.saveState().orElseThrow());
        }
        lesson.policy.learn(lesson.request);
      }
    }
    untold.clear();
  }

  void takeBack() {
    statesBefore.forEach(GuardedPolicy::restoreState);
  }
}

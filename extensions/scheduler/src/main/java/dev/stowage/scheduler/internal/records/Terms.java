package dev.stowage.scheduler.internal.records;

import dev.stowage.scheduler.Work;
import dev.stowage.spi.WorkTerms;

/** The terms that policies are shown of some work. */
public final class Terms {
  private Terms() {}

  public static WorkTerms of(Work work, String queuePath) {
    WorkTerms terms = WorkTerms.of(queuePath, work.priority());
    if (work.gang().isPresent()) {
      terms = terms.withGang(work.gang().get(), work.gangSize());
    }
    return work.timeLimit().isPresent() ? terms.withTimeLimit(work.timeLimit().get()) : terms;
  }
}

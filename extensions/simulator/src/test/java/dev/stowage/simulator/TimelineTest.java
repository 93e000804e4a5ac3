package dev.stowage.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.scheduler.internal.shared.Durations;
import org.junit.jupiter.api.Test;

class TimelineTest {
  @Test
  void theLongestTimesInARowAreRefusedBeforeTheClockWrapsRound() {
    Timeline time = new Timeline();
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              for (int i = 0; i < 300_000; i++) {
                time.after(Durations.LONGEST, () -> {});
                time.passTo(time.next());
                time.runDue();
              }
            })
        .withMessageContaining("292 million years");
    assertThat(time.next()).isGreaterThan(time.now);
  }
}

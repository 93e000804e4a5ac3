package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class WriteTimeoutTest {
  private Duration now = Duration.ZERO;
  private final WriteTimeout timeout = new WriteTimeout(ofSeconds(15), () -> now.toNanos());

  @Test
  void writesAreLongOnlyWhileTheLeaseAllowsForThem() {
    assertThat(timeout.writeTook(ofSeconds(1))).isFalse();
    assertThat(timeout.toDeclare()).hasSeconds(5);

    assertThat(timeout.writeTook(ofSeconds(5))).isTrue();
    Duration asked = timeout.toDeclare();
    assertThat(timeout.forNextWrite()).as("before the Lease is written").hasSeconds(5);
    assertThat(timeout.declared(asked)).isTrue();
    assertThat(timeout.forNextWrite()).hasSeconds(35);

    now = ofMinutes(10).plusSeconds(34);
    assertThat(timeout.forNextWrite()).hasSeconds(5);
    assertThat(timeout.toDeclare()).as("while the last long one may be under way").hasSeconds(35);
    now = now.plusSeconds(2);
    assertThat(timeout.toDeclare()).hasSeconds(5);
    assertThat(timeout.writeTook(ofSeconds(5))).isTrue();
    assertThat(timeout.forNextWrite()).as("once the Lease may have shrunk").hasSeconds(5);
  }
}

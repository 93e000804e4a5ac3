package dev.stowage.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResourcesTest {
  @Test
  void unitsAreThousandthsAndMebibytes() {
    assertThat(Resources.ofUnits(Integer.MAX_VALUE, 3))
        .isEqualTo(Resources.of(2_147_483_647_000L, 3_145_728));
  }

  @Test
  void aZeroAmountEqualsAnAbsentOne() {
    Resources licensed = Resources.of(1, 2).with("licence", 3);
    assertThat(licensed.minus(Resources.NONE.with("licence", 3)))
        .isEqualTo(Resources.of(1, 2))
        .hasSameHashCodeAs(Resources.of(1, 2));
    assertThat(licensed.with("cpu", 0).names()).containsExactly("memory", "licence");
  }

  @Test
  void differencesGoNegativeRatherThanClamp() {
    Resources left = Resources.of(5, 5).minus(Resources.NONE.with("disk", 2));
    assertThat(left.get("disk")).isEqualTo(-2);
    assertThat(left.anyNegative()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "memory", "gpu", "disk"})
  void overflowThrows(String name) {
    Resources huge = Resources.NONE.with(name, Long.MAX_VALUE);
    assertThatThrownBy(() -> huge.plus(huge)).isInstanceOf(ArithmeticException.class);
    assertThatThrownBy(() -> Resources.NONE.minus(huge).minus(huge))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void amountsReadInPeoplesUnits() {
    assertThat(Resources.of(10_000, 512 * Resources.MB).with("gpu", 250))
        .hasToString("10 CPU, 512 MB, 0.25 GPU");
    assertThat(Resources.describe("memory", 1000)).isEqualTo("1000 bytes");
    assertThat(Resources.describe("memory", 1_000_000_000)).isEqualTo("953.67 MB");
    assertThat(Resources.describe("ephemeral-storage", 1 << 30))
        .isEqualTo("1024 MB of ephemeral-storage");
  }
}

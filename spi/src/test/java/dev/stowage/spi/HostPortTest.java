package dev.stowage.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostPortTest {
  @ParameterizedTest
  @CsvSource({
    "8080, 8080/TCP, true",
    "8080, 8080/udp, false",
    "8080, 8081, false",
    "10.0.0.1:80, 80, true",
    "10.0.0.1:80, 10.0.0.2:80, false",
    "[::]:80, [::1]:80, false"
  })
  void conflictsNeedNumberProtocolAndAddress(String one, String other, boolean conflict) {
    assertThat(HostPort.parse(one).conflictsWith(HostPort.parse(other))).isEqualTo(conflict);
    assertThat(HostPort.parse(other).conflictsWith(HostPort.parse(one))).isEqualTo(conflict);
    assertThat(HostPort.parse(HostPort.parse(other).toString())).isEqualTo(HostPort.parse(other));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "65536", "http", "80/icmp", "::1:80", "99999999999"})
  void badPortsAreNamed(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostPort.parse(text))
        .withMessageContaining(text);
  }
}

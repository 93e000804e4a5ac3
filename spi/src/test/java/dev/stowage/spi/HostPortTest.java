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

  @ParameterizedTest
  @CsvSource({
    "8080:80, 8080/tcp",
    "8080:3000/UDP, 8080/udp",
    ":8080:80, 8080/tcp",
    "10.0.0.1:8080:80/sctp, 10.0.0.1:8080/sctp",
    "[::1]:8080:80, [::1]:8080/tcp",
    "::1:8080:80, [::1]:8080/tcp",
    "0.0.0.0:8080->80/tcp, 8080/tcp",
    ":::8080->80/tcp, [::]:8080/tcp",
    "[::]:8080->80/tcp, [::]:8080/tcp",
    "8000-8001, 8000/tcp 8001/tcp",
    "8000-8001:80-81/udp, 8000/udp 8001/udp",
    "10.0.0.1:8000-8001->80-81/tcp, 10.0.0.1:8000/tcp 10.0.0.1:8001/tcp",
    "0:80, ''",
    "127.0.0.1::80, ''",
    "[::1]::80-89, ''"
  })
  void dockersFormsGiveTheHostsSide(String text, String ports) {
    assertThat(String.join(" ", HostPort.parseAll(text).stream().map(String::valueOf).toList()))
        .isEqualTo(ports);
  }

  @ParameterizedTest
  @CsvSource({
    "*, 0.0.0.0",
    "LocalHost, 127.0.0.1",
    "[10.0.0.1], 10.0.0.1",
    "[0:0:0:0:0:0:0:1], ::1",
    "[0::0], ::",
    "[2001:0DB8:0:0:1:0:0:1], 2001:db8::1:0:0:1",
    "[1:0:0:2:0:0:0:3], 1:0:0:2::3",
    "[1:2:3:4:5:6:7::], 1:2:3:4:5:6:7:0",
    "[::ffff:10.0.0.1], 10.0.0.1",
    "[::FFFF:a00:1], 10.0.0.1",
    "[64:ff9b::10.0.0.1], 64:ff9b::a00:1",
    "[FE80::01%Eth0], fe80::1%Eth0"
  })
  void anAddressHasOneSpelling(String given, String address) {
    assertThat(HostPort.parse(given + ":80").address()).isEqualTo(address);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "web:80",
        "db.example.com:8080:80",
        "1:2:3",
        "10.0.0:80",
        "10.0.0.256:80",
        "010.0.0.1:80",
        "[8080]:80",
        "[]:80",
        "[::1:80",
        "[1::2::3]:80",
        "[1:2:3:4:5:6:7]:80",
        "[1:2:3:4::5:6:7:8]:80",
        "[12345::]:80",
        "[::1%]:80",
        "web::80"
      })
  void whatIsNoAddressIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostPort.parseAll(text))
        .withMessageContainingAll(text, "where an IP address belongs");
  }

  @ParameterizedTest
  @CsvSource({
    "8000-8009:80, 'cannot be judged; name one, such as 8000'",
    "8000-8009:80-81, different lengths",
    "8000:80-81, different lengths",
    "8009-8000, runs backwards",
    "1-999999999, port 999999999 is not between",
    "70000:80, port 70000 is not between",
    "8080:70000, port 70000 is not between",
    ":80, is not a port such as",
    "8080:, is not a port such as",
    "0:80, binds no fixed host port",
    "80-81, binds 2 ports"
  })
  void aBindingThatIsNotOnePortIsRefusedWithItsCause(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostPort.parse(text))
        .withMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"8080", "web", "localhost", "0:0:0:0:0:0:0:1"})
  void aPortThatIsBuiltKeepsAnyAddress(String address) {
    assertThat(new HostPort(HostPort.Protocol.TCP, address, 80).address()).isEqualTo(address);
  }
}

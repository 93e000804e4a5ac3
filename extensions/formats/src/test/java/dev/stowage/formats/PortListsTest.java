package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.HostPort;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PortListsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "8080:80,443:443",
        "8080:80 443:443",
        "8080/tcp,443",
        "[\"8080:80\", \"443:443\"]",
        "['8080', '443']"
      })
  void listsAreReadAsPeopleCopyThem(String cell) {
    assertThat(PortLists.read(List.of(cell)))
        .containsExactly(HostPort.tcp(8080), HostPort.tcp(443));
  }
}

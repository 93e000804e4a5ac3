package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortsTest {
  @TempDir Path folder;

  private List<Request> read(String... cells) throws IOException {
    StringBuilder text = new StringBuilder("name,cpu,memory_mb,ports\n");
    for (int i = 0; i < cells.length; i++) {
      text.append("c%s,1,512,\"%s\"\n".formatted(i, cells[i]));
    }
    Path file = Files.writeString(folder.resolve("containers.csv"), text);
    return ContainerFile.read(file, warning -> {}).stream()
        .map(ContainerFile.Entry::request)
        .toList();
  }

  @Test
  void containersThatPublishOneHostPortDoNotShareAMachine() throws IOException {
    Cluster cluster = Cluster.builder().build();
    cluster.addMachine(Machine.of("m1", Resources.ofUnits(8, 8192)));
    assertThat(read("8080:80", "8080:3000", "8080", "8081:80"))
        .map(request -> cluster.place(request, "0").isAccepted())
        .containsExactly(true, false, false, true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "0.0.0.0:8080->80/tcp, :::8080->80/tcp => [8080/tcp]",
        "[::]:80-81->80-81/tcp, 0.0.0.0:80-81->80-81/tcp => [80/tcp, 81/tcp]",
        "0.0.0.0:8080:80|[::]:8080:80|[::]:53:53/udp => [8080/tcp, [::]:53/udp]",
        "80/tcp, 0.0.0.0:8443->443/tcp, 7000-7001/tcp => [8443/tcp]",
        "53/udp|0.0.0.0:8443->443/tcp => [53/udp, 8443/tcp]",
        "80/tcp, 443 => [80/tcp, 443/tcp]",
        "127.0.0.1::80|0:443|8080.0 => [8080/tcp]"
      })
  void aCellGivesThePortsThatTheHostBinds(String cell, String ports) throws IOException {
    assertThat(read(cell).get(0).ports()).hasToString(ports);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "web:80 => where an IP address belongs",
        "9,200 => is not a port",
        "8080:80|8080:81 => asks for port 8080/tcp twice"
      })
  void aBadCellIsRefusedWithItsLine(String cell, String cause) {
    assertThatThrownBy(() -> read(cell))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("line 2", cause);
  }
}

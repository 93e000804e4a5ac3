package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.spi.HostPort;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContainerManagerTest {
  private final ContainerManager manager =
      new ContainerManager(List.of("mA,8,16000", "mB,8,8000", "mC,4,32000"));

  @Test
  void placesByCriteria() {
    assertThat(manager.assignMachine(0, "c1", "img", 2, 2000)).isEqualTo("mA");
    assertThat(manager.assignMachine(0, "c2", "img", 6, 1000)).isEqualTo("mB");
    assertThat(manager.assignMachine(0, "c3", "img", 3, 1000)).isEqualTo("mA");
    assertThat(manager.assignMachine(1, "c4", "img", 2, 9000)).isEqualTo("mC");
    assertThat(manager.assignMachine(1, "c5", "img", 2, 25000)).isEmpty();
    assertThat(manager.stop("c4")).isTrue();
    assertThat(manager.assignMachine(1, "c5", "img", 2, 25000)).isEqualTo("mC");
    assertThat(manager.stop("nobody")).isFalse();
    assertThat(manager.stop("c4")).isFalse();
  }

  @Test
  void tiesGoToTheLexicographicallySmallestId() {
    assertThat(
            new ContainerManager(List.of(" m2 , 4 , 4 ", "m10,4,4"))
                .assignMachine(0, "c", "img", 1, 1))
        .isEqualTo("m10");
  }

  @Test
  void theLargestAmountsFitExactlyOnce() {
    int max = Integer.MAX_VALUE;
    ContainerManager huge = new ContainerManager(List.of("m," + max + "," + max));
    assertThat(huge.assignMachine(1, "all", "img", max, max)).isEqualTo("m");
    assertThat(huge.assignMachine(1, "more", "img", 1, 1)).isEmpty();
  }

  @Test
  void noMachinesMeansNoRoom() {
    ContainerManager empty = new ContainerManager(List.of());
    assertThat(
            IntStream.of(0, 1, 2, 2, 2, 3, 4)
                .mapToObj(id -> empty.assignMachine(id, "c", "img", 1, 1)))
        .containsOnly("");
  }

  @Test
  void aPausedContainerKeepsItsRoomAndAStoppedOneMayLoseIt() {
    manager.assignMachine(1, "a", "img", 4, 20_000);
    assertThat(manager.resume("a")).isFalse();
    assertThat(manager.pause("a")).isTrue();
    assertThat(manager.assignMachine(1, "b", "img", 4, 20_000)).isEmpty();
    assertThat(manager.remove("a")).isFalse();
    assertThat(manager.stop("a")).isTrue();
    assertThat(manager.assignMachine(1, "b", "img", 4, 20_000)).isEqualTo("mC");
    assertThat(manager.start("a")).isFalse();
    manager.stop("b");
    assertThat(manager.start("a")).isTrue();
    assertThat(manager.state("a")).contains(ContainerState.RUNNING);
    assertThat(manager.remove("b")).isTrue();
    assertThat(manager.state("b")).isEmpty();
  }

  @Test
  void stoppingFreesPortsAndTheName() {
    List<HostPort> web = List.of(HostPort.tcp(80));
    assertThat(manager.assignMachine(1, "a", "img", 1, 1, web)).isEqualTo("mC");
    assertThat(manager.assignMachine(1, "b", "img", 1, 1, web)).isEqualTo("mA");
    manager.stop("a");
    assertThat(manager.assignMachine(1, "a", "img", 1, 1, web)).isEqualTo("mC");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "m,1",
        "m,1,1,1",
        "m,1,1,",
        " ,1,1",
        "m,x,1",
        "m,1,0",
        "m,-1,1",
        "m,1.5,1",
        "m,1,2147483648"
      })
  void aMalformedRowIsQuoted(String row) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new ContainerManager(List.of(row)))
        .withMessageContaining("'" + row + "'");
  }

  @Test
  void aRepeatedMachineIdIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new ContainerManager(List.of("m7,1,1", " m7,2,2")))
        .withMessage("machine id m7 is repeated");
  }

  @ParameterizedTest
  @CsvSource({
    "0, ' ', 1, 1, name is blank",
    "0, , 1, 1, name is null",
    "0, live, 1, 1, 'live: the name is in use'",
    "0, live, 99, 1, 'live: the name is in use'",
    "0, c, 0, 1, 'c: cpuUnits must be positive, not 0'",
    "0, c, 1, -5, 'c: memMb must be positive, not -5'",
    "77, c, 1, 1, 'no policy ''77''; known: 0 (most-free-cpu), 1 (most-free-memory), 2'",
    "-1, c, 1, 1, 'no policy ''-1'''"
  })
  void badInputNamesTheCulpritAndChangesNothing(
      int criteria, String name, int cpu, int memory, String message) {
    manager.assignMachine(0, "live", "img", 1, 1);
    Snapshot before = manager.cluster().snapshot();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> manager.assignMachine(criteria, name, "img", cpu, memory))
        .withMessageContaining(message);
    assertThat(manager.cluster().snapshot()).isEqualTo(before);
  }
}

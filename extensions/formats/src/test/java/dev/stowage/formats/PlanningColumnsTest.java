package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stowage.workloads.MachineType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanningColumnsTest {
  @TempDir Path folder;

  private final List<String> warnings = new ArrayList<>();

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("f.csv"), text);
  }

  private Path withGroups(String cell) throws IOException {
    return file("id,cpu,memory_mb,gpu,gpu_groups\na,1,1,4," + cell + "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "0-1|2-3;[[0, 1], [2, 3]]",
        "0 2|1 3;[[0, 2], [1, 3]]",
        "0 \u2013 1 | 2 - 3;[[0, 1], [2, 3]]",
        "0-1 3|2;[[0, 1, 3], [2]]",
        "'';[]"
      })
  void gpuGroupsAreRangesOrListsOfDevices(String cell, String groups) throws IOException {
    assertThat(MachineFile.read(withGroups(cell), warnings::add).get(0).gpuGroups())
        .hasToString(groups);
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "3-0;gpu_groups '3-0' must be such as 0-3|4-7",
        "0-;gpu_groups '0-' must be such as",
        "01-Mar;gpu_groups '01-Mar' must be such as",
        "0-4;no group can have device 4",
        "0-2|2-3;device 2 twice"
      })
  void badGpuGroupsAreNamed(String cell, String problem) throws IOException {
    Path file = withGroups(cell);

    assertThatThrownBy(() -> MachineFile.read(file, warnings::add))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("line 2")
        .hasMessageContaining(problem);
  }

  @Test
  void aTypeMayBeSpotAndHaveGpuGroups() throws IOException {
    Path file =
        file(
            "type,cpu,memory_mb,price_per_hour,spot,gpu,gpu_groups\na,1,1,1,TRUE,2,0|1\nb,1,1,1,no\nc,1,1,1\n");

    List<MachineType> types = MachineFile.readTypes(file, warnings::add);

    assertThat(types).map(MachineType::isSpot).containsExactly(true, false, false);
    assertThat(types.get(0).machine("a-1").gpuGroups()).containsExactly(List.of(0), List.of(1));
  }

  @Test
  void aContainerMayNameItsMachineAndIsMovableUnlessItSaysOtherwise() throws IOException {
    Path file = file("name,cpu,memory_mb,Machine,Movable\na,1,1,m1,FALSE\nb,1,1,m2,yes\nc,1,1\n");

    assertThat(ContainerFile.read(file, warnings::add))
        .extracting(ContainerFile.Entry::machine, ContainerFile.Entry::movable)
        .containsExactly(
            tuple(Optional.of("m1"), false),
            tuple(Optional.of("m2"), true),
            tuple(Optional.empty(), true));
  }
}

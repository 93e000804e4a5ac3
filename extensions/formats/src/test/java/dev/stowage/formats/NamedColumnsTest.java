package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamedColumnsTest {
  @TempDir Path folder;

  private final List<String> warnings = new ArrayList<>();

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("f.csv"), text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,cpu,memory_mb,resource:example.com/SSD,metric:heat,price_per_hour\na,1,1,1500,-1.5,0.25\nb,1,1,,,\n",
        "ID;CPU;Memory (MB);resource : example.com/SSD;METRIC:HEAT;Price per hour\na;1;1;1.500;-1,5;0,25 €\nb;1;1\n"
      })
  void machinesHaveNamedResourcesMetricsAndAPrice_andAnEmptyCellIsNone(String text)
      throws IOException {
    Resources plain = Resources.ofUnits(1, 1);

    assertThat(MachineFile.read(file(text), warnings::add))
        .containsExactly(
            Machine.builder("a", plain.with("example.com/SSD", 1500))
                .metric("heat", -1.5)
                .pricePerHour(0.25)
                .build(),
            Machine.of("b", plain));
    assertThat(warnings).isEmpty();
  }

  @Test
  void containersWorkAndTypesHaveNamedResources() throws IOException {
    Path file =
        file(
            "name,cpu,memory_mb,resource:disk,submit_s,duration_s,price_per_hour\nx,1,1,40,0,1,2\n");
    Resources expected = Resources.ofUnits(1, 1).with("disk", 40);

    assertThat(ContainerFile.read(file, warnings::add).get(0).request().resources())
        .isEqualTo(expected);
    assertThat(WorkloadFile.read(file, warnings::add).get(0).work().request().resources())
        .isEqualTo(expected);
    Machine ordered = MachineFile.readTypes(file, warnings::add).get(0).machine("x-1");
    assertThat(ordered.capacity()).isEqualTo(expected);
    assertThat(ordered.pricePerHour()).hasValue(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "resource:disk # 1.5 # resource:disk '1.5' is not a whole number",
        "resource:disk # -1 # is negative",
        "resource:CPU # 1 # belongs in a column of its own",
        "resource: # 1 # needs a name after its colon",
        "metric:heat,Metric: heat # 1,2 # give the same thing",
        "metric:heat # warm # is not a number"
      })
  void aBadColumnOrCellIsNamed(String header, String cell, String problem) throws IOException {
    Path file = file("id,cpu,memory_mb," + header + "\na,1,1," + cell + "\n");

    assertThatThrownBy(() -> MachineFile.read(file, warnings::add))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(problem);
  }

  @ParameterizedTest
  @CsvSource({"n/a,is not a number", "-1,is negative", "€2,another currency"})
  void aBadPriceIsAWarning_andThenNoMachineHasOne(String price, String problem) throws IOException {
    Path file = file("id,cpu,memory_mb,price_per_hour\na,1,1,$1\nb,1,1," + price + "\n");

    assertThat(MachineFile.read(file, warnings::add))
        .hasSize(2)
        .allMatch(each -> each.pricePerHour().isEmpty());
    assertThat(warnings).singleElement().asString().contains("line 3", problem, "passed over");
  }
}

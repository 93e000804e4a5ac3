package dev.stowage.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvFilesTest {
  private static final List<Machine> EXPECTED =
      List.of(
          Machine.of("zürich", Resources.of(2500, 16_000 * Resources.MB)),
          Machine.of("b", Resources.ofUnits(4, 512)));

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  private Path file(String text, Charset charset) throws IOException {
    return Files.write(folder.resolve("in.csv"), text.getBytes(charset));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,cpu,memory_mb\nzürich,2.5,16000\nb,4,512",
        "\uFEFFid,cpu,memory_mb\r\nzürich,2.5,16000\r\nb,4,512\r\n",
        "id,cpu,memory_mb\rzürich,2.5,16000\rb,4,512\r\u001A",
        "id;cpu;memory_mb\nzürich;2,5;16.000\nb;4;512",
        "id\tcpu\tmemory_mb\nzürich\t2,5\t16 000\nb\t4\t512",
        "sep=;\nid;cpu;memory_mb\nzürich;2.5;16,000\nb;4;512",
        "\"id\", \"cpu\", \"memory_mb\"\n\"zürich\",\"2,5\",1.6E+04\n b\u00A0,4.0,512.0",
        "Our fleet, \"spring\"\n\n Memory (MB) ,ID,CPU,,\n16000,zürich,2.5000000000000004,,\n,,,,\n# spare\n512,b,4",
        "id,cpu,memory_mb\nzürich,2.5,16000\nid,cpu,memory_mb\nb,4,512",
        "zürich,2.500,\"16,000\"\nb,4,512",
        "zürich;2,5;16000\nb;4;512",
        "sn,cpu_milli,memory_mib,gpu,model\nzürich,2500,16000,0,\nb,4000,512,0,"
      })
  void theSameMachinesHoweverTheyAreSaved(String text) throws IOException {
    assertThat(MachineFile.read(file(text, UTF_8), warnings::add)).isEqualTo(EXPECTED);
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-16, 0",
    "x-UTF-16LE-BOM, 0",
    "UTF-16LE, 0",
    "X-UTF-32LE-BOM, 0",
    "windows-1252, 1"
  })
  void otherEncodingsRead(String charset, int warningCount) throws IOException {
    assertThat(
            MachineFile.read(
                file("id,cpu,memory_mb\nzürich,2.5,16000\nb,4,512", Charset.forName(charset)),
                warnings::add))
        .isEqualTo(EXPECTED);
    assertThat(warnings).hasSize(warningCount);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      value = {
        "a,1,x => line 2: memory_mb 'x' is not a number",
        "a,500x,1 => line 2: cpu '500x' has the unknown unit 'x'",
        "a,-1,1 => line 2: cpu '-1' is negative",
        "a,,1 => line 2: cpu is empty",
        "a,0.0001,1 => line 2: cpu '0.0001' has more than three decimals",
        "a,1,1.5 => line 2: memory_mb '1.5' is not a whole number",
        "a,1,1e30 => line 2: memory_mb '1e30' is too large",
        "a,1,16.000 => line 2: memory_mb '16.000' is ambiguous; write 16000 or 16",
        "a,\"1,125\",1 => line 2: cpu '1,125' is ambiguous; write 1125 or 1.1250",
        "a,1,1,,,,9 => line 2: has 7 cells for 6 columns",
        "\"a\\nb\",1,1\\n\\nc,1,1\\nc,1,1 => line 6: name 'c' is already on line 5",
        "a,1,1\\n\"b,1,1 => line 3: a quoted cell is not closed",
        "a,1,1,1.5 => line 2: gpu '1.5' must be whole devices",
        "a,1,1,,99999 => line 2: port 99999 is not between 1 and 65535",
        "a,1,1,,80|80/tcp => line 2: a asks for port 80/tcp twice",
        "a,1,1,,,zone!=a => line 2: selector 'zone!=a' must be pairs",
        "a,1,2\\nb,1,3\\nTotal,2,5 => line 4: name 'Total' is the sum of the rows above"
      })
  void aBadRowGetsItsFileLineAndCause(String rows, String message) throws IOException {
    Path file = file("name,cpu,memory_mb,gpu,ports,selector\n" + rows.replace("\\n", "\n"), UTF_8);
    assertThatThrownBy(() -> ContainerFile.read(file, warnings::add))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(file + ", " + message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      value = {
        "`` => the file is empty",
        "name,cpu,disk => line 1: the header has no column memory_mb; it has name, cpu, disk",
        "name,cpu,cpu_milli,memory_mb => the columns 'cpu' and 'cpu_milli' give the same thing",
        "a,1,1 => found no header; a file of containers needs the columns name, cpu, memory_mb"
      })
  void aBadHeaderIsExplained(String text, String message) throws IOException {
    Path file = file(text, UTF_8);
    assertThatThrownBy(() -> ContainerFile.read(file, warnings::add)).hasMessageContaining(message);
  }

  @Test
  void whatIsNotTextIsNamed() throws IOException {
    Path workbook = file("PK\u0003\u0004\u0014\u0000", UTF_8);
    assertThatThrownBy(() -> MachineFile.read(workbook, warnings::add))
        .hasMessageContaining("save the sheet as CSV");
    assertThatThrownBy(() -> MachineFile.read(folder, warnings::add))
        .hasMessageContaining("a folder");
    assertThatThrownBy(() -> MachineFile.read(folder.resolve("none"), warnings::add))
        .hasMessageEndingWith("none: no such file");
  }

  @Test
  void everyOptionalColumnReadsAndUnknownOnesGetOneWarning() throws IOException {
    Path file =
        file(
            "name,cpu,memory_mb,image,policy,ports,gpu,gpu_model,selector,labels,owner,note\n"
                + "a,0.5,64,nginx,binpack,8080|53/udp,0.25,T4|A10,zone=a,app=web,me,hi",
            UTF_8);

    ContainerFile.Entry entry = ContainerFile.read(file, warnings::add).get(0);

    assertThat(entry.policy()).contains("binpack");
    assertThat(entry.request())
        .isEqualTo(
            Request.builder("a", Resources.of(500, 64 * Resources.MB))
                .image("nginx")
                .port(HostPort.tcp(8080))
                .port(HostPort.parse("53/udp"))
                .gpus(GpuRequest.share(250).ofModels(List.of("A10", "T4")))
                .require(Selector.is("zone", "a"))
                .label("app", "web")
                .build());
    assertThat(warnings).containsExactly(file + ": unknown columns passed over: owner, note");
  }
}

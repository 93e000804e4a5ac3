package dev.stowage.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables as other programs print them, and as people type them. */
class OtherTablesTest {
  private static final long GI = 1L << 30;

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("in"), text.replace("\\n", "\n"));
  }

  private List<Machine> machines(String text) throws IOException {
    return MachineFile.read(file(text), warnings::add);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "id,cpu,memory\\na,500m,4Gi => 500 => 4294967296",
        "id,cpu,memory\\na,2 vCPUs,8.0 GiB => 2000 => 8589934592",
        "id,cpu,memory\\na,2 vCPUs for a 4h 48m burst,16374584Ki => 2000 => 16767574016",
        "id;cpu;memory\\na;0,5 cores;1,5 GB => 500 => 1610612736",
        "id,cpu,memory_mb\\na,123456789n,2gb => 124 => 2147483648",
        "id,cpu_milli,memory_gb\\na,2 cores,512Mi => 2000 => 536870912",
        "Host,Cores,RAM (GB)\\na,4,0.5 => 4000 => 536870912",
        "name,CPU (millicores),Memory [KiB]\\na,250,1024 => 250 => 1048576",
        "node,vcores,MemoryInGB\\na,4,1 => 4000 => 1073741824",
        "```csv\\nid,cpu,memory\\na,1,1Gi\\n``` => 1000 => 1073741824",
        "a,500m,1Gi => 500 => 1073741824",
        "| id | cpu | memory |\\n|----|----:|---|\\n| a | 1 | 1 TiB | => 1000 => 1099511627776"
      })
  void unitsComeFromTheCellOrElseTheHeader(String text, long milliCpu, long bytes)
      throws IOException {
    assertThat(machines(text)).containsExactly(Machine.of("a", Resources.of(milliCpu, bytes)));
  }

  @Test
  void aLetterAloneIsReadAsTheRestOfTheFileSuggestsWithAWarning() throws IOException {
    assertThat(machines("id,cpu,memory\na,1,4G\nb,1,2G").get(0).capacity().memoryBytes())
        .isEqualTo(4 * GI);
    assertThat(machines("id,cpu,memory\na,1,4G\nb,1,2Gi").get(0).capacity().memoryBytes())
        .isEqualTo(4_000_000_000L);
    assertThat(warnings)
        .satisfiesExactly(
            first ->
                assertThat(first)
                    .contains("line 2: memory '4G' was read as 4,294,967,296 bytes, as Slurm"),
            second -> assertThat(second).contains("4,000,000,000 bytes, as Kubernetes"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      value = {
        "id,CPU (%),memory_mb\\na,5,1 => the column 'CPU (%)' has the unknown unit '%'",
        "id,cpu,memory\\n,cores,(GB)\\na,1,1 => line 2: this is a row of units",
        "id,cpu%,memory_mb\\na,5,1 => the unknown unit '%'",
        "id,cpu,Memory (%)\\na,5,1 => the unknown unit '%'",
        "id,cpu,memory_mb,GPU %\\na,5,1,1 => the unknown unit '%'",
        "id,CPU (MHz),memory_mb\\na,5,1 => the unknown unit 'MHz'",
        "id,cpu,memory_mb\\na,5%,1 => cpu '5%' has the unknown unit '%'",
        "id,cpu,memory_mb\\na,4Gi,1 => cpu '4Gi' has the unknown unit 'Gi'",
        "id,cpu,memory_mb\\na,$4,1 => cpu '$4' has the unknown unit '$'",
        "id,cpu,memory\\na,1,9 pages => memory '9 pages' has the unknown unit 'pages'",
        "id,cpu,RAM\\na,1,64 => RAM '64' has no unit; write a size, such as 512Mi or 4 GB, or give --column machines.memory_UNIT=RAM, where UNIT is such as mb",
        "id,cores,ncpus,memory_mb\\na,1,2,1 => the columns 'cores' and 'ncpus' give the same thing",
        "Tag,Threads,Installed\\na,1,1 => line 1: the header has no column id or cpu or memory_mb; it has Tag, Threads, Installed. Say which to use, with --column machines.id=HEADER",
        "NAME   STATUS   AGE\\na      Ready    5d => it has NAME, STATUS, AGE. Say which to use, with --column machines.cpu=HEADER",
        "NAME CPU MEMORY\\nlong-name 4 1Gi\\nb 1Gi => line 3: has 2 cells for 3 columns",
        "NODELIST CPUS MEMORY\\nn[1-2] 32+ 1000 => CPUS '32+' stands for several values; run sinfo with -N",
        "NODELIST CPUS MEMORY\\nn[1-999][1-9999] 32 1000 => names too many nodes",
        "NODELIST CPUS MEMORY\\nn[1-2 32 1000 => must be nodes such as",
        "name,cpu,memory\\na,1,1Gi\\na,1,1Gi => line 3: name 'a' is already on line 2",
        "name,CPUs,cores,memory\\na,2,32,1Gi => the columns 'CPUs' and 'cores' give the same thing",
        "name,cpu,memory\\na,1,1Gi\\nb,1,512m => memory '512m' is in thousandths of a byte",
        "NAME  CPU  MEMORY\\na     1,1  1Gi => CPU '1,1' could be one number or a list",
        "NODELIST CPUS MEMORY GRES\\nn 1 1 gpu:tesla_v100- => did sinfo cut it short?"
      })
  void whatCouldBeMisreadIsAnErrorThatNamesIt(String text, String message) {
    assertThatThrownBy(() -> machines(text))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NAME   CPU    MEMORY\na      500m   8Gi\nbb     2      512Mi",
        "NAME CPU MEMORY\na 500m 8Gi\nbb 2 512Mi",
        "$ kubectl get nodes\n  NAME   CPU    MEMORY\n  ----   ---    ------\n  a      500m   8Gi\n\n  bb     2      512Mi\n",
        "Host name   vCPUs       Total memory\na           0.5 vCPUs   8 GiB\nbb          2 vCPUs     512 MiB",
        "NAME   NOMINATED NODE   CPU    MEMORY   GPU\na                       500m   8 GiB    <none>\nbb     x y              2      512Mi",
        "NAME\t\tCPU\tMEMORY\na\t\t500m\t8Gi\nbb\t\t2\t512Mi"
      })
  void alignedTablesRead(String text) throws IOException {
    assertThat(machines(text))
        .containsExactly(
            Machine.of("a", Resources.of(500, 8 * GI)),
            Machine.of("bb", Resources.of(2000, GI / 2)));
  }

  @Test
  void sinfoGivesEachNodeOnceWithItsMegabytesAndGpus() throws IOException {
    List<Machine> machines =
        machines(
            """
            Mon Apr 25 10:58:25 2022
            NODELIST     NODES PARTITION CPUS    S:C:T MEMORY GRES               REASON
            cn[08-10],x      4     main*   32   2:16:1  64000 (null)             none
            gpu1             1     main*  128   2:64:1 512000 gpu:a100:4(S:0-1)  Not responding
            cn09             1     debug   32   2:16:1  64000 (null)             none
            """);
    assertThat(machines)
        .extracting(Machine::id)
        .containsExactly("cn08", "cn09", "cn10", "x", "gpu1");
    assertThat(machines.get(4))
        .isEqualTo(
            Machine.builder("gpu1", Resources.ofUnits(128, 512_000)).gpus(4, "a100").build());
    assertThat(warnings)
        .anyMatch(each -> each.endsWith("left out 1 row that an earlier row already gives: cn09"));
  }

  @Test
  void podsOfAllNamespacesKeepTheirNamesApartAndNoRequestIsZero() throws IOException {
    Path file =
        file(
            """
            NAMESPACE   NAME   CPU      MEMORY   NODE     LABELS
            shop        web    <none>   <none>   <none>   app=web,tier=front
            blog        web    50m,.2   1Mi,63Mi n1       <none>
            """);
    List<ContainerFile.Entry> pods = ContainerFile.read(file, warnings::add);
    assertThat(pods)
        .extracting(ContainerFile.Entry::request)
        .containsExactly(
            Request.builder("shop/web", Resources.of(0, 0))
                .label("app", "web")
                .label("tier", "front")
                .build(),
            Request.of("blog/web", Resources.of(250, 64 * Resources.MB)));
    assertThat(pods).extracting(pod -> pod.machine().orElse("")).containsExactly("", "n1");
  }

  @Test
  void kubectlTopIsNotSilentlyTakenForCapacity() throws IOException {
    assertThat(
            machines(
                "NAME   CPU(cores)   CPU%   MEMORY(bytes)   MEMORY%\na      250m         6%     1024Mi          13%"))
        .containsExactly(Machine.of("a", Resources.of(250, GI)));
    assertThat(warnings).anyMatch(each -> each.contains("kubectl top, which prints use"));
  }

  @Test
  void otherNamesDoNotChangeAFileThatHasStowagesOwn() throws IOException {
    assertThat(machines("name,id,cores,cpu,memory,memory_mb,gpu_count\nx,a,9,1,9Gi,1,4"))
        .containsExactly(Machine.of("a", Resources.ofUnits(1, 1)));
    assertThat(warnings)
        .singleElement()
        .asString()
        .endsWith(
            "name, cores, memory, gpu_count; to read more, give --column machines.gpu_count=gpu_count");
  }

  @Test
  void aMappingGivesColumnsAndUnitsAndCanHideAColumn() throws IOException {
    ColumnMapping mapping =
        ColumnMapping.none()
            .with("id", "asset tag")
            .with("cpu_milli", "Share")
            .with("memory (GiB)", "Installed")
            .with("gpu", "")
            .with("resource:disk", "Disks");
    Path file = file("id,Asset tag,cpu,Share,Installed,GPU,Disks\n1,a,Xeon,1500,2,onboard,3");
    assertThat(MachineFile.read(file, mapping, warnings::add))
        .containsExactly(Machine.of("a", Resources.of(1500, 2 * GI).with("disk", 3)));
    assertThatThrownBy(() -> MachineFile.read(file, mapping.with("labels", "Tags"), warnings::add))
        .hasMessageContaining("the header has no 'Tags' to map; it has id, Asset tag");
    assertThatThrownBy(() -> MachineFile.read(file, mapping.with("colour", "GPU"), warnings::add))
        .hasMessageContaining("'colour' is mapped, but is no column of machines");
    assertThatThrownBy(() -> MachineFile.read(file, mapping.with("cpu", "GPU"), warnings::add))
        .hasMessageContaining("the column cpu is mapped twice");
  }

  @Test
  void aMappingKeepsTheHeadersUnitAndMayNotContradictIt() throws IOException {
    Path file = file("id,cpu,Installed (GB)\na,1,16");
    assertThat(
            MachineFile.read(
                file, ColumnMapping.none().with("memory", "Installed (GB)"), warnings::add))
        .containsExactly(Machine.of("a", Resources.of(1000, 16 * GI)));
    assertThatThrownBy(
            () ->
                MachineFile.read(
                    file, ColumnMapping.none().with("memory_mb", "Installed (GB)"), warnings::add))
        .hasMessageContaining(
            "has another unit; to keep its own, give --column 'machines.memory=Installed (GB)'");
  }

  @Test
  void aMappingDoesNotMakeCoresOfAShare() throws IOException {
    Path file = file("id,Load (%),memory_mb\na,5,1");
    assertThatThrownBy(
            () ->
                MachineFile.read(file, ColumnMapping.none().with("cpu", "Load (%)"), warnings::add))
        .hasMessageContaining("'Load (%)' has the unknown unit '%'");
  }

  @Test
  void nodesThatTakeNoWorkAreLeftOut() throws IOException {
    assertThat(machines("NODELIST STATE CPUS MEMORY\na idle 1 1\nb down* 1 1\nc drained 1 1"))
        .extracting(Machine::id)
        .containsExactly("a");
    assertThat(warnings)
        .singleElement()
        .asString()
        .endsWith("left out 2 rows whose state takes no work: b, c");
  }

  @Test
  void kubectlsStatusAndReplicasCount() throws IOException {
    assertThat(
            machines(
                "NAME STATUS CPU MEMORY\na Ready 1 1Gi\nb NotReady 1 1Gi\nc Ready,SchedulingDisabled 1 1Gi"))
        .extracting(Machine::id)
        .containsExactly("a");
    Path pods =
        file(
            "NAME PHASE REPLICAS CPU MEMORY\na Running 2 1 1Gi\nb Succeeded 1 1 1Gi\nc Pending <none> 1 1Gi\nd Pending 0 1 1Gi");
    assertThat(ContainerFile.read(pods, warnings::add))
        .extracting(pod -> pod.request().name())
        .containsExactly("a-0", "a-1", "c");
  }

  @Test
  void anErrorListsTheFirstFiveBadRows() throws IOException {
    Path file = file("id,cpu,memory_mb\nok,1,1\n" + "a,x,1\n".repeat(9));
    assertThatThrownBy(() -> MachineFile.read(file, warnings::add))
        .isInstanceOfSatisfying(
            InputException.class,
            e ->
                assertThat(e.problems())
                    .hasSize(6)
                    .startsWith(file + ", line 3: cpu 'x' is not a number")
                    .endsWith(
                        file + ", line 7: cpu 'x' is not a number", file + ": more rows are bad"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "4200 => PT1H10M",
        "70m => PT1H10M",
        "1:10:00 => PT1H10M",
        "1h10m => PT1H10M",
        "1 hour 10 minutes => PT1H10M",
        "PT1H10M => PT1H10M",
        "1.5 h => PT1H30M",
        "2-01:10:00 => PT49H10M",
        "2 days 01:10:00.5 => PT49H10M0.5S",
        "P1DT1M => PT24H1M",
        "250ms => PT0.25S"
      })
  void timesHaveManyForms(String cell, Duration expected) throws IOException {
    Path file = file("name,cpu,memory_mb,submit_s,duration_s\na,1,1,0," + cell);
    assertThat(WorkloadFile.read(file, warnings::add).get(0).duration()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      value = {
        "1:10 => is ambiguous; write 1h10m or 1m10s",
        "1h30 => is not a time",
        "1:75:00 => is not a time",
        "6M => unknown unit 'M'",
        "P6M => is not a time",
        "2 fortnights => unknown unit 'fortnights'"
      })
  void aDoubtfulTimeIsAnError(String cell, String message) throws IOException {
    Path file = file("name,cpu,memory_mb,submit_s,duration_s\na,1,1,0," + cell);
    assertThatThrownBy(() -> WorkloadFile.read(file, warnings::add)).hasMessageContaining(message);
  }

  @Test
  void sacctsAlignedOutputIsTheSameAsWithBarsUnlessItCutACell() throws IOException {
    String aligned =
        """
        JobID           JobName              Submit    Elapsed  AllocCPUS     ReqMem
        ------------ ---------- ------------------- ---------- ---------- ----------
        7            train the+ 2026-03-02T09:00:00   01:10:00          8        32G
        7.batch           batch 2026-03-02T09:00:00   01:10:00          8
        """;
    TimedWork job = WorkloadFile.read(file(aligned), warnings::add).get(0);
    assertThat(job.work().request().resources()).isEqualTo(Resources.of(8000, 32 * GI));
    assertThat(job.duration()).isEqualTo(Duration.ofMinutes(70));
    Path cut = file(aligned.replace("       32G", "123456789+"));
    assertThatThrownBy(() -> WorkloadFile.read(cut, warnings::add))
        .hasMessageContaining("line 3: sacct cut ReqMem short");
  }

  @Test
  void yamlTakesTheSameUnitsAndMayBeGzipped() throws IOException {
    Path packed = folder.resolve("queues.yaml.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
      out.write("queues: [{name: a, ceiling: {cpu: 1500m, memory_mb: 4Gi}}]".getBytes(UTF_8));
    }
    assertThat(QueueFile.read(packed, warnings::add))
        .usingRecursiveComparison()
        .isEqualTo(
            QueueFile.read(
                file("queues: [{name: a, ceiling: {cpu: 1.5, memory_mb: 4096}}]"), warnings::add));
  }
}

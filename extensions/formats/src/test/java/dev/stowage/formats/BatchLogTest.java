package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchLogTest {
  private static final String SACCT =
      "JobID|JobName|AllocCPUS|ReqMem|NNodes|Submit|Start|Elapsed|Timelimit|State|AllocTRES\n";

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  private static String swf(int id, int submit, int run, int processors, int limit, int status) {
    return "  %s %s 0 %s %s -1 -1 4 %s 1024 %s 1 1 -1 -1 -1 -1 -1\r\n"
        .formatted(id, submit, run, processors, limit, status);
  }

  private List<String> read(byte[] bytes, Machine... machines) throws IOException {
    return WorkloadFile.read(
            Files.write(folder.resolve("log"), bytes),
            List.of(machines),
            List.of(),
            ColumnMapping.none(),
            warnings::add)
        .stream()
        .map(
            each ->
                "%s at %s for %s of %s%s"
                    .formatted(
                        each.work(),
                        each.submitTime().toSeconds(),
                        each.duration().toSeconds(),
                        each.work().timeLimit().map(Duration::toSeconds).orElse(-1L),
                        each.work().gang().map(gang -> " in " + gang).orElse("")))
        .toList();
  }

  private List<String> read(String text, Machine... machines) throws IOException {
    return read(text.getBytes(StandardCharsets.UTF_8), machines);
  }

  private static byte[] gzipped(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
    return bytes.toByteArray();
  }

  @Test
  void theStandardFormatIsReadPackedOrNotAndWhatNeverRanIsCounted() throws IOException {
    String log =
        "; MaxProcs: 8\n\n"
            + swf(1, 0, 50, 2, 60, 1)
            + swf(2, 5, -1, -1, 60, 5)
            + swf(3, 9, 0, 1, 60, 5)
            + swf(4, 9, 7, -1, -1, 0)
            + swf(4, 9, 3, 4, -1, 2)
            + swf(1, 20, 0, 1, 60, 1);
    assertThat(read(log))
        .containsExactly(
            "1 (2 CPU, 2 MB) at 0 for 50 of 60",
            "4 (4 CPU, 4 MB) at 9 for 7 of -1",
            "1#2 (1 CPU, 1 MB) at 20 for 0 of 60");
    assertThat(warnings)
        .singleElement()
        .asString()
        .endsWith("left out 2 jobs that never ran or had no run time; the first is on line 4");
    assertThat(read(gzipped(log))).isEqualTo(read(log));
  }

  @Test
  void aJobWiderThanAnyMachineBecomesTheSmallestGangThatFits() throws IOException {
    Machine[] machines = {
      Machine.of("a", Resources.ofUnits(8, 99)),
      Machine.of("b", Resources.ofUnits(4, 99)),
      Machine.of("c", Resources.ofUnits(4, 99))
    };
    assertThat(
            read(swf(1, 0, 5, 8, 9, 1) + swf(2, 0, 5, 11, 9, 1) + swf(3, 0, 5, 17, 9, 1), machines))
        .containsExactly(
            "1 (8 CPU, 8 MB) at 0 for 5 of 9",
            "2-0 (4 CPU, 4 MB) at 0 for 5 of 9 in 2",
            "2-1 (4 CPU, 4 MB) at 0 for 5 of 9 in 2",
            "2-2 (3 CPU, 3 MB) at 0 for 5 of 9 in 2",
            "3 (17 CPU, 17 MB) at 0 for 5 of 9");
  }

  @Test
  void sacctsJobsAreReadWithoutTheirSteps() throws IOException {
    assertThat(
            read(
                SACCT
                    + """
        101|align|8|32G|1|2026-03-02T09:00:00|2026-03-02T09:00:05|01:10:00|02:00:00|COMPLETED|
        101.batch|batch|8||1|2026-03-02T09:00:05|2026-03-02T09:00:05|01:10:00||COMPLETED|
        102_3|a|b|2|100Mc|1|2026-03-02T09:01:00|2026-03-02T09:02:00|1-00:00:01|UNLIMITED|CANCELLED by 7|
        103|wait|0|1G|1|2026-03-02T08:00:00|Unknown|00:00:00|10:00|PENDING|
        104|old|4|1.5Gn|2|2026-03-02T09:02:00|2026-03-02T09:02:00|05:00|Partition_Limit|FAILED|
        105|train|4|1G|1|2026-03-02T09:03:00|2026-03-02T09:03:00|00:00:09|2-00:00:00|TIMEOUT|cpu=4,gres/gpu:a100=2,gres/gpu=2,mem=2G,node=1
        """))
        .containsExactly(
            "101 (8 CPU, 32768 MB) at 0 for 4200 of 7200",
            "102_3 (2 CPU, 200 MB) at 60 for 86401 of -1",
            "104 (4 CPU, 3072 MB) at 120 for 300 of -1",
            "105 (4 CPU, 2048 MB, 2 GPU) at 180 for 9 of 172800");
    assertThat(warnings)
        .singleElement()
        .asString()
        .endsWith("left out 1 job that never ran or had no run time; the first is on line 5");
  }

  @Test
  void olderGpuColumnsAndBarsInOtherCellsAreRead() throws IOException {
    Machine[] machines = {
      Machine.builder("a", Resources.ofUnits(16, 0)).gpus(2, "").build(),
      Machine.of("b", Resources.ofUnits(16, 0))
    };
    assertThat(
            read(
                """
     JobID|JobName|Constraints|NCPUS|AllocGRES|Submit|Elapsed
     1|a|haswell|skylake|2|gpu:v100:2|2024-03-01 10:00:00|00:10
     2|b||30|gpu:1|2024-03-01 10:00:01|00:10
     3|c||1||2024-03-01 10:00:01|INVALID
     """,
                machines))
        .containsExactly(
            "1 (2 CPU, 2 GPU) at 0 for 10 of -1",
            "2-0 (15 CPU, 1 GPU) at 1 for 10 of -1 in 2",
            "2-1 (15 CPU) at 1 for 10 of -1 in 2");
    assertThatThrownBy(() -> read("JobID   Elapsed\n----- -------\n1 00:10"))
        .hasMessageContaining("this output of sacct lacks Submit");
  }

  @Test
  void aLogThatCannotBeReadSaysWhereAndWhy() throws IOException {
    assertThatThrownBy(() -> read("JobID|JobName|AllocCPUS|State\n1|a|2|FAILED\n"))
        .hasMessageContaining("lacks Submit and Elapsed; run it with -P -o");
    assertThatThrownBy(
            () ->
                read(SACCT + "1|a|8|lots|1|2026-03-02T09:00:00|2026-03-02T09:00:05|01:10:00|||\n"))
        .hasMessageEndingWith("line 2: the memory 'lots' must be like 32G");
    assertThatThrownBy(() -> read(swf(1, 0, 5, 8, 9, 1) + "2 0 0 5"))
        .hasMessageContaining("line 2: has 4 fields");
    byte[] cut = Arrays.copyOf(gzipped(swf(1, 0, 5, 8, 9, 1)), 20);
    assertThatThrownBy(() -> read(cut)).hasMessageEndingWith("damaged or cut short");
  }
}

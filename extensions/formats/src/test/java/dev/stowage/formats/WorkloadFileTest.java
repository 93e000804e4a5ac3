package dev.stowage.formats;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadFileTest {
  private static final String HEADER = "name,cpu,memory_mb,submit_s,duration_s";

  @TempDir Path folder;

  private List<TimedWork> read(String text) throws IOException {
    return WorkloadFile.read(
        Files.writeString(folder.resolve("w.csv"), text), warning -> assertThat(warning).isNull());
  }

  @Test
  void everyColumnReachesTheWork() throws IOException {
    List<TimedWork> work =
        read(
            HEADER
                + ",queue,priority,preemptible,time_limit_s,gang,policy,prefer_machines\na,1,2,0.5,10.0004,x.y,-3,FALSE,60,g,binpack,m2|m1\nb,1,2,0,0\nc,1,2,0,0,,,,,g\n");

    Request request = Request.of("a", Resources.ofUnits(1, 2));
    assertThat(work.get(0).work())
        .isEqualTo(
            Work.builder(request)
                .queue("x.y")
                .priority(-3)
                .preemptible(false)
                .timeLimit(ofSeconds(60))
                .gang("g", 2)
                .policy("binpack")
                .preferMachines(List.of("m1", "m2"))
                .build());
    assertThat(work.get(0).submitTime()).hasMillis(500);
    assertThat(work.get(0).duration()).hasSeconds(10);
    assertThat(work.get(1).work()).isEqualTo(Work.of(request.named("b")));
  }

  @Test
  void absurdRequestsAreLeftForTheSchedulerToReject() throws IOException {
    Request request =
        read(HEADER + ",gpu\na,1,9223372036854775807,0,1,9223372036854775807\n")
            .get(0)
            .work()
            .request();

    assertThat(request.resources().memoryBytes()).isEqualTo(Long.MAX_VALUE);
    assertThat(request.gpus().devices()).isEqualTo(Integer.MAX_VALUE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "a,1,1,-1,1;submit_s '-1' is negative",
        "a,1,1,1,;duration_s is empty",
        "a,1,1,1798000000000,1;times are in seconds",
        "a,1,1,1,1,1.5;priority '1.5'",
        "a,1,1,1,1,3000000000;priority '3000000000'",
        "a,1,1,1,1,0,maybe;preemptible 'maybe' must be true or false"
      })
  void aBadCellIsNamed(String row, String message) {
    assertThatThrownBy(() -> read(HEADER + ",priority,preemptible\n" + row))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("line 2")
        .hasMessageContaining(message);
  }

  @Test
  void whereAGangMustLieMayBeSaidOnOneOfItsRowsOrOnAll() throws IOException {
    List<TimedWork> work =
        read(
            HEADER
                + ",gang,Gang within,Gang near\na,1,1,0,1,g,,row | rack\nb,1,1,0,1,g,zone,row|rack\nc,1,1,0,1,h\n");

    assertThat(work)
        .map(TimedWork::work)
        .extracting(Work::gangWithin, Work::gangNear)
        .containsExactly(
            tuple(Optional.of("zone"), List.of("row", "rack")),
            tuple(Optional.of("zone"), List.of("row", "rack")),
            tuple(Optional.empty(), List.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        ",rack,;gang_within 'rack' is given, but the row has no gang",
        ",,rack;gang_near 'rack' is given, but the row has no gang",
        "h,,\"rack, zone\";must name labels such as rack, or in gang_near rack|zone",
        "h,rack=r1,;gang_within 'rack=r1' must name labels",
        "h,rack|zone,;must be one label",
        "g,rack,;gang g has another gang_within on line 2",
        "g,,rack|row;gang g has another gang_near on line 2"
      })
  void aBadGangCellIsNamed(String cells, String message) {
    assertThatThrownBy(
            () ->
                read(
                    HEADER
                        + ",gang,gang_within,gang_near\na,1,1,0,1,g,zone,row|rack\nb,1,1,0,1,"
                        + cells))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("line 3")
        .hasMessageContaining(message);
  }
}

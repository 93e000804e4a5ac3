package dev.stowage.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import dev.stowage.simulator.Comparison;
import dev.stowage.simulator.Simulation;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PagesTest {
  private static final List<Machine> MACHINES =
      List.of(Machine.of("</script>", Resources.ofUnits(4, 4096)));
  private static final Request WEB = Request.of("web", Resources.ofUnits(1, 1024));

  private final StringWriter html = new StringWriter();

  private static Simulation simulation() {
    return Simulation.of(
        Cluster.of(MACHINES),
        List.of(TimedWork.of(Work.of(WEB), Duration.ZERO, Duration.ofMinutes(1))));
  }

  @Test
  void aSimulationsPageOpensWithItsAnswerAndKeepsNamesAsText() throws IOException {
    SimulationPage page = new SimulationPage();

    assertThat(page.run("<b>mine", simulation()).finished()).isEqualTo(1);
    page.write(html, List.of("by hand"));

    assertThat(html.toString())
        .contains(
            "&lt;b&gt;mine finishes 1 of 1 container", "\\u003c/script>", "by hand", "echarts")
        .doesNotContain("<b>mine");
  }

  @Test
  void aPageNeedsARunAndRunsNeedTheSameQueues() {
    SimulationPage page = new SimulationPage();
    assertThatIllegalStateException().isThrownBy(() -> page.write(html, List.of()));
    page.run("one", simulation());
    Simulation other =
        simulation()
            .scheduler(options -> options.queues(List.of(QueueSpec.builder("other").build())));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> page.run("two", other))
        .withMessage("run two has other queues than the first");
  }

  @Test
  void aComparisonsPageOpensWithItsAnswer() throws IOException {
    Comparison comparison = Comparison.of(MACHINES, List.of(WEB)).seeds(0, 2);

    ComparisonPage.of(comparison, comparison.run(List.of("binpack"))).write(html, List.of());

    assertThat(html.toString()).contains("binpack allocates 100.0% of the CPU.", "over 2 seeds");
  }
}

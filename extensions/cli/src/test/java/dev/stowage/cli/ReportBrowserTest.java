package dev.stowage.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the reports in the Chromium that {@code -Dstowage.browser} names, with no network. */
class ReportBrowserTest {
  private static final String BROWSER = System.getProperty("stowage.browser", "");
  private static final String HOSTILE = "</script><img src=x onerror=alert(1)>{{data}}$1";

  /** Points at each chart, and leaves what the page then holds where a dump shows it. */
  private static final String PROBE =
      """
      <script>
      const tips = [...document.querySelectorAll('.plot')].map((plot) => {
        echarts.getInstanceByDom(plot).dispatchAction({type: 'showTip', seriesIndex: 0, dataIndex: 0});
        return plot.textContent;
      });
      const painted = [...document.querySelectorAll('canvas')]
          .filter((each) => each.getContext('2d').getImageData(0, 0, each.width, each.height).data.some(Boolean));
      const found = [
        `charts=${document.body.dataset.charts} painted=${painted.length} images=${document.images.length}`,
        `background=${getComputedStyle(document.body).backgroundColor}`,
        ...tips, document.querySelector('main').textContent];
      document.documentElement.textContent = found.join('\\n');
      </script>
      """;

  @TempDir Path folder;

  private Path machines(int count) throws IOException {
    return Files.writeString(
        folder.resolve("m.csv"),
        IntStream.range(0, count).mapToObj(i -> HOSTILE + i + ",4,100\n").collect(joining()));
  }

  private String open(Path page, boolean dark) throws IOException, InterruptedException {
    assumeTrue(!BROWSER.isEmpty(), "give -Dstowage.browser=chromium to open the reports");
    Files.writeString(page, Files.readString(page).replace("</body>\n</html>", PROBE));
    List<String> command =
        new ArrayList<>(
            List.of(
                BROWSER,
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + Files.createTempDirectory(folder, "profile"),
                "--enable-logging=stderr",
                "--blink-settings=preferredColorScheme=" + (dark ? 0 : 1),
                "--dump-dom",
                page.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.add(1, "--no-sandbox");
    }
    Path dump = folder.resolve("dump");
    Path log = folder.resolve("log");
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(dump.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      assertThat(browser.waitFor(2, TimeUnit.MINUTES)).as("the browser ends").isTrue();
    } finally {
      browser.destroyForcibly();
    }
    assertThat(
            Files.readAllLines(log).stream()
                .filter(line -> line.matches(".*:CONSOLE.*(Uncaught|Content Security Policy).*")))
        .isEmpty();
    return Files.readString(dump).replace("&lt;", "<").replace("&gt;", ">");
  }

  @Test
  void aComparisonOfThousandsOfMachinesIsDrawnInTheLight()
      throws IOException, InterruptedException {
    Path containers =
        Files.writeString(folder.resolve("c.csv"), "name,cpu,memory_mb\na,3,1\nb,2,1");
    Path page = folder.resolve("page.html");

    Run run =
        Run.of(
            "compare",
            "--machines",
            machines(5000),
            "--containers",
            containers,
            "--policy",
            "0,2",
            "--seeds",
            1,
            "--report",
            page);

    assertThat(Files.readString(page))
        .doesNotContain("<img src=x")
        .contains("<h1>" + run.out().lines().findFirst().orElseThrow());
    assertThat(open(page, false))
        .contains(
            "charts=5 painted=5 images=0",
            "background=rgb(246, 247, 249)",
            HOSTILE + "0",
            "Fewest machines");
  }

  @Test
  void aSimulationIsDrawnInTheDark() throws IOException, InterruptedException {
    Path workload =
        Files.writeString(
            folder.resolve("w.csv"),
            IntStream.range(0, 20)
                .mapToObj(i -> "c%d,2,1,%d,100,%s,%d\n".formatted(i, i, HOSTILE, i % 2))
                .collect(
                    joining("", "name,cpu,memory_mb,submit_s,duration_s,queue,priority\n", "")));
    Path page = folder.resolve("page.html");

    Run.of("simulate", "--machines", machines(2), "--workload", workload, "--report", page);

    assertThat(Files.readString(page))
        .doesNotContain("<img src=x")
        .contains("<h1>most-free-cpu finishes 20 of 20 containers", "no-room");
    assertThat(open(page, true))
        .contains(
            "charts=7 painted=7 images=0",
            "background=rgb(16, 20, 27)",
            HOSTILE + "0",
            "is borrowing." + HOSTILE);
  }
}

package dev.stowage.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JobServiceTest {
  private static final int KILLS = Integer.getInteger("stowage.kills", 5);
  private static final List<String> TEAMS = List.of("ads", "search", "research");

  @TempDir Path folder;

  private Process start() throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Dorg.sqlite.tmpdir=" + folder,
            "-cp",
            System.getProperty("java.class.path"),
            JobService.class.getName(),
            "jobs.db",
            "3")
        .directory(folder.toFile())
        .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("errors").toFile()))
        .start();
  }

  private static void send(Process service, String line) throws IOException {
    service.getOutputStream().write((line + "\n").getBytes(UTF_8));
    service.getOutputStream().flush();
  }

  /** Gives what it says until it ends by itself. */
  private List<String> serve(String... lines) throws IOException {
    Process service = start();
    send(service, String.join("\n", lines));
    service.getOutputStream().close();
    return service.inputReader(UTF_8).lines().map(String::strip).toList();
  }

  @Test
  void itRetriesListsAndRefuses() throws IOException {
    assertThat(
            serve(
                "submit flaky ads 1 test -e once || { touch once; exit 1; }",
                "submit broken search 1 exit 3",
                "submit long ads 1 sleep 100",
                "cancel long",
                "submit lost nobody 1 true",
                "submit huge ads 9 true"))
        .containsExactly(
            "accepted flaky",
            "accepted broken",
            "accepted long",
            "cancelled long",
            "refused: lost: there is no queue nobody",
            "accepted huge");

    assertThat(serve("list search", "list ads"))
        .containsExactly(
            "broken search FAILED, attempts: 3 exit status 3",
            "flaky ads SUCCEEDED, attempts: 2",
            "long ads CANCELLED, attempts: 1",
            "huge ads WAITING, attempts: 0 the present machines could not take it even when empty");
  }

  @Test
  @Tag("slow")
  void noAcceptedJobIsLostAndNoneRunsTwiceAtOnceHoweverOftenItIsKilled()
      throws IOException, InterruptedException {
    Random random = new Random(1);
    List<String> accepted = new ArrayList<>();
    for (int kill = 0; kill < KILLS; kill++) {
      Process service = start();
      try {
        for (int i = 0; i < 4; i++) {
          String name = "job-" + kill + "-" + i;
          // The first run of each round's first job outlasts the service, and has its lock until it
          // is killed.
          String work =
              "echo >>%1$s.runs; test -e %1$s.slow || { touch %1$s.slow; sleep %2$s; }; touch %1$s.done"
                  .formatted(name, i == 0 ? "100" : "0.2");
          send(
              service,
              "submit %1$s %2$s 1 timeout 150 flock -n %1$s.lock -c '%3$s' || touch %1$s.twice"
                  .formatted(name, TEAMS.get(i % TEAMS.size()), work));
          assertThat(service.inputReader(UTF_8).readLine()).isEqualTo("accepted " + name);
          accepted.add(name);
        }
        while (!Files.exists(folder.resolve("job-" + kill + "-0.slow"))) {
          Thread.sleep(10);
        }
        Thread.sleep(random.nextInt(300));
      } finally {
        service.destroyForcibly().waitFor();
      }
    }

    serve("list");

    assertThat(serve("list"))
        .map(line -> line.replaceAll(" \\w+ ", " "))
        .isEqualTo(accepted.stream().map(name -> name + " SUCCEEDED, attempts: 1").toList());
    assertThat(accepted).allSatisfy(name -> assertThat(folder.resolve(name + ".done")).exists());
    assertThat(folder).isDirectoryNotContaining("glob:**.twice");
    assertThat(Files.readAllLines(folder.resolve("job-0-0.runs"))).hasSizeGreaterThan(1);
  }
}

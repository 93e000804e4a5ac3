package dev.stowage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateCommandsTest {
  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private Path containers(String rows) throws IOException {
    return file("c.csv", "name,cpu,memory_mb\n" + rows);
  }

  private Run run(Object... arguments) {
    return Run.of(
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--state", folder.resolve("s?a#b %41.db"), "-o", "csv"))
            .toArray());
  }

  @Test
  void oneClusterLastsAcrossRuns() throws IOException {
    run(
        "place",
        "--machines",
        file("m.csv", "m,4,100"),
        "--containers",
        containers("a,2,1\nb,2,1"));
    assertThat(run("pause", "a").out()).isEqualTo("container,machine,state\na,m,PAUSED\n");
    assertThat(
            run("place", "--containers", containers("a,2,1\nb,1,1\nc,2,1")).out().lines().skip(1))
        .containsExactly(
            "a,m,,",
            "b,,,name-in-use; a different container of this name is on m; stop it first",
            "c,,,\"insufficient-cpu; nearest is m: needs 2 CPU, has 0\"");

    run("stop", "b");
    run("resume", "a");
    Run grown =
        run(
            "place",
            "--machines",
            file("m.csv", "m,8,100\nn,3,100"),
            "--containers",
            containers("c,2,1\nd,2,1"));

    assertThat(grown.err()).contains("the store describes 1 machine differently, such as m");
    assertThat(run("status").out())
        .isEqualTo("container,machine,state\na,m,RUNNING\nb,m,STOPPED\nc,n,RUNNING\nd,m,RUNNING\n");
    run("resume", "a").assertBadInput("a: ");
    run("stop", "nobody").assertBadInput("nobody: ");
  }

  @Test
  void badInputOrAMissingStoreMakesNoFile() throws IOException {
    run("place", "--machines", file("m.csv", "m,4,100"), "--containers", containers("a,x,1"))
        .assertBadInput("line 2");
    run("place", "--containers", containers("a,1,1")).assertBadInput("there is no such store");
    run("status").assertBadInput("there is no such store");
    run("stop", "a").assertBadInput("there is no such store");

    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("m.csv", "c.csv");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "status --state jdbc:postgresql://127.0.0.1:x/d?password=hunter2",
        "status jdbc:postgresql://127.0.0.1/d?password=hunter2",
        "status --state postgres://me:hunter2@127.0.0.1/d",
        "status --state a postgres://me:hunter2@127.0.0.1/d",
        "status --state jdbc:postgresql://me:hunter2@127.0.0.1/d",
        "status --state jdbc:postgresql://127.0.0.1/d;password=hunter2",
        "status --state jdbc:mysql://127.0.0.1/d?password=hunter2",
        "explain --state=jdbc:postgresql:d?PASSWORD=hunter2"
      })
  void aMistypedUrlDoesNotShowItsPassword(String command) {
    Run run = Run.of((Object[]) command.split(" "));

    run.assertBadInput("stowage: ");
    assertThat(run.err()).doesNotContain("hunter2");
  }

  @Test
  @Tag("slow")
  void aRunThatIsKilledLosesNoRowThatItPrintedAndTheNextFinishesTheJob()
      throws IOException, InterruptedException {
    Path machines =
        file(
            "m.csv",
            IntStream.range(0, 100).mapToObj(i -> "m" + i + ",199,1000\n").collect(joining()));
    Path containers =
        containers(IntStream.range(0, 20_000).mapToObj(i -> "c" + i + ",1,1\n").collect(joining()));
    Path state = folder.resolve("killed.db");
    Object[] place = {
      "place", "--machines", machines, "--containers", containers, "-o", "csv", "--state", state
    };
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dorg.sqlite.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    Stream.of(place).map(Object::toString).forEach(command::add);
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    List<String> printed;
    try {
      // It cannot finish meanwhile, as the pipe fills.
      printed =
          process
              .inputReader(UTF_8)
              .lines()
              .skip(1)
              .limit(3000)
              .map(row -> row.replace(",,", ",RUNNING"))
              .toList();
      Run.of("stop", "c0", "--state", state).assertBadInput("in use by another writer");
    } finally {
      process.destroyForcibly().waitFor();
    }

    assertThat(Run.of("status", "--state", state, "-o", "csv").out().lines().skip(1).toList())
        .hasSizeLessThan(19_900)
        .startsWith(printed.toArray(String[]::new));
    assertThat(Run.of(place).out()).isEqualTo(Run.of(Arrays.copyOf(place, place.length - 2)).out());
    assertThat(Store.read(state.toString()).containers()).hasSize(19_900);
  }
}

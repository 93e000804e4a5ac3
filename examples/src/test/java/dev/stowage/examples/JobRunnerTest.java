package dev.stowage.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class JobRunnerTest {
  @TempDir Path folder;

  private boolean run(String tasks) throws IOException, InterruptedException {
    return JobRunner.run(
        Files.writeString(folder.resolve("tasks.txt"), tasks), Resources.ofUnits(2, 100), folder);
  }

  @Test
  void commandsRunInOrderAndNeverBeyondTheCapacity() throws IOException, InterruptedException {
    // The directory is a lock, which a second command at the same time would fail to make.
    String alone = " 1 60 first mkdir lock && sleep 0.05 && echo alone >> log && rmdir lock\n";

    assertThat(
            run(
                "last 1 1 a|b|c echo last >> log\na"
                    + alone
                    + "b"
                    + alone
                    + "c"
                    + alone
                    + "first 1 1 - echo first > log"))
        .isTrue();
    assertThat(folder.resolve("log")).hasContent("first\nalone\nalone\nalone\nlast");
  }

  @Test
  void aFailureStopsOnlyWhatIsAfterIt() throws IOException, InterruptedException {
    assertThat(run("a 1 1 - exit 3\nb 1 1 a touch b\nc 1 1 - touch c")).isFalse();

    assertThat(folder.resolve("b")).doesNotExist();
    assertThat(folder.resolve("c")).exists();
  }

  @Test
  void nothingRunsIfATaskCouldNeverFit() {
    assertThatThrownBy(() -> run("a 1 1 - touch a\nb 3 1 - true"))
        .hasMessageContaining("line 2: b needs 3 CPU");
    assertThat(folder.resolve("a")).doesNotExist();
  }
}

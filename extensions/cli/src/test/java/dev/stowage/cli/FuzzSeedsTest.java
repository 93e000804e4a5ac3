package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The fuzzer's seeds must be read, so that it starts deep inside a reader. What it found, named
 * {@code bad-}, must be refused.
 */
class FuzzSeedsTest {
  static List<Path> seeds() throws IOException {
    try (Stream<Path> files =
        Files.walk(Path.of(System.getProperty("stowage.root"), "extensions/cli/src/test/fuzz"))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void isReadOrRefused(Path seed) {
    assertThat(Fuzz.takes(Fuzz.READERS.get(seed.getParent().getFileName().toString()), seed))
        .isEqualTo(!seed.getFileName().toString().startsWith("bad-"));
  }
}

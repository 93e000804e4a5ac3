package dev.stowage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.cli.output.Streams;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One run of the command, in this process. */
record Run(int status, String out, String err) {
  static final Path SAMPLES = Path.of(System.getProperty("stowage.root"), "examples", "data");

  static Run of(Object... args) {
    return withInput("", false, args);
  }

  static Run withInput(String input, boolean terminal, Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Streams streams =
        new Streams(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            out,
            new PrintWriter(err, true),
            terminal);
    return new Run(
        Main.run(streams, Arrays.stream(args).map(Object::toString).toArray(String[]::new)),
        out.toString(),
        err.toString());
  }

  /** A command on the sample machines and containers. */
  static Run onSamples(String command, Object... more) {
    return of(
        Stream.concat(
                Stream.of(
                    command,
                    "--machines",
                    SAMPLES.resolve("machines.csv"),
                    "--containers",
                    SAMPLES.resolve("containers.csv")),
                Stream.of(more))
            .toArray());
  }

  JsonNode json() {
    return new JsonMapper().readTree(out);
  }

  void assertBadInput(String... parts) {
    assertThat(status).as(err).isEqualTo(2);
    assertThat(out).isEmpty();
    assertThat(err).hasLineCount(1).startsWith("stowage: ").contains(parts);
  }
}

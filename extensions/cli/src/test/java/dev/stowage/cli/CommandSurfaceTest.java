package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.cli.output.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Scripts rely on every command and flag, so a line of {@code commands.txt} may only grow. */
class CommandSurfaceTest {
  private static final Path ROOT = Path.of(System.getProperty("stowage.root"));
  private static final Map<String, CommandLine> COMMANDS =
      Main.commands(
              new Streams(
                  InputStream.nullInputStream(),
                  Writer.nullWriter(),
                  new PrintWriter(Writer.nullWriter()),
                  false),
              "")
          .getSubcommands();

  static Set<String> names() {
    return COMMANDS.keySet();
  }

  private static List<String> flags(String command) {
    return COMMANDS.get(command).getCommandSpec().options().stream()
        .filter(option -> !option.usageHelp() && !option.versionHelp())
        .flatMap(option -> Stream.of(option.names()))
        .sorted()
        .toList();
  }

  @Test
  void theCommandsAndFlagsAreThosePromised() throws IOException {
    assertThat(names().stream().map(name -> name + " " + String.join(" ", flags(name))))
        .containsExactlyElementsOf(
            Files.readAllLines(ROOT.resolve("extensions/cli/src/test/resources/commands.txt")));
  }

  @ParameterizedTest
  @MethodSource("names")
  void helpHasAnExampleAndTheManualHasEachFlag(String command) throws IOException {
    assertThat(Run.of(command, "--help").out())
        .containsPattern("(?s)\nExamples?:\n.*stowage " + command);

    StringBuilder manual = new StringBuilder();
    try (Stream<Path> pages = Files.list(ROOT.resolve("docs"))) {
      for (Path page : pages.filter(each -> each.toString().endsWith(".md")).toList()) {
        manual.append(Files.readString(page));
      }
    }
    assertThat(flags(command))
        .allMatch(flag -> Pattern.compile("[ `]" + flag + "[ `]").matcher(manual).find());
  }
}

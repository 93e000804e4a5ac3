package dev.stowage.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The manual shows only code that the build compiles and output that is real, and its links
 * resolve.
 */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("stowage.root"));

  /** A command, which a backslash may continue, and its output. */
  private static final Pattern STEP =
      Pattern.compile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?!\\$ ).*\n)*)");

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(ROOT.resolve("README.md")),
              docs.filter(page -> page.toString().endsWith(".md")))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void codeIsQuotedFromTheExamplesAndLinksResolve(Path page) throws IOException {
    String text = Files.readString(page);
    String examples = squeezed(examples());
    for (String block : found("(?s)```(?:java|xml)\n(.*?)```", text)) {
      assertThat(examples.contains(squeezed(block))).as("an example has this:%n%s", block).isTrue();
    }
    for (String link : found("]\\(([^):]+)\\)", text)) {
      String[] parts = link.split("#", -1);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertThat(target).exists();
      if (parts.length > 1) {
        assertThat(anchors(target)).as(link).contains(parts[1]);
      }
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return found("(?m)^#+ (.*)", Files.readString(page)).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** A page's commands run in order, in a folder that has only the launcher and the examples. */
  @ParameterizedTest
  @MethodSource("pages")
  @EnabledIfSystemProperty(
      named = "stowage.manual",
      matches = "true",
      disabledReason = "it starts a JVM for each command; add -Dstowage.manual --threads 1")
  void commandsPrintWhatThePageShows(Path page, @TempDir Path folder)
      throws IOException, InterruptedException {
    for (String name : List.of("stowage", "examples")) {
      Files.createSymbolicLink(folder.resolve(name), ROOT.resolve(name));
    }
    // So that no command prints that it is building the jar.
    run("./stowage --version", folder);
    for (String block : found("(?s)```console\n(.*?)```", Files.readString(page))) {
      for (MatchResult step : STEP.matcher(block).results().toList()) {
        assertThat(run(step.group(1), folder)).as(step.group(1)).matches(shown(step.group(2)));
      }
    }
  }

  private static String run(String command, Path folder) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("bash", "-c", command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    process.waitFor();
    return output.lines().map(line -> line.stripTrailing() + "\n").collect(joining());
  }

  /** Three dots stand for any lines, and an ellipsis for any text within one. */
  private static String shown(String output) {
    return output
        .lines()
        .map(
            line ->
                line.equals("...")
                    ? "(?s:.*?)"
                    : Pattern.quote(line.stripTrailing()).replace("\u2026", "\\E.*\\Q") + "\n")
        .collect(joining());
  }

  private static String examples() throws IOException {
    StringBuilder all =
        new StringBuilder(Files.readString(ROOT.resolve("examples/policy/pom.xml")));
    for (String folder : List.of("examples/src", "examples/policy/src")) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
        for (Path file : files.filter(each -> each.toString().endsWith(".java")).toList()) {
          all.append(Files.readString(file));
        }
      }
    }
    return all.toString();
  }

  private static List<String> found(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String squeezed(String code) {
    return code.replaceAll("\\s", "");
  }
}

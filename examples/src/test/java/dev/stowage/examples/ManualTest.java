package dev.stowage.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual shows only code that the build compiles, and links only to files that exist. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("stowage.root"));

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
    assertThat(found("]\\(([^):#]+)(?:#[^)]*)?\\)", text))
        .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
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

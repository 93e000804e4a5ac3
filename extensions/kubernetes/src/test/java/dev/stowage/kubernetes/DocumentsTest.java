package dev.stowage.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DocumentsTest {
  private static List<String> read(byte[] bytes) {
    List<String> found = new ArrayList<>();
    Documents.read(
        "in",
        new ByteArrayInputStream(bytes),
        each -> found.add(each.tree().path("kind").asString() + each.line()));
    return found;
  }

  private static List<String> read(String text) {
    return read(text.replace('\'', '"').getBytes(UTF_8));
  }

  static Stream<Arguments> mixtures() {
    return Stream.of(
        Arguments.of("{'kind': 'A'}\n---\n{'kind': 'B'}\n", "A1 B3"),
        Arguments.of(
            "# all\r\n---\r\n{\r\n\t'kind': 'A'\r\n}\r\n--- # next\r\n{\t'kind': 'B'}", "A3 B7"),
        Arguments.of(
            "{'kind': 'A'}\n{'kind': 'B'}\n---\n\nkind: C\n---\n{'kind': 'D'}", "A1 B2 C5 D7"),
        Arguments.of("{'kind': A, n: 1,}\n---\n{'kind': 'B'}", "A1 B3"),
        Arguments.of("{'kind': 'A'}\n...\n---\nkind: B", "A1 B4"),
        Arguments.of("{'items': [{'kind': 'A'},\n{kind: B}]}", "A1 B2 1"));
  }

  @ParameterizedTest
  @MethodSource("mixtures")
  void jsonAndYamlMixAndEachObjectComesOnceWithItsLine(String text, String expected) {
    assertThat(String.join(" ", read(text))).isEqualTo(expected);
  }

  @Test
  void yamlMayFollowALongDump() {
    String item = "{'kind': 'A', 'text': '" + "x".repeat(100_000) + "'}";
    assertThat(read("[" + (item + ",").repeat(50) + item + "]\n---\nkind: B"))
        .hasSize(52)
        .endsWith("B3");
  }

  @Test
  void aFaultIsReportedByTheParserThatSuitsItsDocument() {
    assertThatThrownBy(() -> read("{'kind': 'A'}\n---\n{'kind': 'B'"))
        .hasMessageStartingWith("in, line 3: bad JSON");
    assertThatThrownBy(() -> read("{'kind': 'A'}\n---\nkind: B\n- c"))
        .hasMessageStartingWith("in, line 4: bad YAML");
  }

  @Test
  void gzipIsUnpackedAndOneThatIsCutShortIsAnError() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write("kind: A\n---\nkind: B".getBytes(UTF_8));
    }
    assertThat(read(bytes.toByteArray())).containsExactly("A1", "B3");
    assertThatThrownBy(() -> read(Arrays.copyOf(bytes.toByteArray(), bytes.size() - 4)))
        .hasMessage("in: this is compressed with gzip, and is damaged or cut short");
  }
}

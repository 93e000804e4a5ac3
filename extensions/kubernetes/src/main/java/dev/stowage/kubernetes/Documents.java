package dev.stowage.kubernetes;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;
import tools.jackson.databind.JsonNode;

/** Splits a stream of YAML or JSON into its objects. A list's items come out one by one. */
final class Documents {
  /** Where an object starts, and the kind that its list gives it if it has none. */
  record Document(String source, long line, JsonNode tree, String listKind) {
    String where() {
      return line == 0 ? source : source + ", line " + line;
    }
  }

  private static final int LOOKAHEAD = 4096;

  private Documents() {}

  static void read(String source, InputStream in, Consumer<Document> sink) {
    try {
      BufferedReader text = new BufferedReader(new UnicodeReader(in), 1 << 16);
      boolean json = startsAsJson(text);
      Metered metered = new Metered(source, text, !json);
      Tokens tokens = json ? new JsonTokens(source, metered) : new YamlTokens(source, metered);
      new TreeBuilder(
              source,
              tokens,
              document -> {
                metered.sinceLastObject = 0;
                sink.accept(document);
              })
          .readAll();
    } catch (IOException e) {
      throw unreadable(source, e);
    }
  }

  static ManifestException unreadable(String source, Throwable cause) {
    return new ManifestException(
        source,
        cause instanceof CharacterCodingException
            ? "this is not text in UTF-8 or UTF-16"
            : "cannot be read: " + cause.getMessage());
  }

  private static boolean startsAsJson(BufferedReader text) throws IOException {
    char[] start = new char[LOOKAHEAD];
    text.mark(LOOKAHEAD);
    int length = Math.max(0, text.read(start));
    text.reset();
    return Pattern.compile("\\s*(\\[\\s*)?\\{\\s*\"")
        .matcher(CharBuffer.wrap(start, 0, length))
        .lookingAt();
  }

  /** Stops one endless object or scalar before it fills the heap. */
  private static final class Metered extends Reader {
    private final String source;
    private final Reader in;
    private final boolean limitLines;
    private long sinceLastObject;
    private int sinceLineEnd;

    Metered(String source, Reader in, boolean limitLines) {
      this.limitLines = limitLines;
      this.source = source;
      this.in = in;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      if (sinceLastObject > Limits.OBJECT_CHARACTERS) {
        throw new ManifestException(
            source, "an object is over the limit of " + (Limits.OBJECT_CHARACTERS >> 20) + " MB");
      }
      int count = in.read(buffer, offset, length);
      sinceLastObject += Math.max(0, count);
      for (int i = offset; limitLines && i < offset + count; i++) {
        sinceLineEnd = buffer[i] == '\n' || buffer[i] == '\r' ? 0 : sinceLineEnd + 1;
      }
      if (sinceLineEnd > Limits.YAML_LINE_CHARACTERS) {
        throw new ManifestException(
            source, "a line is over the limit of " + (Limits.YAML_LINE_CHARACTERS >> 20) + " MB");
      }
      return count;
    }

    /** The stream is the caller's. */
    @Override
    public void close() {}
  }
}

package dev.stowage.kubernetes;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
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

  /** Separators and comments, and then what JSON starts with. */
  private static final Pattern JSON_START =
      Pattern.compile("((?:\\s++|---|#.*+)*+)(?:\\[\\s*+)?\\{\\s*+\"");

  private final String source;
  private final DocumentText text;
  private final Consumer<Document> sink;

  /** How many objects of the current document have come out, and how many must not again. */
  private long emitted;

  private long toSkip;

  private Documents(String source, DocumentText text, Consumer<Document> sink) {
    this.source = source;
    this.text = text;
    this.sink = sink;
  }

  static void read(String source, InputStream in, Consumer<Document> sink) {
    try {
      new Documents(source, new DocumentText(new UnicodeReader(unpacked(in))), sink).readAll();
    } catch (Tokens.SyntaxException e) {
      throw new ManifestException(source + ", line " + e.line, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      throw unreadable(source, e);
    }
  }

  private static InputStream unpacked(InputStream in) throws IOException {
    PushbackInputStream bytes = new PushbackInputStream(in, 2);
    byte[] start = bytes.readNBytes(2);
    bytes.unread(start);
    return Arrays.equals(start, new byte[] {0x1F, (byte) 0x8B})
        ? new GZIPInputStream(bytes, 1 << 16)
        : bytes;
  }

  /**
   * YAML's parser reads most JSON too, but slowly, and not with tabs or very long lines. So it
   * takes over only from the first document that is not JSON.
   */
  private void readAll() throws IOException {
    for (String start = text.next(LOOKAHEAD); !start.isEmpty(); start = text.next(LOOKAHEAD)) {
      Matcher json = JSON_START.matcher(start);
      emitted = 0;
      if (!json.lookingAt()) {
        text.restartToTheEnd();
        parse(false);
        return;
      }
      try {
        text.pass(json.end(1));
        parse(true);
      } catch (Tokens.SyntaxException notJson) {
        readAgainAsYaml(notJson);
        return;
      }
    }
  }

  private void readAgainAsYaml(Tokens.SyntaxException notJson) {
    if (!text.restartToTheEnd()) {
      throw notJson;
    }
    long asJson = emitted;
    toSkip = emitted;
    try {
      parse(false);
    } catch (Tokens.SyntaxException notYaml) {
      throw emitted > asJson ? notYaml : notJson;
    }
  }

  private void parse(boolean json) {
    Metered metered = new Metered(source, text, !json);
    Tokens tokens =
        json
            ? new JsonTokens(source, metered, text.linesRead())
            : new YamlTokens(source, metered, text.linesRead());
    new TreeBuilder(
            source,
            tokens,
            document -> {
              metered.sinceLastObject = 0;
              if (toSkip-- <= 0) {
                emitted++;
                sink.accept(document);
              }
            })
        .readAll();
  }

  static ManifestException unreadable(String source, Throwable cause) {
    return new ManifestException(
        source,
        cause instanceof CharacterCodingException
            ? "this is not text in UTF-8 or UTF-16"
            : cause instanceof ZipException || cause instanceof EOFException
                ? "this is compressed with gzip, and is damaged or cut short"
                : "cannot be read: " + cause.getMessage());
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

package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNull;

import java.io.Reader;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/** Tokens from SnakeYAML's event parser. Its composer would hold a whole dump in memory. */
final class YamlTokens implements Tokens {
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private final String source;
  private final long linesBefore;
  private final Parser parser;

  YamlTokens(String source, Reader text, long linesBefore) {
    LoaderOptions options = new LoaderOptions();
    // A dump is one document. The limit that matters here is on each object.
    options.setCodePointLimit(Integer.MAX_VALUE);
    this.source = source;
    this.linesBefore = linesBefore;
    this.parser = new ParserImpl(new StreamReader(text), options);
  }

  @Override
  public Token next() {
    while (true) {
      Event event = nextEvent();
      Kind kind =
          switch (event.getEventId()) {
            case MappingStart -> Kind.MAP;
            case SequenceStart -> Kind.LIST;
            case MappingEnd, SequenceEnd -> Kind.END;
            case Scalar -> kindOf((ScalarEvent) event);
            case Alias -> Kind.ALIAS;
            case StreamEnd -> Kind.END_OF_INPUT;
            default -> null;
          };
      if (kind != null) {
        String anchor = event instanceof NodeEvent node ? node.getAnchor() : null;
        long line = lineOf(event.getStartMark());
        return kind == Kind.ALIAS
            ? new Token(kind, requireNonNull(anchor), null, line)
            : new Token(
                kind, event instanceof ScalarEvent scalar ? scalar.getValue() : "", anchor, line);
      }
    }
  }

  private long lineOf(Mark mark) {
    return linesBefore + mark.getLine() + 1;
  }

  private static Kind kindOf(ScalarEvent scalar) {
    if (!scalar.isPlain()) {
      return Kind.TEXT;
    }
    return NULLS.contains(scalar.getValue())
        ? Kind.NULL
        : scalar.getValue().equals("<<") ? Kind.MERGE : Kind.TEXT;
  }

  private Event nextEvent() {
    try {
      return parser.getEvent();
    } catch (MarkedYAMLException e) {
      String context =
          e.getContext() == null || e.getContextMark() == null
              ? ""
              : " (" + e.getContext() + " from line " + lineOf(e.getContextMark()) + ")";
      throw new SyntaxException(
          lineOf(e.getProblemMark()), "bad YAML: " + e.getProblem() + context);
    } catch (YAMLException e) {
      throw e.getCause() != null
          ? Documents.unreadable(source, e.getCause())
          : new ManifestException(source, "bad YAML: " + e.getMessage());
    }
  }
}

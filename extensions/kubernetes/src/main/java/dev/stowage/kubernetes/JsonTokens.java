package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNullElse;

import java.io.Reader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Tokens from Jackson's parser. */
final class JsonTokens implements Tokens {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_YAML_COMMENTS).build();

  private final String source;
  private final long linesBefore;
  private final JsonParser parser;

  JsonTokens(String source, Reader text, long linesBefore) {
    this.linesBefore = linesBefore;
    this.source = source;
    this.parser = JSON.createParser(ObjectReadContext.empty(), text);
  }

  @Override
  public Token next() {
    try {
      JsonToken token = parser.nextToken();
      Kind kind = token == null ? Kind.END_OF_INPUT : kindOf(token);
      return new Token(
          kind,
          kind == Kind.TEXT ? parser.getString() : "",
          null,
          linesBefore + parser.currentLocation().getLineNr());
    } catch (JacksonIOException e) {
      throw Documents.unreadable(source, requireNonNullElse(e.getCause(), e));
    } catch (JacksonException e) {
      throw new SyntaxException(
          linesBefore + parser.currentLocation().getLineNr(),
          "bad JSON: "
              + e.getOriginalMessage()
                  .replaceFirst(" ?\\((start marker|for \\w+ starting) at .*", ""));
    }
  }

  private static Kind kindOf(JsonToken token) {
    return switch (token) {
      case START_OBJECT -> Kind.MAP;
      case START_ARRAY -> Kind.LIST;
      case END_OBJECT, END_ARRAY -> Kind.END;
      case VALUE_NULL -> Kind.NULL;
      default -> Kind.TEXT;
    };
  }
}

package dev.stowage.cli.output;

import java.io.IOException;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes JSON from records, maps and iterators. It is ASCII, so that a terminal shows it as it is.
 */
public final class Json {
  private Json() {}

  public static void write(Streams streams, Object value) throws IOException {
    JsonMapper.builder()
        .enable(SerializationFeature.INDENT_OUTPUT)
        .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
        .disable(SerializationFeature.WRAP_EXCEPTIONS)
        .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.AUTO_CLOSE_CONTENT)
        .build()
        .writeValue(streams.out(), value);
    streams.out().append('\n');
  }
}

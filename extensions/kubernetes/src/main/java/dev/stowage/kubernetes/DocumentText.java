package dev.stowage.kubernetes;

import java.io.IOException;
import java.io.Reader;

/**
 * A stream's text, one document at a time. A document can be looked at before it is read, and read
 * again if it is not long, so that each gets the parser that suits it.
 */
final class DocumentText extends Reader {
  private static final String SEPARATOR = "\n---";
  private static final int MOST_KEPT = 4 << 20;

  private final Reader in;
  private final char[] chunk = new char[1 << 13];
  private final StringBuilder held = new StringBuilder();
  private int position;

  /** Where the document starts in what is held; negative once that has been let go. */
  private int start;

  private long linesBefore;
  private long linesRead;
  private boolean toTheEnd;

  DocumentText(Reader in) {
    this.in = in;
  }

  /** Starts a document where the last one ended, and returns its first characters. */
  String next(int characters) throws IOException {
    if (position > chunk.length) {
      letGo();
    }
    start = position;
    linesBefore = linesRead;
    return held.substring(position, position + Math.min(characters, fill(characters)));
  }

  /** Makes the document run to the end of the stream, from its start. False if that is too late. */
  boolean restartToTheEnd() {
    if (start < 0) {
      return false;
    }
    position = start;
    linesRead = linesBefore;
    toTheEnd = true;
    return true;
  }

  /** How many lines lie above what is read next. */
  long linesRead() {
    return linesRead;
  }

  /** Ends before a line that starts with three dashes. */
  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    int count = Math.min(length, fill(length + SEPARATOR.length()));
    held.getChars(position, position + count, buffer, offset);
    for (int i = 0; i < count; i++) {
      if (buffer[offset + i] == '\n') {
        if (!toTheEnd && isSeparator(position + i)) {
          count = i;
          break;
        }
        linesRead++;
      }
    }
    position += count;
    if (start < 0 || toTheEnd || position - start > MOST_KEPT) {
      start = -1;
      letGo();
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  /** Passes over characters that {@link #next} returned. */
  void pass(int characters) {
    linesRead +=
        held.substring(position, position + characters).chars().filter(c -> c == '\n').count();
    position += characters;
  }

  private boolean isSeparator(int at) {
    int end = at + SEPARATOR.length();
    return end <= held.length()
        && held.charAt(at + 1) == '-'
        && held.substring(at, end).equals(SEPARATOR);
  }

  private void letGo() {
    held.delete(0, position);
    position = 0;
  }

  private int fill(int wanted) throws IOException {
    for (int count = 0; count >= 0 && held.length() - position < wanted; ) {
      count = in.read(chunk);
      held.append(chunk, 0, Math.max(0, count));
    }
    return held.length() - position;
  }

  /** The stream is the caller's. */
  @Override
  public void close() {}
}

package dev.stowage.formats.internal.table;

import com.google.common.base.CharMatcher;
import dev.stowage.formats.InputException;
import dev.stowage.formats.internal.text.AlignedText;
import dev.stowage.formats.internal.text.Line;
import dev.stowage.formats.internal.units.Quantity;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the header of a table, and so what sets its cells apart. */
final class HeaderSearch {
  private static final int SEARCHED_RECORDS = 50;

  /** A header, and the records of the file, which may include the header and those above it. */
  record Found(Header header, List<Line> lines) {}

  private record Candidate(char delimiter, HeaderMatch match) {}

  private final Path file;
  private final String text;
  private final Layout layout;
  private final Map<String, String> mapping;

  HeaderSearch(Path file, String text, Layout layout, Map<String, String> mapping) {
    this.file = file;
    this.text = text;
    this.layout = layout;
    this.mapping = mapping;
  }

  /** Takes the first record that has every required column; by Stowage's own names if any does. */
  Found find() {
    List<Candidate> candidates = new ArrayList<>();
    for (char delimiter : ",;\t| ".toCharArray()) {
      for (Line line :
          delimiter == ' '
              ? AlignedText.headers(text, SEARCHED_RECORDS)
              : Line.split(text, delimiter, SEARCHED_RECORDS, badLine -> {})) {
        Candidate candidate = new Candidate(delimiter, match(line));
        if (delimiter != ' ' && candidate.match.isOwn()) {
          return read(candidate);
        }
        if (delimiter != ' ' || hasNoDelimiter(line)) {
          candidates.add(candidate);
        }
      }
    }
    return candidates.stream()
        .filter(each -> each.match.isComplete())
        .findFirst()
        .map(this::read)
        .or(this::implied)
        .orElseThrow(() -> noHeader(candidates));
  }

  /** Or else the words of a title, or of the headers in a CSV file, could pass for columns. */
  private static boolean hasNoDelimiter(Line line) {
    return line.cells().stream().noneMatch(cell -> CharMatcher.anyOf(",;|").matchesAnyOf(cell));
  }

  private HeaderMatch match(Line line) {
    return new HeaderMatch(file, line, layout, mapping);
  }

  private Found read(Candidate candidate) {
    if (candidate.delimiter != ' ') {
      return new Found(
          Header.of(candidate.match, candidate.delimiter), records(candidate.delimiter));
    }
    long number = candidate.match.line().number();
    List<Line> lines =
        AlignedText.table(
            text,
            number,
            cells -> {
              HeaderMatch match = match(new Line(number, cells));
              return match.isComplete() ? match.known() : -1;
            });
    return new Found(Header.of(match(lines.get(0)), ' '), lines);
  }

  private List<Line> records(char delimiter) {
    return Line.split(
        text,
        delimiter,
        Integer.MAX_VALUE,
        badLine -> {
          throw new InputException(
              file, badLine, "a quoted cell is not closed, or has text after its closing quote");
        });
  }

  /** With no header, the first row must be an id and then numbers. */
  private Optional<Found> implied() {
    if (layout.kind() != Layout.Kind.MACHINES || !mapping.isEmpty()) {
      return Optional.empty();
    }
    // The comma goes last, as it may also be a decimal mark.
    for (char delimiter : ";\t|,".toCharArray()) {
      for (Line first : Line.split(text, delimiter, 1, badLine -> {})) {
        if (first.cells().size() == layout.required().size()
            && amountsIn(first.cells().subList(1, first.cells().size())) > 0) {
          HeaderMatch usual =
              match(new Line(0, layout.required().stream().map(Column::name).toList()));
          return Optional.of(new Found(Header.of(usual, delimiter), records(delimiter)));
        }
      }
    }
    return Optional.empty();
  }

  static long amountsIn(List<String> cells) {
    return cells.stream().filter(cell -> Quantity.of(cell).isPresent()).count();
  }

  /** Speaks of the record that is most like a header. */
  private InputException noHeader(List<Candidate> candidates) {
    Optional<HeaderMatch> nearest =
        candidates.stream()
            .filter(each -> each.match.line().cells().size() > 1 || each.match.known() > 0)
            .filter(each -> amountsIn(each.match.line().cells()) == 0)
            .min(
                Comparator.comparingInt((Candidate each) -> each.match.missing().size())
                    .thenComparing(each -> each.delimiter == ' ')
                    .thenComparing(
                        each -> each.delimiter == ' ' ? 0 : -each.match.line().cells().size()))
            .map(Candidate::match);
    return nearest
        .map(HeaderMatch::incomplete)
        .orElseGet(
            () ->
                new InputException(
                    file,
                    (text.isBlank() ? "the file is empty" : "found no header")
                        + "; a file of "
                        + layout.kind().rows
                        + " needs the columns "
                        + layout.required().stream()
                            .map(Column::name)
                            .collect(Collectors.joining(", "))));
  }
}

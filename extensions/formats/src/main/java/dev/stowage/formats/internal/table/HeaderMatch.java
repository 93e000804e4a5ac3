package dev.stowage.formats.internal.table;

import static java.util.Objects.requireNonNull;

import dev.stowage.formats.InputException;
import dev.stowage.formats.internal.text.Line;
import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Unit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns that one line's cells could be, and the choice between those that compete. */
final class HeaderMatch {
  private record Candidate(int position, Column.Fit fit) {}

  private final Path file;
  private final Line line;
  private final Layout layout;
  private final List<Title> titles;
  private final Map<Column, List<Candidate>> candidates = new LinkedHashMap<>();
  private final Map<Column, Candidate> mapped = new LinkedHashMap<>();
  private final List<String> absentHeaders = new ArrayList<>();

  HeaderMatch(Path file, Line line, Layout layout, Map<String, String> mapping) {
    this.file = file;
    this.line = line;
    this.layout = layout;
    this.titles = line.cells().stream().limit(Header.MOST_COLUMNS).map(Title::of).toList();
    Set<Column> settled = new HashSet<>();
    mapping.forEach((name, header) -> map(name, header, settled));
    for (int position = 0; position < titles.size(); position++) {
      int at = position;
      if (mapped.values().stream().noneMatch(each -> each.position == at)) {
        for (Column column : layout.columnsFor(titles.get(at)).toList()) {
          column
              .fit(titles.get(at))
              .filter(fit -> !settled.contains(column))
              .ifPresent(
                  fit ->
                      candidates
                          .computeIfAbsent(column, unused -> new ArrayList<>())
                          .add(new Candidate(at, fit)));
        }
      }
    }
  }

  private void map(String name, String header, Set<Column> settled) {
    Title ours = Title.of(name);
    Column column =
        layout
            .columnsFor(ours)
            .filter(each -> each.fit(ours).filter(fit -> fit.unknownUnit().isEmpty()).isPresent())
            .findFirst()
            .orElseThrow(() -> unknownColumn(name));
    if (!settled.add(column)) {
      throw new InputException(file, "the column " + column.name() + " is mapped twice");
    }
    if (!header.isEmpty()) {
      Title theirs = Title.of(header);
      positionOf(title -> title.text().equals(header))
          .or(
              () ->
                  positionOf(
                      title ->
                          title.bare().equals(theirs.bare()) && title.sign().equals(theirs.sign())))
          .ifPresentOrElse(
              at -> mapped.put(column, new Candidate(at, fit(column, ours, titles.get(at)))),
              () -> absentHeaders.add("'" + header + "'"));
    }
  }

  /** The unit is that of whichever side gives one. */
  private Column.Fit fit(Column column, Title ours, Title theirs) {
    Optional<Unit> given = column.unitStatedIn(ours);
    Optional<Unit> stated = column.unitStatedIn(theirs);
    boolean differ =
        given.isPresent()
            && stated.isPresent()
            && given.get().size().compareTo(stated.get().size()) != 0;
    if (differ) {
      throw error(
          "'%s' is mapped to %s, but has another unit; to keep its own, give %s"
              .formatted(
                  theirs.text(),
                  ours.text(),
                  layout.advice(column.nameWithoutUnit(), theirs.text())));
    }
    if (column.dimension() != null && !column.isOfAFamily() && theirs.sign().equals("%")) {
      throw error(
          "the column '%s' has the unknown unit '%%'; it should hold %s"
              .formatted(theirs.text(), column.dimension().example()));
    }
    Column.Fit fit = column.fit(ours).orElseThrow();
    return given.isEmpty() && stated.isPresent()
        ? new Column.Fit(fit.own(), fit.rank(), stated.get(), "")
        : fit;
  }

  private Optional<Integer> positionOf(Predicate<Title> test) {
    return IntStream.range(0, titles.size())
        .filter(at -> test.test(titles.get(at)))
        .boxed()
        .findFirst();
  }

  private InputException unknownColumn(String name) {
    return new InputException(
        file,
        "'%s' is mapped, but is no column of %s, or has an unknown unit; the columns are %s"
            .formatted(
                name,
                layout.kind().rows,
                Stream.concat(layout.required().stream(), layout.optional().stream())
                    .map(Column::name)
                    .collect(Collectors.joining(", "))));
  }

  Line line() {
    return line;
  }

  List<Column> missing() {
    return layout.required().stream()
        .filter(column -> !candidates.containsKey(column) && !mapped.containsKey(column))
        .toList();
  }

  boolean isComplete() {
    return missing().isEmpty() && absentHeaders.isEmpty();
  }

  /** How many columns it has that are known. */
  int known() {
    return candidates.size() + mapped.size();
  }

  /**
   * Whether every required column has a name of Stowage's own. Other names then count for nothing,
   * so that a new one never changes how such a file is read.
   */
  boolean isOwn() {
    return absentHeaders.isEmpty()
        && layout.required().stream()
            .allMatch(
                column ->
                    candidates.getOrDefault(column, List.of()).stream()
                        .anyMatch(each -> each.fit.own()));
  }

  InputException incomplete() {
    String found = "; it has " + Header.listed(line.cells(), 40);
    if (!absentHeaders.isEmpty()) {
      return error("the header has no " + String.join(" or ", absentHeaders) + " to map" + found);
    }
    return error(
        "the header has no column "
            + missing().stream().map(Column::name).collect(Collectors.joining(" or "))
            + found
            + ". Say which to use, with "
            + missing().stream()
                .map(column -> layout.advice(column.nameWithoutUnit(), "HEADER"))
                .collect(Collectors.joining(" ")));
  }

  /** Where each column is. */
  Map<Column, Header.Place> places() {
    Map<Column, Candidate> chosen = new LinkedHashMap<>(mapped);
    candidates.forEach(
        (column, all) -> choose(column, all).ifPresent(one -> chosen.put(column, one)));
    Map<Column, Header.Place> places = new LinkedHashMap<>();
    chosen.forEach(
        (column, one) -> places.put(column, new Header.Place(one.position, one.fit.unit())));
    return places;
  }

  /** How to read the columns that were passed over only as they lack a name of Stowage's own. */
  List<String> advice(Map<Column, Header.Place> places) {
    return candidates.entrySet().stream()
        .filter(each -> !places.containsKey(each.getKey()))
        .filter(each -> each.getValue().size() == 1 && each.getValue().get(0).fit.unit() != null)
        .map(each -> layout.advice(text(each.getValue().get(0)), text(each.getValue().get(0))))
        .toList();
  }

  private Optional<Candidate> choose(Column column, List<Candidate> all) {
    boolean required = layout.required().contains(column);
    if (column.name().endsWith(":")) {
      throw error("the column '%s' needs a name after its colon".formatted(text(all.get(0))));
    }
    List<Candidate> counted = all.stream().filter(each -> each.fit.own() || !isOwn()).toList();
    List<Candidate> usable =
        counted.stream().filter(each -> each.fit.unknownUnit().isEmpty()).toList();
    if (usable.isEmpty()) {
      for (Candidate each : counted) {
        if (required || each.fit.own()) {
          throw unknownUnit(column, each, required);
        }
      }
      return Optional.empty();
    }
    List<Candidate> best = best(column, usable);
    if (column.dimension() == Dimension.PRICE && !best.get(0).fit.own()) {
      return price(column, best, required);
    }
    if (best.size() > 1 && (required || best.get(0).fit.own())) {
      throw error(
          "the columns '%s' and '%s' give the same thing; keep one, or choose with %s"
              .formatted(
                  text(best.get(0)),
                  text(best.get(1)),
                  layout.advice(column.nameWithoutUnit(), "HEADER")));
    }
    return best.size() == 1 ? Optional.of(best.get(0)) : Optional.empty();
  }

  /** In another program's table, the best name of a text; otherwise, a name of Stowage's own. */
  private List<Candidate> best(Column column, List<Candidate> usable) {
    // Beside "cores", an inventory's "CPUs" may be sockets.
    if (column.dimension() == Dimension.CPU
        && usable.stream().noneMatch(each -> titles.get(each.position).bare().startsWith("vcpu"))) {
      return usable;
    }
    ToIntFunction<Candidate> rank =
        column.dimension() == null && !isOwn()
            ? each -> each.fit.rank()
            : each -> each.fit.own() ? 0 : 1;
    int least = usable.stream().mapToInt(rank).min().orElseThrow();
    return usable.stream().filter(each -> rank.applyAsInt(each) == least).toList();
  }

  private Optional<Candidate> price(Column column, List<Candidate> all, boolean required) {
    List<PriceTitle> prices =
        all.stream().map(each -> PriceTitle.of(titles.get(each.position)).orElseThrow()).toList();
    Optional<Integer> choice = PriceTitle.choose(prices);
    if (!required) {
      // The "cost" of a machine in an inventory may be what it was bought for.
      return choice.filter(index -> prices.get(index).period().isPresent()).map(all::get);
    }
    if (choice.isEmpty()) {
      throw error(
          "which column is the price of a machine? It could be %s. Choose with %s"
              .formatted(
                  Header.listed(all.stream().map(each -> "'" + text(each) + "'").toList(), 12),
                  layout.advice(column.nameWithoutUnit(), "HEADER")));
    }
    return choice.map(all::get);
  }

  private InputException unknownUnit(Column column, Candidate candidate, boolean required) {
    return error(
        "the column '%s' has the unknown unit '%s'; it should hold %s. To use %s, give %s"
            .formatted(
                text(candidate),
                candidate.fit.unknownUnit(),
                requireNonNull(column.dimension()).example(),
                required ? "another column" : "the file without it",
                layout.advice(column.nameWithoutUnit(), required ? "HEADER" : "")));
  }

  private String text(Candidate candidate) {
    return line.cell(candidate.position);
  }

  private InputException error(String cause) {
    return new InputException(file, line.number(), cause);
  }
}

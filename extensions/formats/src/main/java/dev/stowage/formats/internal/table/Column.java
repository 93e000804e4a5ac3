package dev.stowage.formats.internal.table;

import dev.stowage.formats.internal.text.Line;
import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Quantity;
import dev.stowage.formats.internal.units.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column that a reader knows. Its <em>own names</em> are Stowage's, and each implies a unit. Its
 * <em>other names</em> are those of other programs' tables, and a unit may follow them.
 */
public final class Column {
  /**
   * How a title fits a column.
   *
   * @param own whether by one of its own names
   * @param rank its place among the other names, of which the first is the best
   * @param unit null for text, or where only the cells can tell
   * @param unknownUnit empty unless the title has one
   */
  record Fit(boolean own, int rank, @Nullable Unit unit, String unknownUnit) {}

  /** The columns that are called {@code prefix:NAME}, for any name. */
  public record Family(String prefix, Unit unit) {
    /**
     * A name keeps its case, as policies look it up, unless the prefix shows that the header was
     * recased.
     */
    Optional<Column> memberCalled(String header) {
      String[] sides = header.split(":", 2);
      if (sides.length < 2 || !Title.bare(sides[0]).equals(prefix)) {
        return Optional.empty();
      }
      String name =
          Line.trim(sides[0].contains(prefix) ? sides[1] : sides[1].toLowerCase(Locale.ROOT));
      return Optional.of(amount(Dimension.NUMBER, unit, prefix + ":" + name));
    }

    Optional<String> nameOf(Column column) {
      return column.name.startsWith(prefix + ":")
          ? Optional.of(column.name.substring(prefix.length() + 1))
          : Optional.empty();
    }
  }

  private final String name;
  private final @Nullable Dimension dimension;
  private final Map<String, Unit> ownNames;
  private final List<String> otherNames;
  private final boolean measured;

  private Column(
      String name,
      @Nullable Dimension dimension,
      Map<String, Unit> ownNames,
      List<String> otherNames,
      boolean measured) {
    this.name = name;
    this.dimension = dimension;
    this.ownNames = ownNames;
    this.otherNames = otherNames;
    this.measured = measured;
  }

  public static Column text(String... names) {
    return new Column(names[0], null, Map.of(), List.of(), false).alsoIn(Unit.ONE, names);
  }

  /** A column of text that only other programs' tables have. */
  public static Column foreign(String name) {
    return new Column(name, null, Map.of(), List.of(name), false);
  }

  public static Column foreignCount(String name) {
    return new Column(name, Dimension.NUMBER, Map.of(), List.of(name), false);
  }

  public static Column amount(Dimension dimension, Unit unit, String... names) {
    return new Column(names[0], dimension, Map.of(), List.of(), false).alsoIn(unit, names);
  }

  public static Column whole(String... names) {
    return amount(Dimension.NUMBER, Unit.WHOLE, names);
  }

  public static Column seconds(String... names) {
    return amount(Dimension.TIME, Unit.ONE, names);
  }

  /** With more names of its own, which imply this unit. */
  public Column alsoIn(Unit unit, String... names) {
    Map<String, Unit> more = new HashMap<>(ownNames);
    Stream.of(names).forEach(each -> more.put(Title.bare(each), unit));
    return new Column(name, dimension, more, otherNames, measured);
  }

  /** With these other names, which are set apart by spaces. */
  public Column or(String names) {
    List<String> bare = Stream.of(names.split(" ", -1)).map(Title::bare).toList();
    return new Column(name, dimension, ownNames, bare, measured);
  }

  /** For measurements, which are seldom whole in any unit, and are rounded. */
  public Column asMeasured() {
    return new Column(name, dimension, ownNames, otherNames, true);
  }

  public String name() {
    return name;
  }

  /** A name under which a mapping leaves the unit to the header or the cells. */
  String nameWithoutUnit() {
    return name.replaceFirst("_(mb|s|per_hour)$", "");
  }

  boolean isOfAFamily() {
    return name.contains(":");
  }

  /** The unit that any title spells out, whether or not it is a name of this column. */
  Optional<Unit> unitStatedIn(Title title) {
    if (dimension == null) {
      return Optional.empty();
    }
    if (dimension == Dimension.PRICE) {
      return PriceTitle.words(title).period();
    }
    Optional<Unit> ofName =
        dimension == Dimension.MEMORY ? fit(title).map(Fit::unit) : Optional.empty();
    return ofName.or(() -> title.lastOfSeveralWords().flatMap(dimension::unit));
  }

  /** Null for text. */
  @Nullable Dimension dimension() {
    return dimension;
  }

  boolean isMeasured() {
    return measured;
  }

  Optional<Fit> fit(Title title) {
    Unit own = ownNames.get(title.bare());
    if (dimension == null) {
      int rank = otherNames.indexOf(title.bare());
      return own == null && rank < 0
          ? Optional.empty()
          : Optional.of(new Fit(own != null, rank < 0 ? otherNames.size() : rank, null, ""));
    }
    boolean price = dimension == Dimension.PRICE;
    String sign =
        price && !title.sign().isEmpty() && Quantity.isCurrency(title.sign()) ? "" : title.sign();
    if (own != null) {
      // The name of a family's member is the user's own, and may have any sign.
      return Optional.of(new Fit(true, 0, own, isOfAFamily() ? "" : sign));
    }
    return price
        ? PriceTitle.of(title).map(each -> new Fit(false, 0, each.period().orElse(null), sign))
        : fitByOtherName(title, dimension);
  }

  private Optional<Fit> fitByOtherName(Title title, Dimension dimension) {
    for (String other : otherNames) {
      if (title.bare().startsWith(other)) {
        String rest = title.bare().substring(other.length());
        Optional<Unit> unit =
            rest.isEmpty()
                ? dimension.impliedUnit()
                : dimension.unit(rest.startsWith("in") ? rest.substring(2) : rest);
        if (rest.isEmpty() || unit.isPresent()) {
          return Optional.of(new Fit(false, 0, unit.orElse(null), title.sign()));
        }
        Optional<String> unknown = title.bracketsAfter(other);
        if (unknown.isPresent()) {
          return Optional.of(new Fit(false, 0, null, unknown.get()));
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Column column && name.equals(column.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}

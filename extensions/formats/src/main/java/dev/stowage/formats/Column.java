package dev.stowage.formats;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** A column that a reader knows, under its own name and others. */
record Column(Kind kind, List<String> names) {
  enum Kind {
    TEXT,
    WHOLE,
    DECIMAL
  }

  /** The columns that are called {@code prefix:NAME}, for any name. */
  record Family(String prefix, Kind kind) {
    /**
     * A name keeps its case, as policies look it up, unless the prefix shows that the header was
     * recased.
     */
    Optional<Column> memberCalled(String header) {
      String[] sides = header.split(":", 2);
      if (sides.length < 2 || !bare(sides[0]).equals(prefix)) {
        return Optional.empty();
      }
      String name =
          Line.trim(sides[0].contains(prefix) ? sides[1] : sides[1].toLowerCase(Locale.ROOT));
      return Optional.of(new Column(kind, List.of(prefix + ":" + name)));
    }

    Optional<String> nameOf(Column column) {
      return column.name().startsWith(prefix + ":")
          ? Optional.of(column.name().substring(prefix.length() + 1))
          : Optional.empty();
    }
  }

  private static final Pattern DECORATION = Pattern.compile("[^\\p{L}\\p{N}]");

  static Column text(String... names) {
    return new Column(Kind.TEXT, List.of(names));
  }

  static Column whole(String... names) {
    return new Column(Kind.WHOLE, List.of(names));
  }

  static Column decimal(String... names) {
    return new Column(Kind.DECIMAL, List.of(names));
  }

  String name() {
    return names.get(0);
  }

  /** Case, spacing and punctuation do not matter: "Memory (MB)" is {@code memory_mb}. */
  boolean isCalled(String header) {
    String bare = bare(header);
    return names.stream().anyMatch(name -> bare(name).equals(bare));
  }

  private static String bare(String name) {
    return DECORATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }
}

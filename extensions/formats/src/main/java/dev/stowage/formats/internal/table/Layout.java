package dev.stowage.formats.internal.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The columns of one kind of file.
 *
 * @param required the first identifies the row, and the last is an amount
 * @param keys how many of the first required columns it takes to identify a row
 */
public record Layout(
    Kind kind,
    List<Column> required,
    int keys,
    List<Column> optional,
    List<Column.Family> families) {

  /** Sets apart rows of one name, as in a list of the pods of all namespaces. */
  public static final Column NAMESPACE = Column.foreign("namespace");

  public enum Kind {
    MACHINES("machines"),
    MACHINE_TYPES("machine types"),
    CONTAINERS("containers"),
    WORKLOAD("containers"),
    PRICES("prices"),
    USAGE("measurements"),
    RESERVATIONS("windows");

    /** What a row is, in the plural. */
    final String rows;

    Kind(String rows) {
      this.rows = rows;
    }
  }

  Column key() {
    return required.get(0);
  }

  public Column amount() {
    return required.get(required.size() - 1);
  }

  /** The columns that a title could be. */
  Stream<Column> columnsFor(Title title) {
    return Stream.of(
            required.stream(),
            optional.stream(),
            families.stream().flatMap(family -> family.memberCalled(title.text()).stream()))
        .flatMap(columns -> columns);
  }

  /** The flag that maps a column, for an error to show. */
  String advice(String column, String header) {
    String flag = kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    String value = flag + "." + column + "=" + header;
    return "--column " + (value.matches("[\\w.=:-]+") ? value : "'" + value + "'");
  }

  /** These columns and more. The new required ones follow the key, so that an amount stays last. */
  public Layout with(Kind kind, List<Column> alsoRequired, List<Column> alsoOptional) {
    List<Column> all = new ArrayList<>(required);
    all.addAll(1, alsoRequired);
    return new Layout(
        kind,
        all,
        keys,
        Stream.concat(optional.stream(), alsoOptional.stream()).toList(),
        families);
  }
}

package dev.stowage.formats;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns of one kind of file.
 *
 * @param flag the name of the command's flag that takes such a file
 * @param required the first identifies the row, and the last is an amount
 * @param keys how many of the first required columns it takes to identify a row
 */
record Layout(
    String flag,
    List<Column> required,
    int keys,
    List<Column> optional,
    List<Column.Family> families) {

  Column key() {
    return required.get(0);
  }

  /** What a row is, in the plural. */
  String rows() {
    return switch (flag) {
      case "workload" -> "containers";
      case "usage" -> "measurements";
      case "reservations" -> "windows";
      default -> flag.replace('-', ' ');
    };
  }

  /** Whether the required columns may come in order, with no header. */
  boolean headerOptional() {
    return flag.equals("machines");
  }

  /** Whether other programs list a row again for each partition or zone that it is in. */
  boolean mayRepeat() {
    return flag.startsWith("machine");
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
    String value = flag + "." + column + "=" + header;
    return "--column " + (value.matches("[\\w.=:-]+") ? value : "'" + value + "'");
  }

  /** These columns and more. The new required ones follow the key, so that an amount stays last. */
  Layout with(String flag, List<Column> alsoRequired, List<Column> alsoOptional) {
    List<Column> all = new ArrayList<>(required);
    all.addAll(1, alsoRequired);
    return new Layout(
        flag,
        all,
        keys,
        Stream.concat(optional.stream(), alsoOptional.stream()).toList(),
        families);
  }
}

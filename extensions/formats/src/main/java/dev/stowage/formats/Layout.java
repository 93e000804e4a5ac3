package dev.stowage.formats;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The columns of one kind of file.
 *
 * @param rows what a row is, in the plural
 * @param required each a choice of columns, of which a file has one; the first identifies the row
 * @param keys how many of the first required columns it takes to do so
 * @param headerOptional whether the required columns may come in order, with no header
 */
record Layout(
    String rows,
    List<List<Column>> required,
    int keys,
    List<Column> optional,
    List<Column.Family> families,
    boolean headerOptional) {
  Column key() {
    return required.get(0).get(0);
  }

  List<String> identityOf(Row row) {
    return keys == 1
        ? List.of(row.text(key()))
        : usualRequired().subList(0, keys).stream().map(row::text).toList();
  }

  List<Column> usualRequired() {
    return required.stream().map(choice -> choice.get(0)).toList();
  }

  Optional<Column> find(String header) {
    return Stream.concat(required.stream().flatMap(List::stream), optional.stream())
        .filter(column -> column.isCalled(header))
        .findFirst()
        .or(
            () ->
                families.stream()
                    .flatMap(family -> family.memberCalled(header).stream())
                    .findFirst());
  }

  /** The required columns that these headers lack. */
  List<String> missingFrom(List<String> headers) {
    return required.stream()
        .filter(
            choice ->
                choice.stream().noneMatch(column -> headers.stream().anyMatch(column::isCalled)))
        .map(choice -> choice.get(0).name())
        .toList();
  }

  /** These columns and more. The new required ones follow the key, so that an amount stays last. */
  Layout with(String rows, List<Column> alsoRequired, List<Column> alsoOptional) {
    List<List<Column>> all = new ArrayList<>(required);
    all.addAll(1, alsoRequired.stream().map(List::of).toList());
    return new Layout(
        rows,
        all,
        keys,
        Stream.concat(optional.stream(), alsoOptional.stream()).toList(),
        families,
        false);
  }
}

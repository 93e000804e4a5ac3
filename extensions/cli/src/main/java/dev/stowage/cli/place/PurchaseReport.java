package dev.stowage.cli.place;

import static java.util.Comparator.comparing;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.stowage.cli.output.PlacementRow;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.TextTable;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Purchase;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/**
 * The machines to buy.
 *
 * @param placed how many containers go on them
 * @param refused how many still find none
 */
record PurchaseReport(
    List<Item> items, BigDecimal pricePerHour, int placed, int refused, List<Unsuited> unsuited) {
  private static final int SHOWN = 10;

  /** The price is that of all its machines. */
  record Item(String type, int count, BigDecimal pricePerHour, List<String> machines) {}

  record Unsuited(int containers, String example, String type, String code, String message) {}

  static PurchaseReport of(Purchase purchase, List<PlacementRow> rows) {
    int placed =
        (int)
            rows.stream()
                .filter(
                    row -> row.machine() != null && purchase.machines().containsKey(row.machine()))
                .count();
    int refused =
        (int) rows.stream().filter(row -> row.machine() == null && !row.heldBack()).count();
    List<Unsuited> unsuited =
        purchase.unsuited().stream()
            .map(
                each ->
                    new Unsuited(
                        each.containers(),
                        each.example(),
                        each.type(),
                        each.code(),
                        each.message()))
            .toList();
    ListMultimap<MachineType, String> byType =
        MultimapBuilder.treeKeys(comparing(MachineType::name)).arrayListValues().build();
    purchase.machines().forEach((id, type) -> byType.put(type, id));
    List<Item> items = byType.keySet().stream().map(type -> item(type, byType.get(type))).toList();
    BigDecimal price =
        items.stream().map(Item::pricePerHour).reduce(BigDecimal.ZERO, BigDecimal::add);
    return new PurchaseReport(items, Words.plain(price), placed, refused, unsuited);
  }

  /** A price for a month is an endless fraction for an hour. */
  private static String shown(BigDecimal price) {
    return Words.plain(price.setScale(6, RoundingMode.HALF_UP)).toPlainString();
  }

  private static Item item(MachineType type, List<String> machines) {
    BigDecimal price =
        BigDecimal.valueOf(type.pricePerHour()).multiply(BigDecimal.valueOf(machines.size()));
    return new Item(type.name(), machines.size(), Words.plain(price), List.copyOf(machines));
  }

  /**
   * @param certain whether no container has a caveat
   */
  void print(Streams streams, boolean certain) throws IOException {
    streams.print("");
    if (items.isEmpty()) {
      streams.print(
          refused == 0
              ? certain
                  ? "All of it fits, so there is nothing to buy."
                  : "Nothing that was judged needs another machine, but see the caveats."
              : "There is nothing to buy that would help.");
    } else {
      streams.print(
          "To place %s more, buy these for %s an hour:".formatted(placed, shown(pricePerHour)));
      TextTable table = new TextTable();
      items.forEach(item -> table.add(item.count, item.type, shown(item.pricePerHour)));
      table.print(streams, "  ");
    }
    if (refused > 0) {
      boolean anySuits =
          unsuited.stream().anyMatch(each -> each.code.matches("max-reached|not-with-the-rest"));
      streams.print(
          (anySuits ? "Nothing can be bought for " : "No machine type suits ")
              + Words.count(refused, "container")
              + (!unsuited.isEmpty() ? ":" : certain ? ", as the file has no types." : "."));
      TextTable table = new TextTable();
      unsuited.stream()
          .limit(SHOWN)
          .forEach(
              each ->
                  table.add(
                      each.containers(),
                      "such as " + each.example(),
                      "nearest is " + each.type() + ": " + each.message()));
      table.print(streams, "  ");
    }
  }
}

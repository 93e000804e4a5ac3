package dev.stowage.federation;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Note;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The cells of a router, and those where each kind of job could go. */
final class Cells {
  private static final String CELL = Jobs.PREFIX + "cell/";
  private static final int MOST_KINDS = 10_000;

  private final Map<String, CellState> all = new TreeMap<>();
  private final Map<Job.Kind, List<CellState>> fitting = new HashMap<>();
  private boolean changed = true;

  private final Control books;

  Cells(Control books) {
    this.books = books;
    for (Note note : books.notes(CELL)) {
      CellState cell = getOrAdd(note.key().substring(CELL.length()), books.clock().instant());
      cell.draining = Boolean.parseBoolean(note.values().get(0));
      cell.lease = Duration.parse(note.values().get(1));
    }
  }

  void setDraining(CellState cell, boolean draining) {
    cell.draining = draining;
    save(cell);
    changed();
  }

  void setLease(CellState cell, Duration lease) {
    cell.lease = lease;
    save(cell);
  }

  private void save(CellState cell) {
    books.putNote(
        new Note(
            CELL + cell.id,
            List.of(Boolean.toString(cell.draining), cell.lease.toString()),
            List.of()));
  }

  Collection<CellState> all() {
    return all.values();
  }

  CellState get(String id) {
    CellState cell = all.get(id);
    checkArgument(cell != null, "there is no cell %s", id);
    return cell;
  }

  CellState getOrAdd(String id, Instant now) {
    return all.computeIfAbsent(id, unused -> new CellState(id, now));
  }

  @SuppressWarnings("ReferenceEquality") // A cell that was removed may have joined again.
  boolean isKnown(CellState cell) {
    return all.get(cell.id) == cell;
  }

  void remove(CellState cell) {
    all.remove(cell.id);
    books.removeNote(CELL + cell.id);
    changed();
  }

  /** Some cell has other machines, or has begun or ceased to take work. */
  void changed() {
    changed = true;
    fitting.clear();
  }

  boolean hasChanged() {
    return changed;
  }

  boolean takeChanged() {
    boolean taken = changed;
    changed = false;
    return taken;
  }

  Resources capacity() {
    return all.values().stream()
        .map(CellState::capacity)
        .reduce(Resources.NONE, Resources::saturatedPlus);
  }

  /** Those that take work, and where a job could fit. */
  List<CellState> couldTake(Job job) {
    if (fitting.size() > MOST_KINDS) {
      fitting.clear();
    }
    return fitting.computeIfAbsent(
        job.kind(),
        kind ->
            all.values().stream()
                .filter(cell -> cell.takesWork() && cell.fleet.couldFit(job))
                .toList());
  }
}

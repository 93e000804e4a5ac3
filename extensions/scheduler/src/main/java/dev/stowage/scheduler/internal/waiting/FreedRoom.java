package dev.stowage.scheduler.internal.waiting;

import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The machines that have freed room since the last round that ran to its end. Only they can take a
 * shape that has been refused. Each freeing has a number, and later ones have higher numbers.
 */
final class FreedRoom {
  private final Function<String, Optional<Resources>> roomOn;
  private final NavigableMap<Long, String> inOrder = new TreeMap<>();
  private final Map<String, Long> numbers = new HashMap<>();
  private long nextNumber;

  /** Their free amounts when last looked at, less those that another's cover. */
  private final List<Resources> roomiest = new ArrayList<>();

  FreedRoom(Function<String, Optional<Resources>> roomOn) {
    this.roomOn = roomOn;
  }

  long nextNumber() {
    return nextNumber;
  }

  void add(String machineId, Resources free) {
    Long earlier = numbers.put(machineId, nextNumber);
    if (earlier != null) {
      inOrder.remove(earlier);
    }
    inOrder.put(nextNumber++, machineId);
    offer(free);
  }

  private void offer(Resources room) {
    if (!fits(room)) {
      roomiest.removeIf(other -> Dimension.fits(other, room));
      roomiest.add(room);
    }
  }

  /** Whether one of the machines had room for some amounts when it was last looked at. */
  boolean fits(Resources amounts) {
    for (int i = 0; i < roomiest.size(); i++) {
      if (Dimension.fits(amounts, roomiest.get(i))) {
        return true;
      }
    }
    return false;
  }

  /** The machines from a number on, by number. */
  NavigableMap<Long, String> since(long number) {
    return inOrder.tailMap(number, true);
  }

  /** Looks at the machines again, as work has started on them. */
  void recheck() {
    roomiest.clear();
    inOrder.values().forEach(id -> roomOn.apply(id).ifPresent(this::offer));
  }

  void clear() {
    inOrder.values().forEach(numbers::remove);
    inOrder.clear();
    roomiest.clear();
  }
}

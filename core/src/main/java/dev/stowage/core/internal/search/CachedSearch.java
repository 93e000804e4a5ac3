package dev.stowage.core.internal.search;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.ScoreScope;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@link ScoreScope#SHAPE}: remembers every machine's score for recent shapes.
 *
 * <p>A shape gets a table only when it comes a second time, so shapes that never repeat cost one
 * scan and one map entry each.
 */
final class CachedSearch implements Search {
  /** Shapes × machines, at 8 bytes each. */
  private static final int MAX_CELLS = 1 << 22;

  private static final int MAX_SHAPES = 1024;

  /**
   * A full cache takes in one of this many shapes, or building tables would cost more than it
   * saves.
   */
  private static final int PATIENCE = 16;

  private final PlacementPolicy policy;
  private final Fleet fleet;
  private final Scan scan;

  // Both least recently used first.
  private final Map<Request, ShapeTable> tables = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<Request> seenOnce = new LinkedHashSet<>();

  private int turnedAway;

  CachedSearch(PlacementPolicy policy, Ledger ledger) {
    this.policy = policy;
    this.fleet = ledger.fleet();
    this.scan = new Scan(policy, ledger);
  }

  @Override
  public @Nullable MachineState best(Admission admission) {
    if (!admission.isLocal()) {
      return scan.best(admission);
    }
    int room = Math.min(MAX_SHAPES, Math.max(1, MAX_CELLS / Math.max(1, fleet.inOrder().length)));
    Request shape = admission.request().named("(shape)");
    ShapeTable table = tables.get(shape);
    if (table == null) {
      if (!seenOnce.remove(shape) || (tables.size() >= room && ++turnedAway % PATIENCE != 0)) {
        seenOnce.add(shape);
        dropEldest(seenOnce, room);
        return scan.best(admission);
      }
      table = new ShapeTable(policy, admission);
      tables.put(shape, table);
    }
    dropEldest(tables.keySet(), room);
    return table.best(fleet);
  }

  private static void dropEldest(Set<Request> shapes, int room) {
    while (shapes.size() > room) {
      shapes.remove(shapes.iterator().next());
    }
  }

  @Override
  public void forgetScores() {
    tables.clear();
  }
}

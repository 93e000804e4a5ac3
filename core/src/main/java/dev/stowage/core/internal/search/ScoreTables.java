package dev.stowage.core.internal.search;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.MachineFilter;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@link ScoreScope#SHAPE}, and the parts of any policy that say what they depend on: keeps
 * each machine's scores for the kinds of request that recur.
 */
final class ScoreTables implements Rankings {
  private final PlacementPolicy policy;
  private final Topology topology;
  private final List<ScorePart> parts;

  /** Whether a table's key is the whole shape, and the policy promises that of its veto too. */
  private final boolean cachesVeto;

  private final IndexCache<TableKey, ScoreTable> tables = new IndexCache<>(ScoreTable::bytes);

  ScoreTables(PlacementPolicy policy, Topology topology) {
    this.policy = policy;
    this.topology = topology;
    List<ScorePart> declared = List.copyOf(policy.scoreParts());
    if (policy.scope() == ScoreScope.SHAPE) {
      // Here the parts add up to score(), so they only tell how little of the shape that reads.
      Set<RequestField> read = fieldsOf(declared);
      cachesVeto = read.size() == RequestField.values().length;
      parts =
          List.of(
              ScorePart.of(policy.name(), 1, policy).dependsOn(read.toArray(RequestField[]::new)));
    } else {
      cachesVeto = false;
      parts = declared;
    }
  }

  private static Set<RequestField> fieldsOf(List<ScorePart> parts) {
    Set<RequestField> all = EnumSet.allOf(RequestField.class);
    Set<RequestField> read = EnumSet.noneOf(RequestField.class);
    parts.forEach(part -> read.addAll(part.fields().orElse(all)));
    return parts.isEmpty() ? all : read;
  }

  /** Whether there is anything to keep. */
  boolean cacheAnything() {
    return parts.stream().anyMatch(part -> part.fields().isPresent());
  }

  @Override
  public @Nullable Ranking of(MachineFilter filter, Admission admission) {
    Request request = admission.request();
    List<ScorePart> cached = new ArrayList<>(parts.size());
    List<ScorePart> uncached = new ArrayList<>();
    for (ScorePart part : parts) {
      if (part.appliesTo(request, topology.view())) {
        (part.fields().isPresent() ? cached : uncached).add(part);
      }
    }
    ScoreTable table =
        tables.find(
            TableKey.of(filter, cached, request, fieldsOf(cached)),
            key -> new ScoreTable(topology.machines(filter), request, fitTest(request), cached));
    if (table == null) {
      return null;
    }
    table.catchUp();
    Predicate<MachineState> allowed =
        machine ->
            admission.neighboursAdmit(machine)
                && (cachesVeto || policy.veto(request, machine).isEmpty());
    return uncached.isEmpty() && !table.needsNormalizing()
        ? giveUp -> table.best(allowed.or(giveUp))
        : giveUp -> bestOfContenders(table, request, allowed, uncached);
  }

  /** What a table remembers of whether a machine can take requests like this one. */
  private Predicate<MachineState> fitTest(Request request) {
    Admission alone = Admission.ignoringNeighbours(request);
    return cachesVeto
        ? machine -> alone.admits(machine) && policy.veto(request, machine).isEmpty()
        : alone::admits;
  }

  /** Finishes the scores of the machines that could win, from what the table has of them. */
  private @Nullable MachineState bestOfContenders(
      ScoreTable table,
      Request request,
      Predicate<MachineState> allowed,
      List<ScorePart> uncached) {
    int[] positions = uncached.isEmpty() ? table.contenders(allowed) : table.inIdOrder(allowed);
    if (positions.length == 0) {
      return null;
    }
    Sheet sheet =
        new Sheet(
            request,
            topology.view(),
            table.machines(),
            positions,
            positions.length,
            new long[positions.length],
            null);
    table.addTo(sheet, positions);
    uncached.forEach(part -> part.addTo(sheet));
    return sheet.best();
  }

  @Override
  public void clear() {
    tables.clear();
  }
}

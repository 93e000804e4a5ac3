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
  private static final Set<RequestField> WHOLE_SHAPE =
      EnumSet.complementOf(EnumSet.of(RequestField.TERMS));

  private final PlacementPolicy policy;
  private final Topology topology;
  private final List<ScorePart> parts;

  /** Whether a table's key is the whole shape, and the policy promises that of its veto too. */
  private final boolean cachesVeto;

  /** What the parts read in the usual case, when they are all cached and all apply. */
  private final Set<RequestField> readByAll;

  private final IndexCache<TableKey, ScoreTable> tables = new IndexCache<>(this::bytesOf);

  ScoreTables(PlacementPolicy policy, List<ScorePart> declared, Topology topology) {
    this.policy = policy;
    this.topology = topology;
    boolean byShape = policy.scope() == ScoreScope.SHAPE;
    List<ScorePart> all =
        byShape && declared.isEmpty() ? List.of(ScorePart.of(policy.name(), 1, policy)) : declared;
    cachesVeto = byShape && all.stream().anyMatch(part -> part.fields().isEmpty());
    parts = cachesVeto ? all.stream().map(ScoreTables::byWholeShape).toList() : all;
    readByAll = fieldsOf(parts);
  }

  private static ScorePart byWholeShape(ScorePart part) {
    return part.scorer().isEmpty()
        ? part
        : part.dependsOn(RequestField.RESOURCES, WHOLE_SHAPE.toArray(RequestField[]::new));
  }

  private Set<RequestField> fieldsOf(List<ScorePart> cached) {
    Set<RequestField> read =
        cachesVeto ? EnumSet.copyOf(WHOLE_SHAPE) : EnumSet.noneOf(RequestField.class);
    cached.forEach(part -> read.addAll(part.fields().orElse(Set.of())));
    return read;
  }

  private long bytesOf(ScoreTable table) {
    boolean ofFleet = table.machines() == topology.fleet().all();
    return table.bytes()
        + (ofFleet ? 0 : (long) Topology.BYTES_PER_MEMBER * table.machines().limit());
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
      if (applies(part, request)) {
        (part.fields().isPresent() ? cached : uncached).add(part);
      }
    }
    ScoreTable table =
        tables.find(
            TableKey.of(
                filter,
                cached,
                request,
                cached.size() == parts.size() ? readByAll : fieldsOf(cached)),
            key -> new ScoreTable(topology.machines(filter), request, fitTest(request), cached));
    if (table == null) {
      return null;
    }
    table.catchUp();
    Predicate<MachineState> allowed =
        machine ->
            admission.neighboursAdmit(machine)
                && (cachesVeto || policy.veto(request, machine).isEmpty());
    if (!uncached.isEmpty()) {
      return giveUp -> bestWith(uncached, table, request, allowed);
    }
    return table.needsNormalizing()
        ? giveUp -> table.bestNormalized(allowed)
        : giveUp -> table.best(allowed.or(giveUp));
  }

  private boolean applies(ScorePart part, Request request) {
    try {
      return part.appliesTo(request, topology.view());
    } catch (RuntimeException e) {
      throw new ScoringFailure(e);
    }
  }

  /** What a table remembers of whether a machine can take requests like this one. */
  private Predicate<MachineState> fitTest(Request request) {
    Admission alone = Admission.ignoringNeighbours(request);
    return cachesVeto
        ? machine -> alone.admits(machine) && !vetoes(request, machine)
        : alone::admits;
  }

  private boolean vetoes(Request request, MachineState machine) {
    try {
      return policy.veto(request, machine).isPresent();
    } catch (RuntimeException e) {
      throw new ScoringFailure(e);
    }
  }

  /** Has the uncached parts score every feasible machine, and adds what the table has of them. */
  private @Nullable MachineState bestWith(
      List<ScorePart> uncached,
      ScoreTable table,
      Request request,
      Predicate<MachineState> allowed) {
    int[] positions = table.inIdOrder(allowed);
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
            table.totalsOf(positions, positions.length, position -> true),
            null);

    uncached.forEach(part -> part.addTo(sheet));
    return sheet.best();
  }

  @Override
  public void clear() {
    tables.clear();
  }
}

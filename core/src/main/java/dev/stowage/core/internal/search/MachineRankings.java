package dev.stowage.core.internal.search;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.ChangeLog;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.MachineFilter;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves {@link ScoreScope#MACHINE}: one ranking of some machines does for every request. */
final class MachineRankings implements Rankings {
  private static final Request EMPTY = Request.of("(any request)", Resources.NONE);

  private static final int BYTES_PER_MACHINE = 250 + Topology.BYTES_PER_MEMBER;

  private final PlacementPolicy policy;
  private final Topology topology;
  private final IndexCache<MachineFilter, Index> ofSubsets =
      new IndexCache<>(index -> (long) BYTES_PER_MACHINE * index.machines.limit());
  private Index ofFleet;

  MachineRankings(PlacementPolicy policy, Topology topology) {
    this.policy = policy;
    this.topology = topology;
    ofFleet = new Index(MachineFilter.ALL);
  }

  @Override
  public @Nullable Ranking of(MachineFilter filter, Admission admission) {
    Index index = filter.isAll() ? ofFleet : ofSubsets.find(filter, Index::new);
    if (index == null) {
      return null;
    }
    index.catchUp();
    return giveUp -> index.best(admission, giveUp);
  }

  @Override
  public void clear() {
    ofFleet = new Index(MachineFilter.ALL);
    ofSubsets.clear();
  }

  private final class Index {
    private final Supplier<MachineSet> upToDate;
    private final MachineSet machines;
    private final ChangeLog.Reader changes;
    private final IntConsumer rankAgain = this::rankAgain;
    private final RankTree tree = new RankTree();

    Index(MachineFilter filter) {
      upToDate = topology.machines(filter);
      machines = upToDate.get();
      changes = machines.changes().readFromStart();
    }

    void catchUp() {
      tree.makeRoomFor(upToDate.get().limit());
      changes.catchUp(rankAgain);
    }

    private void rankAgain(int position) {
      MachineState machine = machines.find(position);
      if (machine == null) {
        tree.remove(position);
        return;
      }
      // Floored only here, so that a request for none of an overcommitted resource still passes.
      tree.put(
          position,
          score(machine),
          machine.idRank(),
          Math.max(0, machine.freeMilliCpu()),
          Math.max(0, machine.freeMemoryBytes()),
          Math.max(0, machine.otherFree().milliGpu()));
    }

    private long score(MachineState machine) {
      try {
        return policy.score(EMPTY, machine);
      } catch (RuntimeException e) {
        throw new ScoringFailure(e);
      }
    }

    @Nullable MachineState best(Admission admission, Predicate<MachineState> giveUp) {
      Request request = admission.request();
      Resources asked = request.resources();
      int position =
          tree.first(
              asked.milliCpu(),
              asked.memoryBytes(),
              asked.milliGpu(),
              each -> {
                MachineState machine = machines.get(each);
                return (admission.admits(machine) && policy.veto(request, machine).isEmpty())
                    || giveUp.test(machine);
              });
      return position < 0 ? null : machines.get(position);
    }
  }
}

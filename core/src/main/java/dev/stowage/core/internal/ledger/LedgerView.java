package dev.stowage.core.internal.ledger;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.ClusterView;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Selector;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The ledger as policies and constraints see it during one decision. */
public final class LedgerView implements ClusterView {
  private final Ledger ledger;

  public LedgerView(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public List<MachineView> machines() {
    return Collections.unmodifiableList(Arrays.asList(ledger.fleet().inOrder()));
  }

  @Override
  public int machinesWithImage(String image) {
    return ledger.machinesWithImage(image);
  }

  @Override
  public DomainCounts count(
      Selector containers, String topologyKey, Predicate<MachineView> countedMachines) {
    return ledger
        .census()
        .matching(containers)
        .per(ledger.topology().domains(topologyKey), countedMachines);
  }

  @Override
  public Map<Affinity, DomainCounts> affinitiesTowards(RequestView request) {
    return affinitiesTowards(request, affinity -> true);
  }

  /** Only those that pass the test, as each costs a count. */
  public Map<Affinity, DomainCounts> affinitiesTowards(
      RequestView request, Predicate<Affinity> wanted) {
    Map<Affinity, DomainCounts> counts = new LinkedHashMap<>();
    ledger
        .census()
        .affinitiesTowards(request.labels())
        .forEach(
            (affinity, tally) -> {
              if (wanted.test(affinity)) {
                counts.put(
                    affinity,
                    tally.per(ledger.topology().domains(affinity.topologyKey()), machine -> true));
              }
            });
    return counts;
  }
}

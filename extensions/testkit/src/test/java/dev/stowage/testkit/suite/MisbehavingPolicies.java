package dev.stowage.testkit.suite;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.Preference;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.WeightedPolicy;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Policies that give an answer that is not allowed, change their input, or never answer. */
public final class MisbehavingPolicies {
  private MisbehavingPolicies() {}

  /** On bridged cards takes the first candidate's partner, without checking that it was offered. */
  public static final class BridgedPairs extends NamedPolicy {
    public BridgedPairs() {
      super(130, "bridged-pairs");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -machine.free().milliGpu();
    }

    @Override
    public List<Integer> chooseGpus(
        RequestView request, MachineView machine, List<Integer> candidates) {
      if (request.gpus().devices() == 2 && machine.gpuModel().equals("H100-NVL")) {
        int first = candidates.get(0);
        return List.of(first, first ^ 1);
      }
      return candidates.subList(0, request.gpus().devices());
    }
  }

  /** Sorts the request's own list of preferences in place when there are several. */
  public static final class StrongestWish extends NamedPolicy {
    public StrongestWish() {
      super(131, "strongest-wish");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      List<Preference> wishes = request.preferences();
      if (wishes.size() > 2) {
        wishes.sort(Comparator.comparingInt(Preference::weight).reversed());
      }
      return wishes.stream()
          .limit(2)
          .filter(wish -> wish.machines().matches(machine))
          .mapToLong(Preference::weight)
          .sum();
    }
  }

  /** Its table of verdicts lacks card data on an audited machine, so the veto returns null. */
  public static final class ComplianceZones extends NamedPolicy {
    private static final Map<String, Optional<String>> VERDICTS =
        Map.of(
            "false/false", Optional.empty(),
            "false/true", Optional.empty(),
            "true/false", Optional.of("is not audited for card data"));

    public ComplianceZones() {
      super(132, "compliance-zones");
    }

    @Override
    public Optional<String> veto(RequestView request, MachineView machine) {
      boolean cardData = "pci".equals(request.labels().get("data-class"));
      boolean audited = "passed".equals(machine.label("audit"));
      return VERDICTS.get(cardData + "/" + audited);
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.freeMilliCpu();
    }
  }

  /** Counts how many more replicas would fit by subtraction, which never ends for zero CPU. */
  public static final class RoomToGrow extends NamedPolicy {
    public RoomToGrow() {
      super(133, "room-to-grow");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      if (!"true".equals(request.labels().get("autoscaled"))) {
        return -machine.freeMilliCpu();
      }
      long left = Math.min(machine.freeMilliCpu(), 64_000);
      long each = request.resources().milliCpu();
      long replicas = 0;
      while (left >= each && !Thread.currentThread().isInterrupted()) {
        left -= each;
        replicas++;
      }
      return replicas;
    }
  }

  /** Writes its filter as the test for refusing, so only cordoned machines pass: none is scored. */
  public static final class OpenMachines extends WeightedPolicy {
    public OpenMachines() {
      super(
          134,
          "open-machines",
          filter("is being drained", (request, machine) -> machine.cordoned()),
          normalized("roomy", 1, (request, machine) -> machine.freeMilliCpu()));
    }
  }
}

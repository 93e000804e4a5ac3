package dev.stowage.core.internal.ledger;

import java.util.HashMap;
import java.util.Map;

/** Numbers the domains of each topology key, so that counting per domain needs only arrays. */
public final class Topology {
  private static final int MAX_KEYS = 64;

  private final Fleet fleet;
  private final Map<String, Domains> byKey = new HashMap<>();

  Topology(Fleet fleet) {
    this.fleet = fleet;
  }

  void forget() {
    byKey.clear();
  }

  public Domains domains(String key) {
    if (byKey.size() > MAX_KEYS) {
      forget();
    }
    return byKey.computeIfAbsent(key, unused -> new Domains(key, fleet.inOrder()));
  }

  /** The domains of one key. */
  public static final class Domains {
    private final int[] bySlot;
    private final int count;

    private Domains(String key, MachineState[] machines) {
      Map<String, Integer> numbers = new HashMap<>();
      bySlot = new int[machines.length];
      for (MachineState machine : machines) {
        String value = machine.label(key);
        bySlot[machine.slot] =
            value == null ? -1 : numbers.computeIfAbsent(value, unused -> numbers.size());
      }
      count = numbers.size();
    }

    /** The machine's domain, or -1 if it lacks the key. */
    public int of(MachineState machine) {
      return bySlot[machine.slot];
    }

    public int count() {
      return count;
    }
  }
}

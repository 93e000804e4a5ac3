package dev.stowage.testkit.suite;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Settings;
import dev.stowage.spi.WorkTerms;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Policies whose answers do not follow from their arguments and settings alone. */
public final class NondeterministicPolicies {
  private NondeterministicPolicies() {}

  /** Discounts a measurement by its age, which it takes from the system clock. */
  public static final class FreshFigures extends NamedPolicy {
    public FreshFigures() {
      super(140, "fresh-figures");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      double idle = (double) machine.capacity().milliCpu() - (double) machine.load().milliCpu();
      double ageMillis =
          machine
              .measuredUse()
              .map(use -> System.currentTimeMillis() - 1000.0 * use.time().getEpochSecond())
              .orElse(0.0);
      return Math.round(100 * idle - Math.abs(ageMillis));
    }
  }

  /** Scatters canaries with a generator that takes no seed. */
  public static final class ScatteredCanaries extends NamedPolicy {
    public ScatteredCanaries() {
      super(141, "scattered-canaries");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      if ("canary".equals(request.labels().get("track"))) {
        return ThreadLocalRandom.current().nextInt(1000);
      }
      return -machine.freeMemoryBytes();
    }
  }

  /** Remembers prices by instance type in a static map, so one cluster sees another's prices. */
  public static final class PriceList extends NamedPolicy {
    private static final Map<String, Double> BY_TYPE = new ConcurrentHashMap<>();

    public PriceList() {
      super(142, "price-list");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      String type = machine.label("instance-type");
      if (type != null) {
        machine.pricePerHour().ifPresent(price -> BY_TYPE.putIfAbsent(type, price));
      }
      double own = machine.pricePerHour().orElse(1);
      return Math.round(-1000 * (type == null ? own : BY_TYPE.getOrDefault(type, own)));
    }
  }

  /** Rotates shares over the devices with a counter, which a dry run also advances. */
  public static final class EvenGpuWear extends NamedPolicy {
    private int turn;

    public EvenGpuWear() {
      super(143, "even-gpu-wear");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -machine.free().milliGpu();
    }

    @Override
    public List<Integer> chooseGpus(
        RequestView request, MachineView machine, List<Integer> candidates) {
      if (request.gpus().milliPerDevice() == GpuRequest.WHOLE) {
        return candidates.subList(0, request.gpus().devices());
      }
      return List.of(candidates.get(Math.floorMod(turn++, candidates.size())));
    }
  }

  /** Hashes a gang to a home with the hash code of an array, which is its identity. */
  public static final class GangHome extends NamedPolicy {
    public GangHome() {
      super(144, "gang-home");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      Optional<String> gang = request.terms().flatMap(WorkTerms::gang);
      if (gang.isEmpty()) {
        return machine.freeMilliCpu();
      }
      Object key = (gang.get() + "/" + machine.id()).getBytes(StandardCharsets.UTF_8);
      return key.hashCode();
    }
  }

  /** Caches a machine's score by its count of containers, and so misses a swap of two. */
  public static final class FewDatabases extends NamedPolicy {
    private record Entry(int containers, long databases) {}

    private final Map<String, Entry> byMachine = new HashMap<>();

    public FewDatabases() {
      super(145, "few-databases");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      Entry entry = byMachine.get(machine.id());
      if (entry == null || entry.containers() != machine.containerCount()) {
        long databases =
            machine.containers().stream()
                .filter(container -> "database".equals(container.request().labels().get("role")))
                .count();
        entry = new Entry(machine.containerCount(), databases);
        byMachine.put(machine.id(), entry);
      }
      return -100 * entry.databases() - machine.containerCount();
    }
  }

  /** Keeps the seed in a static field, so configuring a second cluster changes the first. */
  public static final class SaltedTies extends NamedPolicy {
    private static final AtomicLong SALT = new AtomicLong();

    public SaltedTies() {
      super(146, "salted-ties");
    }

    @Override
    public PlacementPolicy configure(Settings settings) {
      SALT.set(settings.seed());
      return new SaltedTies();
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long tie = new SplittableRandom(SALT.get() ^ machine.id().hashCode()).nextInt(100);
      return tie - 100L * machine.containerCount();
    }
  }

  /** Gives up a veto after refusing a request three times, and so counts in {@code veto}. */
  public static final class RelentingReserve extends NamedPolicy {
    private final Map<String, Integer> refusals = new HashMap<>();

    public RelentingReserve() {
      super(147, "relenting-reserve");
    }

    @Override
    public Optional<String> veto(RequestView request, MachineView machine) {
      if ("standby".equals(machine.label("duty"))
          && refusals.merge(request.name(), 1, Integer::sum) <= 3) {
        return Optional.of("is kept on standby");
      }
      return Optional.empty();
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.freeMilliCpu();
    }
  }
}

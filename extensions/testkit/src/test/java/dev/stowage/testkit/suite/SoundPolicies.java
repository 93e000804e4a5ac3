package dev.stowage.testkit.suite;

import dev.stowage.spi.ContainerView;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Measurement;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** Policies that look risky for what they read of one machine, but keep the contract. */
public final class SoundPolicies {
  private SoundPolicies() {}

  /** Parses a numeric label and handles its absence; only text of another form would throw. */
  public static final class CheapByLabel extends NamedPolicy {
    public CheapByLabel() {
      super(200, "cheap-by-label");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      String price = machine.label("price");
      return price == null ? Long.MIN_VALUE : Math.round(-1000 * Double.parseDouble(price));
    }
  }

  /** Parses a label into an enum and handles its absence; only an unknown word would throw. */
  public static final class ServiceLevels extends NamedPolicy {
    private enum Level {
      BRONZE,
      SILVER,
      GOLD
    }

    public ServiceLevels() {
      super(201, "service-levels");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      int order = level(machine.labels()).compareTo(level(request.labels()));
      return order == 0 ? 100 : order > 0 ? 50 : 0;
    }

    private static Level level(Map<String, String> labels) {
      return Level.valueOf(labels.getOrDefault("service-level", "bronze").toUpperCase(Locale.ROOT));
    }
  }

  /** Caches a pure function by its whole argument, so the cache never changes an answer. */
  public static final class SameRepository extends NamedPolicy {
    private final Map<String, String> repositories = new HashMap<>();

    public SameRepository() {
      super(202, "same-repository");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      Set<String> wanted =
          request.images().stream().map(this::repository).collect(Collectors.toSet());
      return machine.images().keySet().stream()
          .map(this::repository)
          .filter(wanted::contains)
          .count();
    }

    private String repository(String image) {
      if (repositories.size() > 1000) {
        repositories.clear();
      }
      return repositories.computeIfAbsent(
          image,
          whole -> {
            int colon = whole.lastIndexOf(':');
            return colon > whole.lastIndexOf('/') ? whole.substring(0, colon) : whole;
          });
    }
  }

  /** Divides by price and capacity and reads a metric, all in doubles that cannot throw. */
  public static final class IdleCoolAndCheap extends NamedPolicy {
    public IdleCoolAndCheap() {
      super(203, "idle-cool-and-cheap");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      double busy =
          (double) machine.load().milliCpu() / (double) Math.max(1, machine.capacity().milliCpu());
      double price = Math.max(0.001, machine.pricePerHour().orElse(1));
      double heat = Math.max(0, machine.metric("temperature").orElse(40) - 60);
      return Math.round(1000 * (1 - busy) / price - 10 * heat);
    }
  }

  /** Its veto's message names the request, but whether it vetoes follows from the shape alone. */
  public static final class PoliteRefusal extends NamedPolicy {
    public PoliteRefusal() {
      super(204, "polite-refusal");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public Optional<String> veto(RequestView request, MachineView machine) {
      return request.gpus().devices() == 0 && machine.free().milliGpu() > 0
          ? Optional.of("has GPU to spare, which " + request.name() + " does not need")
          : Optional.empty();
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return request.resources().milliCpu() - machine.freeMilliCpu();
    }
  }

  /** Its randomness is a function of the seed, the request's name and the machine's id. */
  public static final class SeededLottery extends NamedPolicy {
    private final long seed;

    public SeededLottery() {
      this(0);
    }

    private SeededLottery(long seed) {
      super(205, "seeded-lottery");
      this.seed = seed;
    }

    @Override
    public PlacementPolicy configure(Settings settings) {
      return new SeededLottery(settings.seed());
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return new SplittableRandom(seed * 31 + Objects.hash(request.name(), machine.id()))
          .nextLong();
    }
  }

  /** Takes a bridged pair only if both were offered, and otherwise sorts a copy of the list. */
  public static final class OfferedPairs extends NamedPolicy {
    public OfferedPairs() {
      super(206, "offered-pairs");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -machine.free().milliGpu();
    }

    @Override
    public List<Integer> chooseGpus(
        RequestView request, MachineView machine, List<Integer> candidates) {
      int wanted = request.gpus().devices();
      for (int device : candidates) {
        if (wanted == 2 && candidates.contains(device ^ 1)) {
          return List.of(device, device ^ 1);
        }
      }
      List<Integer> highestFirst = new ArrayList<>(candidates);
      highestFirst.sort(Comparator.reverseOrder());
      return highestFirst.subList(0, wanted);
    }
  }

  /** Compares measurements' times with each other, never with a clock, and skips stale ones. */
  public static final class MeasuredSlack extends NamedPolicy {
    public MeasuredSlack() {
      super(207, "measured-slack");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      Instant since = machine.measuredUse().map(Measurement::time).orElse(Instant.MIN);
      double slack = (double) machine.freeMilliCpu();
      for (ContainerView container : machine.containers()) {
        double reserved = (double) container.request().resources().milliCpu();
        slack +=
            machine
                .measuredUse(container)
                .filter(use -> !use.isStale() && !use.time().isBefore(since))
                .map(use -> reserved - (double) use.value().milliCpu())
                .orElse(0.0);
      }
      return Math.round(slack);
    }
  }
}

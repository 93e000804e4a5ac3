package dev.stowage.core.histories;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Machines and requests for one history. The best machines are often the ones that a request cannot
 * have: the first zone and the tainted pool have the largest, and ids may sort by zone.
 */
final class FleetDraws {
  static final List<String> KEYS = List.of("zone", "zone", "rack", "host", MachineView.ID_KEY);

  private final SplittableRandom random;
  private final int zones;
  private final int racks;
  private final boolean idsByZone;
  private final boolean softTaints;
  private final boolean images;

  private final int applications;

  private final int sizes;
  private final int rareKeys;
  private final double traitChance;
  private final Map<Integer, Request> byApplication = new HashMap<>();
  private int machinesMade;

  /** With {@code varied}, there are so many applications and label keys that caches must evict. */
  FleetDraws(SplittableRandom random, int machines, boolean varied) {
    this.random = random;
    zones = oneOf(List.of(2, 3, 5));
    racks = machines / oneOf(List.of(10, 50, 100));
    idsByZone = random.nextBoolean();
    softTaints = random.nextBoolean();
    images = random.nextInt(3) == 0;
    applications = varied ? 20_000 : oneOf(List.of(12, 60, 60, 400));
    sizes = oneOf(List.of(2, 8, 8, 16, 3000));
    rareKeys = varied ? 600 : 2;
    traitChance = varied ? 0.35 : oneOf(List.of(0.05, 0.12, 0.25));
  }

  Machine newMachine() {
    int zone = random.nextInt(zones);
    int serial = machinesMade++;
    // Runs that go up or down within one gap use up the ranks between two neighbours.
    String id =
        switch (random.nextInt(4)) {
          case 0 -> "m1~" + (100_000_000 + serial);
          case 1 -> "m0~" + (999_999_999 - serial);
          default -> "m" + (idsByZone ? zone : random.nextInt(1000)) + "-" + serial;
        };
    return machine(id, zone);
  }

  /** Another machine of that id, or the same with one taint more or less. */
  Machine redescribed(Machine was) {
    Taint lost = new Taint("lost", "", Taint.Effect.CLOSED);
    if (random.nextInt(4) > 0) {
      return machine(was.id(), random.nextInt(zones + 1));
    }
    return (was.taints().contains(lost)
            ? was.toBuilder().untaint(lost)
            : was.toBuilder().taint(lost))
        .build();
  }

  private Machine machine(String id, int zone) {
    boolean pooled = random.nextInt(8) == 0;
    int scale = pooled ? 4 : zone == 0 ? 2 : 1;
    Resources size =
        Resources.ofUnits(scale * oneOf(List.of(8, 8, 12)), scale * oneOf(List.of(16, 32)));
    Machine.Builder machine =
        Machine.builder(id, size.with("licence", random.nextInt(10) == 0 ? 3 : 0));
    sometimes(0.97, () -> machine.label("zone", ("z" + zone).intern()));
    sometimes(0.95, () -> machine.label("rack", ("r" + random.nextInt(racks)).intern()));
    sometimes(0.99, () -> machine.label("host", id));
    sometimes(0.4, () -> machine.label("generation", "" + random.nextInt(6)));
    sometimes(0.2, () -> machine.label(rareKey(), "yes"));
    if (pooled) {
      machine.label("pool", "gpu").gpus(oneOf(List.of(2, 4)), oneOf(List.of("T4", "A10")));
      sometimes(0.8, () -> machine.taint(new Taint("pool", "gpu", Taint.Effect.NO_SCHEDULE)));
    }
    sometimes(0.01, () -> machine.taint(new Taint("lost", "", Taint.Effect.CLOSED)));
    sometimes(
        softTaints ? 0.03 : 0,
        () -> machine.taint(new Taint("old", "", Taint.Effect.PREFER_NO_SCHEDULE)));
    sometimes(images ? 0.3 : 0, () -> machine.image(image(), 900 * Resources.MB));
    sometimes(0.05, () -> machine.maxContainers(random.nextInt(4)));
    return machine.cordoned(random.nextInt(50) == 0).build();
  }

  Request request(String name) {
    int size = random.nextInt(sizes);
    Resources resources =
        random.nextInt(500) == 0
            ? Resources.ofUnits(oneOf(List.of(0, 30, 99)), 0)
            : Resources.of(
                1000L * (1 + size % 4), (1 + size / 4 % 4) * 2L * Resources.MB + size / 16);
    if (random.nextInt(4) == 0) {
      return Request.of(name, resources);
    }
    Request application =
        byApplication.computeIfAbsent(random.nextInt(applications), this::application);
    return application.toBuilder()
        .resources(resources.with("licence", application.resources().get("licence")))
        .build()
        .named(name);
  }

  private Request application(int number) {
    Request.Builder request =
        Request.builder("app", Resources.NONE.with("licence", random.nextInt(30) == 0 ? 1 : 0))
            .label("app", "a" + number)
            .label("tier", "t" + number % 3)
            .image(image());
    sometimes(2 * traitChance, () -> request.require(machines()));
    sometimes(traitChance, () -> request.prefer(machines(), 1 + random.nextInt(100)));
    sometimes(traitChance, () -> request.tolerate(Toleration.of(oneOf(List.of("pool", "old")))));
    sometimes(traitChance / 3, request::tolerateCordon);
    sometimes(traitChance / 3, () -> request.port(HostPort.tcp(80 + random.nextInt(2))));
    sometimes(traitChance / 3, () -> request.estimatedUse(Resources.ofUnits(random.nextInt(3), 1)));
    sometimes(traitChance / 2, () -> request.gpus(gpus()).tolerate(Toleration.of("pool")));
    for (int term = 0; term < 2; term++) {
      sometimes(traitChance, () -> request.spread(spread(number)));
      sometimes(traitChance, () -> request.affinity(affinity(number)));
    }
    return request.build();
  }

  Selector machines() {
    Selector zone = Selector.is("zone", "z" + random.nextInt(zones));
    Selector rack = Selector.is("rack", "r" + random.nextInt(racks));
    return switch (random.nextInt(rareKeys > 2 ? 30 : 12)) {
      case 0, 1 -> zone;
      case 2, 3 -> rack;
      case 4 -> zone.negate();
      case 5 -> Selector.in("rack", List.of("r0", "r1", "r2", "r" + random.nextInt(racks), "none"));
      case 6 -> rack.or(zone.and(Selector.has("pool")));
      case 7 -> Selector.greaterThan("generation", 2).and(Selector.lessThan("generation", 5));
      case 8 -> Selector.has("pool").or(Selector.has("generation"));
      case 9 -> zone.and(Selector.has("pool").negate());
      case 10 ->
          Selector.is(MachineView.ID_KEY, "m1~" + (100_000_000 + random.nextInt(machinesMade)))
              .or(rack);
      default -> Selector.is(rareKey(), "yes").or(rack);
    };
  }

  private Spread spread(int application) {
    Spread spread = Spread.over(oneOf(KEYS), containers(application), 1 + random.nextInt(2));
    return switch (random.nextInt(10)) {
      case 0 -> spread.withMinDomains(zones + random.nextInt(2));
      case 1 -> spread.ignoringMachineSelector();
      case 2, 3 -> spread.honoringTaints();
      case 4 -> spread.preferred();
      case 5 -> spread.preferredWhereLabelled();
      default -> spread;
    };
  }

  private Affinity affinity(int application) {
    Affinity affinity =
        random.nextInt(3) == 0
            ? Affinity.with(containers(application), oneOf(KEYS))
            : Affinity.apartFrom(
                containers(application), oneOf(List.of("host", "host", oneOf(KEYS))));
    return random.nextInt(4) == 0 ? affinity.preferred(1 + random.nextInt(100)) : affinity;
  }

  private Selector containers(int application) {
    String own = "a" + application;
    String other = "a" + random.nextInt(applications);
    return switch (random.nextInt(8)) {
      case 0 -> Selector.is("app", other);
      case 1 -> Selector.in("app", List.of(own, other)).and(Selector.is("tier", "t0").negate());
      default -> Selector.is("app", own);
    };
  }

  private GpuRequest gpus() {
    GpuRequest gpus =
        random.nextBoolean()
            ? GpuRequest.whole(1 + random.nextInt(2))
            : GpuRequest.share(oneOf(List.of(300, 600)));
    return random.nextInt(3) == 0 ? gpus.ofModels(List.of("T4")) : gpus;
  }

  private String image() {
    return "image:" + random.nextInt(6);
  }

  private String rareKey() {
    return "key" + random.nextInt(rareKeys);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void sometimes(double chance, Runnable action) {
    if (random.nextDouble() < chance) {
      action.run();
    }
  }
}

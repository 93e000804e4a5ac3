package dev.stowage.core;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Random machines, requests and operations over few enough names that they collide often. */
final class Draws {
  /** One call of {@link Operations}, which can be made on the cluster, a plan or the model. */
  record Call(String name, List<Object> arguments, Function<Operations<?>, Object> on) {
    @Override
    public String toString() {
      return name + arguments;
    }
  }

  private static final List<String> KEYS = List.of("zone", "zone", MachineView.ID_KEY);

  private final Random random;

  Draws(Random random) {
    this.random = random;
  }

  Machine machine() {
    Machine.Builder machine = Machine.builder(machineId(), resources(12));
    sometimes(0.8, () -> machine.label("zone", oneOf(List.of("a", "b", "c"))));
    sometimes(0.5, () -> machine.gpus(1 + random.nextInt(3), oneOf(List.of("T4", "A10"))));
    sometimes(
        0.2, () -> machine.taint(new Taint("team", "x", oneOf(List.of(Taint.Effect.values())))));
    sometimes(0.2, () -> machine.maxContainers(random.nextInt(4)));
    return machine.build();
  }

  /** With {@code observed}, also those that may overcommit a machine. */
  Call call(List<String> policies, boolean observed) {
    Request request = request();
    String name = request.name();
    String id = machineId();
    String policy = oneOf(policies);
    Machine machine = machine();
    Resources size = resources(4);
    return switch (random.nextInt(observed ? 36 : 30)) {
      case 0 -> new Call("placeOn", List.of(request, id), target -> target.placeOn(request, id));
      case 1 -> {
        List<String> ids = List.of(id, machine.id(), machine().id());
        yield new Call(
            "placeAmong",
            List.of(request, policy, ids),
            target -> target.placeAmong(request, policy, ids));
      }
      case 2 -> new Call("hold", List.of(request, policy), target -> target.hold(request, policy));
      case 3 -> new Call("holdOn", List.of(request, id), target -> target.holdOn(request, id));
      case 4, 5 -> new Call("confirm", List.of(name), target -> target.confirm(name));
      case 6 -> new Call("release", List.of(name), target -> target.release(name));
      case 7 -> new Call("pause", List.of(name), target -> target.pause(name));
      case 8 -> new Call("resume", List.of(name), target -> target.resume(name));
      case 9, 10, 11, 12 -> new Call("stop", List.of(name), target -> target.stop(name));
      case 13 -> new Call("start", List.of(name), target -> target.start(name));
      case 14 -> new Call("remove", List.of(name), target -> target.remove(name));
      case 15 -> new Call("resize", List.of(name, size), target -> target.resize(name, size));
      case 16 -> new Call("addMachine", List.of(machine), target -> target.addMachine(machine));
      case 17 ->
          random.nextBoolean()
              ? new Call("cordon", List.of(id), target -> target.cordon(id))
              : new Call("uncordon", List.of(id), target -> target.uncordon(id));
      case 18 ->
          random.nextBoolean()
              ? new Call("removeMachine", List.of(id), target -> target.removeMachine(id))
              : new Call("dropMachine", List.of(id), target -> target.dropMachine(id));
      case 19, 20 ->
          new Call(
              "holdAhead",
              List.of(request, id),
              target -> target.holdAhead(request, id, List.of()));
      case 21, 22, 23 -> {
        Placement placement = placement(request, policy);
        yield new Call(
            "place", List.of(request, placement), target -> target.place(request, placement));
      }
      case 30, 31, 32, 33 ->
          new Call("adopt", List.of(request, id), target -> target.adopt(request, id));
      case 34, 35 ->
          new Call("updateMachine", List.of(machine), target -> target.updateMachine(machine));
      default ->
          new Call("place", List.of(request, policy), target -> target.place(request, policy));
    };
  }

  private Placement placement(Request request, String policy) {
    Placement on = Placement.on(machineId());
    int first = random.nextInt(2);
    List<Integer> devices =
        IntStream.range(first, first + request.gpus().devices()).boxed().toList();
    Placement where =
        oneOf(
            List.of(
                Placement.by(policy),
                Placement.by(policy).among(List.of(machineId(), machineId())),
                on.withPolicy(policy),
                on.withDevices(devices),
                on.withDevices(devices).withPolicy(policy)));
    return oneOf(List.of(where, where.held(), where.heldAhead()));
  }

  Request request() {
    String name = "c" + random.nextInt(12);
    if (random.nextInt(3) == 0) {
      // Few shapes, so that caches are used.
      return Request.of(name, Resources.ofUnits(1 + random.nextInt(2), 1));
    }
    Request.Builder request = Request.builder(name, resources(4));
    sometimes(0.7, () -> request.label("app", app()));
    sometimes(
        0.2,
        () ->
            request.port(
                HostPort.parse(oneOf(List.of("80", "80/udp", "10.0.0.1:80", "10.0.0.2:80")))));
    sometimes(0.3, () -> request.gpus(gpus()));
    sometimes(0.1, () -> request.estimatedUse(resources(4)));
    sometimes(0.1, () -> request.require(Selector.is("zone", "a").negate()));
    sometimes(0.2, () -> request.tolerate(Toleration.of("team")));
    sometimes(0.1, request::tolerateCordon);
    for (int term = 0; term < 2; term++) {
      sometimes(0.08, () -> request.affinity(Affinity.with(containers(), oneOf(KEYS))));
      sometimes(0.08, () -> request.affinity(Affinity.apartFrom(containers(), oneOf(KEYS))));
      sometimes(
          0.05, () -> request.affinity(Affinity.apartFrom(containers(), oneOf(KEYS)).preferred(5)));
      sometimes(
          0.1,
          () ->
              request.spread(
                  Spread.over(oneOf(KEYS), containers(), 1).withMinDomains(1 + random.nextInt(3))));
    }
    return request.build();
  }

  private GpuRequest gpus() {
    GpuRequest gpus =
        random.nextBoolean()
            ? GpuRequest.whole(1 + random.nextInt(2))
            : GpuRequest.share(oneOf(List.of(250, 500, 750)));
    return random.nextInt(4) == 0 ? gpus.ofModels(List.of("T4")) : gpus;
  }

  private Selector containers() {
    Selector app = Selector.is("app", app());
    return oneOf(List.of(app, app, app.negate(), Selector.in("app", List.of("web", "db"))));
  }

  private String app() {
    return oneOf(List.of("web", "db"));
  }

  private String machineId() {
    return oneOf(List.of("m1", "m10", "m2", "M3", "m4"));
  }

  private Resources resources(int usualMax) {
    return Resources.ofUnits(amount(usualMax), amount(usualMax))
        .with("licence", random.nextInt(5) == 0 ? amount(usualMax) : 0);
  }

  private int amount(int usualMax) {
    return random.nextInt(12) == 0
        ? Integer.MAX_VALUE - random.nextInt(3)
        : random.nextInt(usualMax + 1);
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void sometimes(double chance, Runnable action) {
    if (random.nextDouble() < chance) {
      action.run();
    }
  }
}

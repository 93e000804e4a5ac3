package dev.stowage.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToLongFunction;

/** A machine that obeys its orders, over a network that loses, repeats and delays. */
final class Agent {
  final Machine machine;
  private final Map<ContainerId, Container> running = new LinkedHashMap<>();
  private final Map<ContainerId, Long> endsAt = new HashMap<>();
  private final List<ContainerId> finished = new ArrayList<>();
  private final List<Heartbeat> sent = new ArrayList<>();
  private long silentUntil;

  Agent(Machine machine) {
    this.machine = machine;
  }

  void fallSilent(long until, boolean crash) {
    silentUntil = until;
    if (crash) {
      running.clear();
    }
  }

  void report(Host host, Random random, boolean faulty, ToLongFunction<String> durationOf) {
    for (ContainerId id : List.copyOf(running.keySet())) {
      if (endsAt.get(id) <= host.millis()) {
        running.remove(id);
        finished.add(id);
      }
    }
    if (host.millis() < silentUntil) {
      return;
    }
    Heartbeat report = Heartbeat.of(machine, sent.size(), running.keySet(), finished);
    sent.add(report);
    if (faulty && random.nextInt(10) == 0) {
      return;
    }
    Orders orders = host.scheduler.heartbeat(report);
    if (!faulty || random.nextInt(10) > 0) {
      finished.clear();
      orders.stops().forEach(running::remove);
      for (Container start : orders.starts()) {
        running.put(ContainerId.of(start), start);
        endsAt.put(ContainerId.of(start), host.millis() + durationOf.applyAsLong(start.name()));
      }
      Resources use =
          running.values().stream()
              .map(each -> each.request().resources())
              .reduce(Resources.NONE, Resources::plus);
      assertThat(machine.capacity().minus(use).anyNegative())
          .as("%s really runs %s", machine, use)
          .isFalse();
    }
    if (faulty && random.nextInt(5) == 0) {
      host.scheduler.heartbeat(sent.get(Math.max(0, sent.size() - 1 - random.nextInt(4))));
    }
  }
}

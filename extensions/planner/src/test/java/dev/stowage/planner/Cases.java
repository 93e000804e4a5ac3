package dev.stowage.planner;

import dev.stowage.core.Cluster;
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
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Small seeded cases, tight enough that constraints and sizes both matter. */
final class Cases {
  private final Random random;

  Cases(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  int upTo(int most) {
    return random.nextInt(most + 1);
  }

  Machine machine(String id) {
    Machine.Builder machine =
        Machine.builder(id, Resources.ofUnits(3 + upTo(5), 3 + upTo(5)))
            .label("zone", "z" + upTo(1))
            .pricePerHour(1 + upTo(8) / 4.0)
            .gpus(upTo(2), "T4");
    if (upTo(7) == 0) {
      machine.taint(new Taint("pool", "", Taint.Effect.NO_SCHEDULE));
    }
    return upTo(5) == 0 ? machine.maxContainers(2).build() : machine.build();
  }

  Cluster cluster(int machines) {
    return Cluster.of(IntStream.range(0, machines).mapToObj(i -> machine("m" + i)).toList());
  }

  Request request(String name, boolean spreads) {
    String app = "a" + upTo(1);
    Request.Builder request =
        Request.builder(name, Resources.ofUnits(1 + upTo(3), 1 + upTo(3))).label("app", app);
    Selector some = Selector.is("app", "a" + upTo(1));
    String key = upTo(1) == 0 ? "zone" : MachineView.ID_KEY;
    switch (upTo(13)) {
      case 0 -> request.port(HostPort.tcp(80));
      case 1 -> request.require(Selector.is("zone", "z" + upTo(1)));
      case 2 -> request.tolerate(Toleration.of("pool"));
      case 3 -> request.gpus(GpuRequest.whole(1));
      case 4, 5 -> request.gpus(GpuRequest.share(300 + 100 * upTo(4)));
      case 6 -> request.affinity(Affinity.apartFrom(some, key));
      case 7 -> request.affinity(Affinity.with(some, key));
      case 8 -> {
        if (spreads) {
          request.spread(Spread.over(key, Selector.is("app", app), 1));
        }
      }
      default -> {}
    }
    return request.build();
  }

  List<Request> requests(int count, boolean spreads) {
    return IntStream.range(0, count).mapToObj(i -> request("c" + i, spreads)).toList();
  }
}

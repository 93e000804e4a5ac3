package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.federation.LocalCell;
import dev.stowage.federation.Router;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/** Two schedulers behind one router. */
public final class TwoCells {
  private TwoCells() {}

  /** Prints the cell in which each piece of work runs. */
  public static void main(String[] args) {
    InstantSource clock = () -> Instant.EPOCH;
    Resources size = Resources.ofUnits(8, 16_384);
    Machine plain = Machine.of("e1", size);
    Machine withGpus = Machine.builder("w1", size).gpus(2, "T4").build();
    Request small = Request.of("web", Resources.ofUnits(2, 1024));
    Request training = small.toBuilder().gpus(GpuRequest.whole(1)).build().named("train");

    LocalCell east = new LocalCell(Scheduler.builder(Cluster.of(List.of(plain)), clock).build());
    LocalCell west = new LocalCell(Scheduler.builder(Cluster.of(List.of(withGpus)), clock).build());
    Scheduler books = Scheduler.builder(Cluster.of(List.of()), clock).build();
    Router router = Router.builder(books).build();
    router.join("east", east, 1);
    router.join("west", west, 1);

    router.submit(List.of(Work.of(training), Work.of(small))).ifPresent(Rejection::raise);
    while (router.nextWake().filter(wake -> !wake.isAfter(clock.instant())).isPresent()) {
      router.route();
    }
    System.out.println(router.status("train").orElseThrow().cell().orElseThrow()); // west
    System.out.println(router.status("web").orElseThrow().cell().orElseThrow()); // east
  }
}

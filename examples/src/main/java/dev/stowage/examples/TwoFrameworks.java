package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.offers.Framework;
import dev.stowage.offers.Offer;
import dev.stowage.offers.Offers;
import dev.stowage.offers.Registration;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Two unlike frameworks share a cluster through offers. */
public final class TwoFrameworks {
  private TwoFrameworks() {}

  /** Wants one whole machine with a fast disk, and chooses it by itself. */
  private static final class Database implements Framework {
    private final Registration registration;

    Database(Offers offers) {
      registration = offers.register(Application.of("database", "services"), this);
      registration.filter(Selector.is("disk", "ssd"), Resources.ofUnits(4, 8192));
    }

    @Override
    public void offered(List<Offer> offers) {
      Offer first = offers.get(0);
      Work server = Work.of(Request.of("db", first.resources()));
      registration.accept(offers, Map.of(server, first.machine().id())).ifPresent(Rejection::raise);
      registration.suppress();
    }
  }

  /** Has many small tasks, and lets a policy place them. */
  private static final class Batch implements Framework {
    private final Registration registration;
    private final List<Work> tasks =
        new ArrayList<>(Work.of(Request.of("task", Resources.ofUnits(2, 1024))).copies(3));

    Batch(Offers offers) {
      registration = offers.register(Application.of("batch", "batch"), this);
    }

    @Override
    public void offered(List<Offer> offers) {
      Map<Work, String> plan = registration.plan(offers, tasks, "spread");
      if (registration.accept(offers, plan).isEmpty()) {
        tasks.removeAll(plan.keySet());
      }
      if (tasks.isEmpty()) {
        registration.suppress();
      }
    }
  }

  /** Prints where each task starts. */
  public static void main(String[] args) {
    Resources size = Resources.ofUnits(4, 8192);
    Cluster cluster =
        Cluster.of(
            List.of(
                Machine.builder("m1", size).label("disk", "ssd").build(),
                Machine.of("m2", size),
                Machine.of("m3", size)));
    Scheduler scheduler =
        Scheduler.builder(cluster, () -> Instant.EPOCH)
            .queues(
                List.of(QueueSpec.builder("services").build(), QueueSpec.builder("batch").build()))
            .listener(System.out::println)
            .build();

    try (Offers offers = Offers.builder(scheduler).build()) {
      List<Framework> frameworks = List.of(new Database(offers), new Batch(offers));
      System.out.println(frameworks.size() + " frameworks");
      offers.allocate(); // They answer their offers
      offers.allocate(); // STARTED db on m1, and the tasks on m2, m3 and m2
    }
  }
}

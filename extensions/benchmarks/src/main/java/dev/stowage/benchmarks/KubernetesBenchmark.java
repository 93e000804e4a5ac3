package dev.stowage.benchmarks;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/**
 * One removal and one decision of the {@code kubernetes} policy, which finds the best of all 5,000
 * nodes. Nodes and plain pods have the sizes that kube-scheduler is measured with.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class KubernetesBenchmark extends Defaults {
  private static final int NODES = 5000;
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String HOST = "kubernetes.io/hostname";

  /** What is running. */
  public enum Pods {
    /** 5,000 pods with only resources. */
    PLAIN(5000, 1),
    /** 100,000 pods in 1,000 applications, each spread over zones and with one pod to a host. */
    CONSTRAINED(100_000, 1000),
    /** The same in 25 applications, so that each is on four nodes in five. */
    CONSTRAINED_WIDE(100_000, 25);

    final int count;
    final int applications;

    Pods(int count, int applications) {
      this.count = count;
      this.applications = applications;
    }
  }

  @Param public Pods pods;

  private final SplittableRandom random = new SplittableRandom(1);
  private Cluster cluster;
  private Request[] requests;

  @Setup
  public void fill() {
    cluster = Cluster.of(IntStream.range(0, NODES).mapToObj(KubernetesBenchmark::node).toList());
    List<Request> shapes = IntStream.range(0, pods.applications).mapToObj(this::shape).toList();
    int replicas = pods.count / pods.applications;
    requests = new Request[pods.count];
    // An application's pods lie on consecutive nodes, which keeps both of its constraints.
    for (int i = 0; i < pods.count; i++) {
      requests[i] = shapes.get(i / replicas).named("default/pod-" + i);
      cluster.adopt(requests[i], "node-" + i % NODES).orThrow();
    }
  }

  @Benchmark
  public Accepted replacePod() {
    Request pod = requests[random.nextInt(requests.length)];
    cluster.stop(pod.name());
    return cluster.place(pod, "kubernetes").orThrow();
  }

  private static Machine node(int number) {
    return Machine.builder("node-" + number, Resources.ofUnits(32, 131_072))
        .maxContainers(110)
        .label(HOST, "node-" + number)
        .label(ZONE, "zone-" + number % 3)
        .build();
  }

  private Request shape(int application) {
    Request.Builder pod =
        Request.builder("shape", Resources.of(100, 500 * Resources.MB))
            .image("example.com/app:1")
            .label("@namespace", "default");
    if (pods != Pods.PLAIN) {
      Selector siblings =
          Selector.is("app", "app-" + application).and(Selector.is("@namespace", "default"));
      pod.label("app", "app-" + application)
          .spread(Spread.over(ZONE, siblings, 1))
          .affinity(Affinity.apartFrom(siblings, HOST));
    }
    return pod.build();
  }
}

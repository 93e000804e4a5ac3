package dev.stowage.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockNodes;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The same job as {@link SchedulerBenchmark}, with YARN filling each machine as it reports. */
public class YarnBenchmark extends QueueFill {
  private static final String CAPACITY = "yarn.scheduler.capacity.";

  /** Its default looks at memory alone, which does less than Stowage. */
  @Param({"DefaultResourceCalculator", "DominantResourceCalculator"})
  String calculator = "";

  private final List<RMNode> nodes = new ArrayList<>();
  private final List<ApplicationAttemptId> applications = new ArrayList<>();
  private @Nullable YarnRig rig;

  @Setup(Level.Iteration)
  public void startEmpty() throws IOException {
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.setMiniClusterMode(true);
    YarnConfiguration conf = new YarnConfiguration();
    conf.set(
        CAPACITY + "resource-calculator", "org.apache.hadoop.yarn.util.resource." + calculator);
    conf.setInt(CAPACITY + "per-node-heartbeat.maximum-offswitch-assignments", 100);
    conf.setInt(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, MACHINE_MB);
    conf.set(
        CAPACITY + "root.queues",
        IntStream.range(0, QUEUES).mapToObj(i -> "q" + i).collect(joining(",")));
    for (int i = 0; i < QUEUES; i++) {
      conf.setFloat(CAPACITY + "root.q" + i + ".capacity", 100f / QUEUES);
      conf.setFloat(CAPACITY + "root.q" + i + ".user-limit-factor", QUEUES);
    }
    rig = new YarnRig(conf);
    nodes.clear();
    for (int i = 0; i < MACHINES; i++) {
      // An address as the name, so that nothing is looked up.
      String host = "127.0." + i / 250 + "." + (1 + i % 250);
      nodes.add(
          MockNodes.newNodeInfo(i / 40, Resource.newInstance(MACHINE_MB, MACHINE_CPUS), i, host));
      rig.scheduler.handle(new NodeAddedSchedulerEvent(nodes.get(i)));
    }
    applications.clear();
    for (int i = 0; i < QUEUES; i++) {
      applications.add(rig.addApplication(i + 1, "q" + i));
    }
  }

  @Benchmark
  public void yarn() {
    CapacityScheduler scheduler = requireNonNull(rig).scheduler;
    for (int i = 0; i < QUEUES; i++) {
      ResourceRequest ask =
          ResourceRequest.newInstance(
              Priority.newInstance(1),
              ResourceRequest.ANY,
              Resource.newInstance(memoryMb(i), cpus(i)),
              CONTAINERS_PER_QUEUE);
      scheduler.allocate(
          applications.get(i),
          new ArrayList<>(List.of(ask)),
          null,
          List.of(),
          null,
          null,
          new ContainerUpdates());
    }
    for (int beat = 0;
        scheduler.getRootQueueMetrics().getAllocatedContainers() < QUEUES * CONTAINERS_PER_QUEUE;
        beat++) {
      if (beat == 10 * MACHINES) {
        throw new IllegalStateException(
            "only " + scheduler.getRootQueueMetrics().getAllocatedContainers() + " were allocated");
      }
      scheduler.handle(new NodeUpdateSchedulerEvent(nodes.get(beat % MACHINES)));
    }
  }

  @TearDown(Level.Iteration)
  public void close() {
    requireNonNull(rig).close();
  }
}

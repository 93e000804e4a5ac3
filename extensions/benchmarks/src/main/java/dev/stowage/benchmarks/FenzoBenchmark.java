package dev.stowage.benchmarks;

import static java.util.Objects.requireNonNull;

import com.netflix.fenzo.TaskAssignmentResult;
import com.netflix.fenzo.TaskRequest;
import com.netflix.fenzo.TaskScheduler;
import com.netflix.fenzo.TaskTrackerState;
import com.netflix.fenzo.VMAssignmentResult;
import com.netflix.fenzo.VMTaskFitnessCalculator;
import com.netflix.fenzo.VirtualMachineCurrentState;
import com.netflix.fenzo.VirtualMachineLease;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The same churn through Fenzo at its best exact setting: batches of 1,000, one offer a machine,
 * and every machine scored.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
@Warmup(iterations = 3, time = 3)
@Measurement(iterations = 5, time = 3)
public class FenzoBenchmark extends Defaults implements Placer {
  private static final int MACHINES = 5000;
  private static final int BATCH = 1000;

  @Param public Fleet fleet;

  private final Map<String, String> hosts = new HashMap<>();
  private final Map<String, FenzoTask> batch = new LinkedHashMap<>();
  private TaskScheduler scheduler;
  private Churn churn;

  /** Filling Fenzo through its own decisions takes minutes, so it is handed the scan's. */
  @Setup
  public void settle() {
    scheduler =
        new TaskScheduler.Builder()
            .withSingleOfferPerVM(true)
            .withMaxOffersToReject(0)
            .withLeaseOfferExpirySecs(1_000_000)
            .withLeaseRejectAction(lease -> {})
            .withFitnessCalculator(new MostFree())
            .withFitnessGoodEnoughFunction(fitness -> false)
            .build();
    List<VirtualMachineLease> leases =
        IntStream.range(0, MACHINES)
            .<VirtualMachineLease>mapToObj(
                i -> new FenzoLease(Fleet.id(i), fleet.cpu(i), fleet.memoryMb(i)))
            .toList();
    scheduler.scheduleOnce(List.of(), leases);

    Placer scan = new ArrayScan(fleet, MACHINES);
    Map<String, String> chosen = new HashMap<>();
    churn = new Churn(fleet, MACHINES);
    churn.settle(
        new Placer() {
          @Override
          public String assign(int criteria, String name, int cpu, int memoryMb) {
            chosen.put(name, scan.assign(criteria, name, cpu, memoryMb));
            return FenzoBenchmark.this.assign(criteria, name, cpu, memoryMb);
          }

          @Override
          public void stop(String name) {
            scan.stop(name);
          }
        });
    chosen.values().removeIf(String::isEmpty);
    chosen.forEach((name, host) -> book(requireNonNull(batch.get(name)), host));
    batch.clear();
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public int stopAndAssign() {
    while (batch.size() < BATCH) {
      churn.step(this);
    }
    int placed = 0;
    for (VMAssignmentResult machine :
        scheduler.scheduleOnce(List.copyOf(batch.values()), List.of()).getResultMap().values()) {
      for (TaskAssignmentResult result : machine.getTasksAssigned()) {
        book(result.getRequest(), machine.getHostname());
        placed++;
      }
    }
    batch.clear();
    if (placed < BATCH * 0.8) {
      throw new IllegalStateException(
          "Fenzo placed only " + placed + ", so this is not the same work");
    }
    return placed;
  }

  /** Queues the task for the next batch. */
  @Override
  public String assign(int criteria, String name, int cpu, int memoryMb) {
    batch.put(name, new FenzoTask(name, criteria, cpu, memoryMb));
    return "";
  }

  @Override
  public void stop(String name) {
    String host = hosts.remove(name);
    if (host != null) {
      scheduler.getTaskUnAssigner().call(name, host);
    }
  }

  private void book(TaskRequest task, String host) {
    scheduler.getTaskAssigner().call(task, host);
    hosts.put(task.getId(), host);
  }

  @org.openjdk.jmh.annotations.TearDown
  public void shutDown() {
    scheduler.shutdown();
  }

  private static final class MostFree implements VMTaskFitnessCalculator {
    @Override
    public String getName() {
      return "most-free";
    }

    @Override
    public double calculateFitness(
        TaskRequest task, VirtualMachineCurrentState machine, TaskTrackerState tracker) {
      boolean byCpu = ((FenzoTask) task).criteria() == 0;
      VirtualMachineLease available = machine.getCurrAvailableResources();
      double free = byCpu ? available.cpuCores() : available.memoryMB();
      for (TaskAssignmentResult earlier : machine.getTasksCurrentlyAssigned()) {
        free -= byCpu ? earlier.getRequest().getCPUs() : earlier.getRequest().getMemory();
      }
      // Between 0, which means refusal, and 1.
      return (free + 1) / 1e6;
    }
  }
}

package dev.stowage.benchmarks;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The job that both schedulers are given: 40 equal queues fill 5,000 empty machines to 80%. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(QueueFill.QUEUES * QueueFill.CONTAINERS_PER_QUEUE)
@Warmup(iterations = 6)
@Measurement(iterations = 5)
@Fork(
    value = 2,
    jvmArgsAppend = {"-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch"})
public abstract class QueueFill {
  static final int MACHINES = 5000;
  static final int MACHINE_CPUS = 64;
  static final int MACHINE_MB = 256 * 1024;
  static final int QUEUES = 40;
  static final int CONTAINERS_PER_QUEUE = 3200;

  /** Each queue has one application, which asks for one of three shapes. */
  static int cpus(int queue) {
    return 1 + queue % 3;
  }

  static int memoryMb(int queue) {
    return 4096 * cpus(queue);
  }
}

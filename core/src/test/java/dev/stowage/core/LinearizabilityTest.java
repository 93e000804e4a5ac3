package dev.stowage.core;

import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;

import java.util.List;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whatever threads do at once, the results are those of some order of the same calls. */
public class LinearizabilityTest {
  private static final Policies POLICIES = Policies.discover();

  /** Two machines with room for three containers between them, so that calls compete. */
  @Param(name = "name", gen = IntGen.class, conf = "1:3")
  @Param(name = "criteria", gen = IntGen.class, conf = "0:2")
  public static class Calls {
    private final Cluster cluster =
        Cluster.builder()
            .policies(POLICIES)
            .machines(List.of(machine("a", 4, 2), machine("b", 2, 4)))
            .build();
    private final ContainerManager manager = ContainerManager.on(cluster);

    @Operation
    public String assign(@Param(name = "criteria") int criteria, @Param(name = "name") int name) {
      return manager.assignMachine(criteria, "c" + name, "image", 2, 1);
    }

    @Operation
    public boolean stop(@Param(name = "name") int name) {
      return manager.stop("c" + name);
    }

    @Operation
    public boolean start(@Param(name = "name") int name) {
      return manager.start("c" + name);
    }

    @Operation
    public boolean placeGang() {
      return cluster
          .commit(
              Plan.builder()
                  .place(request("c1", 2, 1), "0")
                  .place(request("c4", 2, 1), "1")
                  .build())
          .isAccepted();
    }

    @Operation
    public boolean tryEviction() {
      return cluster
          .trial(Plan.builder().stop("c1").place(request("c5", 4, 1), "0").build())
          .outcome()
          .isAccepted();
    }

    @Operation
    public String snapshot() {
      StringBuilder free = new StringBuilder();
      cluster
          .snapshot()
          .machines()
          .forEach(machine -> free.append(machine.free().milliCpu()).append(' '));
      return free.toString();
    }
  }

  @Test
  @Tag("slow")
  void underStress() {
    new StressOptions()
        .iterations(20)
        .invocationsPerIteration(300)
        .threads(2)
        .actorsPerThread(3)
        .actorsBefore(1)
        .check(Calls.class);
  }

  @Test
  @Tag("slow")
  void underEnumeratedInterleavings() {
    new ModelCheckingOptions()
        .iterations(6)
        .invocationsPerIteration(30)
        .threads(2)
        .actorsPerThread(2)
        .actorsBefore(1)
        .actorsAfter(1)
        .check(Calls.class);
  }
}

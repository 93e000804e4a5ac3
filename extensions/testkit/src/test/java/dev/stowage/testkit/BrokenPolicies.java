package dev.stowage.testkit;

import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Policies with one fault each. */
public final class BrokenPolicies {
  private BrokenPolicies() {}

  public abstract static class Base implements PlacementPolicy {
    @Override
    public int id() {
      return 100;
    }

    @Override
    public String name() {
      return "broken";
    }
  }

  public static final class Unseeded extends Base {
    private final Random random = new Random();

    @Override
    public long score(RequestView request, MachineView machine) {
      return random.nextLong();
    }
  }

  public static final class DividesByWhatIsLeft extends Base {
    @Override
    public long score(RequestView request, MachineView machine) {
      return 1_000_000 / (machine.free().milliCpu() - request.resources().milliCpu());
    }
  }

  public static final class ClaimsToIgnoreTheRequest extends Base {
    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return request.resources().milliCpu() == 0 ? 0 : machine.id().hashCode();
    }
  }

  public static final class LooksForItsOwnLabel extends Base {
    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return request.labels().containsKey("in-no-history") ? machine.containerCount() : 0;
    }
  }

  public static final class ClaimsToIgnoreTheName extends Base {
    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return ((long) request.name().hashCode() + machine.id().hashCode()) % 2;
    }
  }

  /** Round robin through a count that outlives the instance. */
  public static final class SharesACount extends Base {
    private static final AtomicLong CALLS = new AtomicLong();

    @Override
    public long score(RequestView request, MachineView machine) {
      return CALLS.incrementAndGet() % 7;
    }
  }

  /** The same, kept per instance: only a dry run shows it. */
  public static final class ChangesWhileScoring extends Base {
    private long calls;

    @Override
    public long score(RequestView request, MachineView machine) {
      return ++calls % 7;
    }
  }

  public static final class TakesDeviceZero extends Base {
    @Override
    public long score(RequestView request, MachineView machine) {
      return 0;
    }

    @Override
    public List<Integer> chooseGpus(
        RequestView request, MachineView machine, List<Integer> candidates) {
      return IntStream.range(0, request.gpus().devices()).boxed().toList();
    }
  }

  public static final class OverflowsOnHugeMachines extends Base {
    @Override
    public long score(RequestView request, MachineView machine) {
      return Math.multiplyExact(machine.free().memoryBytes(), 10_000L);
    }
  }

  public static class SoundLearner extends Base implements LearningPolicy {
    private byte seen;

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return ((long) machine.id().hashCode() + seen) % 3;
    }

    @Override
    public boolean learn(RequestView request) {
      seen++;
      return true;
    }

    @Override
    public byte[] saveState() {
      return new byte[] {seen};
    }

    @Override
    public void restoreState(byte[] state) {
      seen = state[0];
    }
  }

  public static final class LearnsInSecret extends SoundLearner {
    @Override
    public boolean learn(RequestView request) {
      return !super.learn(request);
    }
  }

  public static final class ForgetsItsState extends SoundLearner {
    @Override
    public void restoreState(byte[] state) {}
  }
}

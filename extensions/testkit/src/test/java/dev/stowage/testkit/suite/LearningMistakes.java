package dev.stowage.testkit.suite;

import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.WorkTerms;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;

/** Learning policies that lose, hide or mishandle what they learn. */
public final class LearningMistakes {
  private LearningMistakes() {}

  /** Reports a change only when it first hears of a GPU model, though later counts score too. */
  public static final class WantedModels extends NamedPolicy implements LearningPolicy {
    private final Map<Integer, Integer> demand = new TreeMap<>();

    public WantedModels() {
      super(161, "wanted-models");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -10L * demand.getOrDefault(machine.gpuModel().hashCode(), 0)
          - machine.containerCount();
    }

    @Override
    public boolean learn(RequestView request) {
      int known = demand.size();
      request.gpus().models().forEach(model -> demand.merge(model.hashCode(), 1, Integer::sum));
      return demand.size() != known;
    }

    @Override
    public byte[] saveState() {
      ByteBuffer state = ByteBuffer.allocate(demand.size() * 2 * Integer.BYTES);
      demand.forEach((model, count) -> state.putInt(model).putInt(count));
      return state.array();
    }

    @Override
    public void restoreState(byte[] state) {
      demand.clear();
      ByteBuffer saved = ByteBuffer.wrap(state);
      while (saved.hasRemaining()) {
        demand.put(saved.getInt(), saved.getInt());
      }
    }
  }

  /** Restoring adds to the ports that it knows instead of replacing them: no lesson is undone. */
  public static final class KeepPortsFree extends NamedPolicy implements LearningPolicy {
    private final BitSet wanted = new BitSet();

    public KeepPortsFree() {
      super(162, "keep-ports-free");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long taken = machine.ports().stream().filter(port -> wanted.get(port.number())).count();
      return 10 * (taken - wanted.cardinality()) - machine.containerCount();
    }

    @Override
    public boolean learn(RequestView request) {
      request.ports().forEach(port -> wanted.set(port.number()));
      return !request.ports().isEmpty();
    }

    @Override
    public byte[] saveState() {
      return wanted.toByteArray();
    }

    @Override
    public void restoreState(byte[] state) {
      wanted.or(BitSet.valueOf(state));
    }
  }

  /** Saves its count of requests in one byte, so past 127 a restored copy is warming up again. */
  public static final class SpreadThenPack extends NamedPolicy implements LearningPolicy {
    private static final int WARM_UP = 20;
    private int seen;

    public SpreadThenPack() {
      super(163, "spread-then-pack");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return seen < WARM_UP ? machine.freeMilliCpu() : -machine.freeMilliCpu();
    }

    @Override
    public boolean learn(RequestView request) {
      seen++;
      return seen == WARM_UP;
    }

    @Override
    public byte[] saveState() {
      return new byte[] {(byte) seen};
    }

    @Override
    public void restoreState(byte[] state) {
      seen = state[0];
    }
  }

  /** Saves "image:count" lines and reads up to the first colon, which fails for a tagged image. */
  public static final class PopularImages extends NamedPolicy implements LearningPolicy {
    private final Map<String, Long> uses = new TreeMap<>();

    public PopularImages() {
      super(164, "popular-images");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.images().keySet().stream().mapToLong(i -> uses.getOrDefault(i, 0L)).sum();
    }

    @Override
    public boolean learn(RequestView request) {
      request.images().forEach(image -> uses.merge(image, 1L, Long::sum));
      return !request.images().isEmpty();
    }

    @Override
    public byte[] saveState() {
      StringBuilder text = new StringBuilder();
      uses.forEach((image, count) -> text.append(image).append(':').append(count).append('\n'));
      return text.toString().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void restoreState(byte[] state) {
      uses.clear();
      for (String line : new String(state, StandardCharsets.UTF_8).lines().toList()) {
        int colon = line.indexOf(':');
        uses.put(line.substring(0, colon), Long.parseLong(line.substring(colon + 1)));
      }
    }
  }

  /** Saves how many gang members it has seen, but not the size of the largest, which it scores. */
  public static final class RoomForGangs extends NamedPolicy implements LearningPolicy {
    private long members;
    private long largestMilliCpu;

    public RoomForGangs() {
      super(165, "room-for-gangs");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long left = machine.freeMilliCpu() - request.resources().milliCpu();
      return members > 0 && left < largestMilliCpu ? Long.MIN_VALUE : -left;
    }

    @Override
    public boolean learn(RequestView request) {
      if (request.terms().map(WorkTerms::gangSize).orElse(1) < 2) {
        return false;
      }
      members++;
      largestMilliCpu = Math.max(largestMilliCpu, request.resources().milliCpu());
      return true;
    }

    @Override
    public byte[] saveState() {
      return ByteBuffer.allocate(Long.BYTES).putLong(members).array();
    }

    @Override
    public void restoreState(byte[] state) {
      members = ByteBuffer.wrap(state).getLong();
    }
  }
}

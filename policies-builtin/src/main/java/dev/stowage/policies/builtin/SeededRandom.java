package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Picks uniformly among the feasible machines and devices. Each draw is a hash of the seed, the
 * container's name and the machine's id, so a dry run and the real one agree and nothing is stored.
 */
@AutoService(PlacementPolicy.class)
public final class SeededRandom extends BuiltinPolicy {
  private final long seed;

  public SeededRandom() {
    this(0);
  }

  private SeededRandom(long seed) {
    super(4, "random", "any, from a seed", ScoreScope.ANYTHING);
    this.seed = seed;
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return new SeededRandom(settings.getLong("seed", settings.seed()));
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return hash(hash(seed, request.name()), machine.id());
  }

  @Override
  public List<Integer> chooseGpus(
      RequestView request, MachineView machine, List<Integer> candidates) {
    List<Integer> shuffled = new ArrayList<>(candidates);
    Collections.shuffle(shuffled, new Random(score(request, machine)));
    return shuffled.subList(0, request.gpus().devices());
  }

  /** Not {@link String#hashCode}, under which ids such as "Aa" and "BB" would always tie. */
  private static long hash(long seed, String text) {
    long hash = scramble(seed);
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return scramble(hash);
  }

  /** The output function of SplitMix64. */
  private static long scramble(long bits) {
    bits += 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }
}

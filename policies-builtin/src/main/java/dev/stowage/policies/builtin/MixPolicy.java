package dev.stowage.policies.builtin;

import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;
import java.util.List;
import java.util.function.Function;

/**
 * A policy that scores by a model of the mix of requests: the one that it was given, or else those
 * seen so far.
 *
 * @param <M> what it works out from a mix
 */
abstract class MixPolicy<M> extends BuiltinPolicy implements LearningPolicy {
  private final Function<Mix, M> modelOf;
  private final boolean given;
  private Mix seen = new Mix();
  private Mix modelled;
  private M model;

  MixPolicy(
      int id,
      String name,
      String description,
      Function<Mix, M> modelOf,
      List<? extends RequestView> mix) {
    super(id, name, description, ScoreScope.SHAPE);
    this.modelOf = modelOf;
    this.given = !mix.isEmpty();
    this.modelled = Mix.of(mix);
    this.model = modelOf.apply(modelled);
  }

  /** Empty if the user would rather that it learnt. */
  static List<? extends RequestView> givenMix(Settings settings) {
    return settings.getBoolean("learn", false) ? List.of() : settings.mix();
  }

  final M model() {
    return model;
  }

  /** Each new model empties the engine's caches, so one is made only for every tenth more. */
  @Override
  public final boolean learn(RequestView request) {
    if (given) {
      return false;
    }
    seen.add(request);
    if (10 * seen.size() <= 11 * modelled.size()) {
      return false;
    }
    modelled = seen.copy();
    model = modelOf.apply(modelled);
    return true;
  }

  @Override
  public final byte[] saveState() {
    return Mix.save(given ? List.of(seen, seen) : List.of(seen, modelled));
  }

  @Override
  public final void restoreState(byte[] state) {
    List<Mix> saved = Mix.restore(state, 2);
    if (!given) {
      seen = saved.get(0);
      modelled = saved.get(1);
      model = modelOf.apply(modelled);
    }
  }
}

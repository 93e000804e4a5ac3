package dev.stowage.testkit.internal.check;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.stowage.core.Cluster;
import dev.stowage.core.Outcome;
import dev.stowage.core.Policies;
import dev.stowage.core.PolicyException;
import dev.stowage.core.Request;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.testkit.Rule;
import dev.stowage.testkit.internal.history.Prose;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.history.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plays a history on a fresh instance of a policy, in one of the ways that must all agree. */
final class Replay {
  enum Way {
    SCANNED("scoring every machine"),
    AGAIN("a second instance"),
    REVERSED("with the machines and the mix listed in reverse"),
    WITH_DRY_RUNS("with a dry run before each placement"),
    RENEWED("with a new instance, and any learning saved and restored"),
    BESIDE_ANOTHER("beside another cluster, with another seed and settings"),
    AS_DECLARED("the fast path");

    final String text;

    Way(String text) {
      this.text = text;
    }
  }

  /** A cluster, and the stand-in that it made. */
  private record Stage(Cluster cluster, StandIn policy) {}

  /**
   * About how many times a history gets a new instance, the last placement among them. Making one
   * may be slow.
   */
  private static final int RENEWALS = 3;

  private final Subject subject;
  private final Policies builtIns = Policies.discover();

  /** Of the replay under way. Read by the thread that watches for a hang. */
  private volatile List<Answer> answers = List.of();

  /** The reason of the last veto that any replay met. */
  volatile @Nullable String lastVeto;

  /** What was last said of each kind of exception, as the JVM empties one that is thrown often. */
  private final Map<Class<?>, String> lastWords = new ConcurrentHashMap<>();

  Replay(Subject subject) {
    this.subject = subject;
  }

  List<Answer> answersSoFar() {
    return List.copyOf(answers);
  }

  List<Answer> play(Script script, Way way) throws Breach {
    return play(script, way, subject::newInstance, Caller.PLAIN, false);
  }

  /**
   * @param audited whether to audit the ledger as it goes
   */
  List<Answer> play(
      Script script, Way way, Supplier<PlacementPolicy> factory, Caller caller, boolean audited)
      throws Breach {
    answers = Collections.synchronizedList(new ArrayList<>());
    try {
      Stage stage = stage(script, way, factory, caller);
      Cluster other = way == Way.BESIDE_ANOTHER ? otherCluster(script) : null;
      Audit audit = new Audit(script);
      Request previous = null;
      int placementsLeft = script.requests().size();
      int renewEvery = 1 + placementsLeft / (RENEWALS + 1);
      for (Step step : script.steps()) {
        if (other != null) {
          playBeside(step, other);
        }
        Request request = step instanceof Step.Place place ? place.request() : null;
        if (request != null) {
          if (way == Way.WITH_DRY_RUNS) {
            stage.cluster.explain(request, StandIn.NAME);
            stage.cluster.explain(requireNonNullElse(previous, request), StandIn.NAME);
          } else if (way == Way.RENEWED && --placementsLeft % renewEvery == 0) {
            renew(stage.policy, request);
          }
          stage.policy.scores = Map.of();
          previous = request;
        }
        Outcome outcome = step.apply(stage.cluster, StandIn.NAME);
        if (audited) {
          audit.after(step, stage.cluster);
        }
        answers.add(
            request == null ? Answer.NONE : new Answer(Prose.of(outcome), stage.policy.scores));
      }
      lastVeto = stage.policy.lastVeto == null ? lastVeto : stage.policy.lastVeto;
    } catch (PolicyException e) {
      throw new Breach(
          Rule.NEVER_THROWS,
          answers,
          (way == Way.SCANNED ? "" : way.text + ": ") + misdeed(e),
          e.getCause());
    } catch (AssertionError e) {
      throw new Breach(Rule.WITHIN_CAPACITY, answers, String.valueOf(e.getMessage()), e);
    }
    return answersSoFar();
  }

  private Stage stage(Script script, Way way, Supplier<PlacementPolicy> factory, Caller caller) {
    List<Request> mix = script.setup().withMix() ? script.requests() : List.of();
    List<StandIn> made = new ArrayList<>();
    try {
      Cluster cluster =
          Cluster.builder()
              .policies(
                  builtIns.with(
                      () ->
                          StandIn.unconfigured(factory, way != Way.AS_DECLARED, caller, made::add)))
              .configure(StandIn.NAME, subject.settingsWith(script.setup().settings()))
              .seed(script.setup().policySeed())
              .machines(way == Way.REVERSED ? Lists.reverse(script.machines()) : script.machines())
              .mix(way == Way.REVERSED ? Lists.reverse(mix) : mix)
              .build();
      return new Stage(cluster, made.get(0));
    } catch (IllegalArgumentException e) {
      // The settings are known to be good, so with a cause it is the seed or the mix that the
      // policy refuses.
      throw e.getCause() == null ? e : new PolicyException("threw " + e.getCause(), e.getCause());
    }
  }

  private static void renew(StandIn policy, Request next) {
    try {
      policy.renew(next);
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      throw new PolicyException("threw " + e, e);
    }
  }

  private @Nullable Cluster otherCluster(Script script) {
    Script.Setup setup = script.setup();
    Script.Setup other =
        new Script.Setup(
            setup.policySeed() + 1, !setup.withMix(), subject.otherSettingsThan(setup.settings()));
    try {
      return stage(script.withSetup(other), Way.SCANNED, subject::newInstance, Caller.PLAIN)
          .cluster;
    } catch (PolicyException forAHistoryOfItsOwnToFind) {
      return null;
    }
  }

  private static void playBeside(Step step, Cluster other) {
    try {
      step.apply(other, StandIn.NAME);
    } catch (PolicyException forAHistoryOfItsOwnToFind) {
      // The story would not show the cluster that it happened on.
    }
  }

  private String misdeed(PolicyException failure) {
    // The engine's message starts by naming the stand-in.
    String what =
        "the policy "
            + String.valueOf(failure.getMessage())
                .replaceFirst("^policy " + StandIn.NAME + " \\(.*?\\) ", "");
    Throwable cause = failure.getCause();
    if (cause == null) {
      return what;
    }
    if (cause.getStackTrace().length > 0) {
      lastWords.put(cause.getClass(), what + Frames.where(cause.getStackTrace()));
    }
    return lastWords.getOrDefault(cause.getClass(), what);
  }
}

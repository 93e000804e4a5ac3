package dev.stowage.testkit;

import static java.util.stream.Collectors.joining;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Measurements;
import dev.stowage.core.Outcome;
import dev.stowage.core.Request;
import dev.stowage.spi.Settings;
import dev.stowage.testkit.internal.history.Prose;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.history.Step;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Some machines, and what then happens to them. Immutable. Any step may be refused. */
public final class History {
  final Script script;

  History(Script script) {
    this.script = script;
  }

  /** Starts a history. */
  public static History on(Machine... machines) {
    return new History(
        new Script(OptionalLong.empty(), Script.Setup.PLAIN, List.of(machines), List.of()));
  }

  /**
   * A copy in which a verifier gives the policy this {@linkplain Settings#seed seed}, in place of
   * 0.
   */
  public History withSeed(long seed) {
    return with(new Script.Setup(seed, script.setup().withMix(), Map.of()), script.steps());
  }

  /**
   * A copy in which a verifier gives the policy all that it will be asked to place, as its
   * {@linkplain Settings#mix mix}.
   */
  public History withMix() {
    return with(new Script.Setup(script.setup().policySeed(), true, Map.of()), script.steps());
  }

  /** Then the policy is asked to place a request. */
  public History place(Request request) {
    return then(new Step.Place(request));
  }

  /** Then a container stops. */
  public History stop(String name) {
    return then(new Step.Stop(name));
  }

  /** Then a container is found running, which may overcommit its machine. */
  public History adopt(Request request, String machineId) {
    return then(new Step.Adopt(request, machineId));
  }

  /** Then a machine comes. */
  public History addMachine(Machine machine) {
    return then(new Step.AddMachine(machine));
  }

  /** Then a machine changes, which may overcommit it. */
  public History updateMachine(Machine machine) {
    return then(new Step.UpdateMachine(machine));
  }

  /** Then a machine goes, with all that is on it. */
  public History dropMachine(String id) {
    return then(new Step.DropMachine(id));
  }

  /** Then a machine reports what it has measured. */
  public History report(Measurements measurements) {
    return then(new Step.Report(measurements));
  }

  /** Then it is a later time, by which measurements may be stale. */
  public History setTime(Instant now) {
    return then(new Step.SetTime(now));
  }

  /** The machines at the start. */
  public List<Machine> machines() {
    return script.machines();
  }

  /**
   * Plays the steps on a cluster of {@link #machines}, calling back after each. A report, or a
   * change of the time, is accepted with no containers.
   */
  public void replay(Cluster cluster, String policy, Consumer<Outcome> afterEachStep) {
    script.steps().forEach(step -> afterEachStep.accept(step.apply(cluster, policy)));
  }

  private History then(Step step) {
    return with(script.setup(), Stream.concat(script.steps().stream(), Stream.of(step)).toList());
  }

  /** Once it is changed, no seed gives it. */
  private History with(Script.Setup setup, List<Step> steps) {
    return new History(new Script(OptionalLong.empty(), setup, script.machines(), steps));
  }

  @Override
  public String toString() {
    return Stream.concat(
            machines().stream().map(Prose::of), script.steps().stream().map(Step::text))
        .collect(joining("\n"));
  }
}

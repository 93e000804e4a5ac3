package dev.stowage.testkit;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some machines, and what then happens to them. Immutable. Any step may be refused. */
public final class History {
  /**
   * @param request set if the policy decides the step
   * @param mayOvercommit the machine that the step may rightly take over capacity
   */
  record Event(
      String text,
      BiFunction<Cluster, String, Outcome> action,
      @Nullable Request request,
      @Nullable String mayOvercommit) {}

  private final List<Machine> machines;
  private final List<Event> events;
  private final @Nullable Script script;

  private History(List<Machine> machines, List<Event> events, @Nullable Script script) {
    this.machines = machines;
    this.events = events;
    this.script = script;
  }

  /** Starts a history. */
  public static History on(Machine... machines) {
    return new History(List.of(machines), List.of(), null);
  }

  /** Then the policy is asked to place a request. */
  public History place(Request request) {
    return then(
        new Event(
            "place " + Prose.of(request),
            (cluster, policy) -> cluster.place(request, policy),
            request,
            null));
  }

  /** Then a container stops. */
  public History stop(String name) {
    return then(new Event("stop " + name, (cluster, policy) -> cluster.stop(name), null, null));
  }

  /** Then a container is found running, which may overcommit its machine. */
  public History adopt(Request request, String machineId) {
    return then(
        new Event(
            "adopt " + Prose.of(request) + " on " + machineId,
            (cluster, policy) -> cluster.adopt(request, machineId),
            null,
            machineId));
  }

  /** Then a machine comes. */
  public History addMachine(Machine machine) {
    return then(
        new Event(
            "add " + Prose.of(machine),
            (cluster, policy) -> cluster.addMachine(machine),
            null,
            null));
  }

  /** Then a machine changes, which may overcommit it. */
  public History updateMachine(Machine machine) {
    return then(
        new Event(
            "change to " + Prose.of(machine),
            (cluster, policy) -> cluster.updateMachine(machine),
            null,
            machine.id()));
  }

  /** Then a machine goes, with all that is on it. */
  public History dropMachine(String id) {
    return then(new Event("drop " + id, (cluster, policy) -> cluster.dropMachine(id), null, null));
  }

  /** The machines at the start. */
  public List<Machine> machines() {
    return machines;
  }

  /** Plays the steps on a cluster of {@link #machines}, calling back after each. */
  public void replay(Cluster cluster, String policy, Consumer<Outcome> afterEachStep) {
    events.forEach(event -> afterEachStep.accept(event.action.apply(cluster, policy)));
  }

  private History then(Event event) {
    List<Event> longer = new ArrayList<>(events);
    longer.add(event);
    return new History(machines, longer, null);
  }

  List<Event> events() {
    return events;
  }

  /** What a generated history came from, which is what can be shrunk and printed as code. */
  @Nullable Script script() {
    return script;
  }

  History from(Script origin) {
    return new History(machines, events, origin);
  }

  @Override
  public String toString() {
    return Stream.concat(machines.stream().map(Prose::of), events.stream().map(Event::text))
        .collect(Collectors.joining("\n"));
  }
}

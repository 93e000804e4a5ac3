package dev.stowage.planner;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Machine;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import java.util.List;
import java.util.function.Function;

/** A kind of machine that a plan may buy. Immutable. */
public final class Buyable {
  private final String name;
  private final Function<String, Machine> describe;
  private final int available;
  private final List<Request> daemons;

  private Buyable(
      String name, Function<String, Machine> describe, int available, List<Request> daemons) {
    this.name = name;
    this.describe = describe;
    this.available = available;
    this.daemons = daemons;
  }

  /** Any number of machines like a model, whose id names the kind and which has the price. */
  public static Buyable of(Machine model) {
    return of(model.id(), model::named);
  }

  /** The same for machines whose description depends on their id, as a host name does. */
  public static Buyable of(String name, Function<String, Machine> describe) {
    return new Buyable(
        requireNonNull(name, "name"),
        requireNonNull(describe, "describe"),
        Integer.MAX_VALUE,
        List.of());
  }

  /** A copy of which at most this many may be bought. */
  public Buyable withMax(int machines) {
    checkArgument(machines >= 0, "%s: the most machines cannot be negative", name);
    return new Buyable(name, describe, machines, daemons);
  }

  /**
   * A copy whose machines each come with these containers running, under the names {@code
   * NAME@MACHINE}.
   */
  public Buyable withDaemons(List<Request> daemons) {
    return new Buyable(name, describe, available, List.copyOf(daemons));
  }

  /** Its name. */
  public String name() {
    return name;
  }

  /** One of its machines. */
  public Machine machine(String id) {
    Machine machine = describe.apply(id);
    checkArgument(
        machine.id().equals(id), "the kind %s describes %s as %s", name, id, machine.id());
    return machine;
  }

  /** Starts a plan that adds one of its machines, with its daemons. */
  public Plan.Builder adding(String id) {
    Plan.Builder plan = Plan.builder().addMachine(machine(id));
    daemons.forEach(daemon -> plan.adopt(daemon.named(daemon.name() + "@" + id), id));
    return plan;
  }

  /** How many may be bought; {@link Integer#MAX_VALUE} for no limit. */
  public int max() {
    return available;
  }

  /** What each of its machines comes with. */
  public List<Request> daemons() {
    return daemons;
  }

  @Override
  public String toString() {
    return name;
  }
}

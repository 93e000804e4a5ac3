package dev.stowage.workloads;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.spi.MachineView;
import java.time.Duration;

/** A kind of machine that can be ordered. Immutable: each {@code with} gives a copy. */
public final class MachineType {
  /** The label with a machine's type. The autoscaler may remove any machine that has it. */
  public static final String LABEL = "machine-type";

  private final Machine model;

  private final Duration bootTime;
  private final int max;

  private MachineType(Machine model, Duration bootTime, int max) {
    this.model = model;

    this.bootTime = Checks.time(bootTime, model.id(), "the boot time");
    this.max = Checks.atLeast(0, max, model.id(), "the most machines");
  }

  /**
   * A type that boots at once, and has no limit.
   *
   * @param model what each machine is like; its id names the type
   * @throws IllegalArgumentException if the price is negative, or the model is cordoned
   */
  public static MachineType of(Machine model, double pricePerHour) {
    checkArgument(!model.cordoned(), "%s: a machine type cannot be cordoned", model.id());
    return new MachineType(
        model.toBuilder()
            .label(LABEL, model.id())
            .pricePerHour(Checks.amount(pricePerHour, model.id(), "the price"))
            .build(),
        Duration.ZERO,
        Integer.MAX_VALUE);
  }

  /** Sets the usual time from an order until the machine joins the cluster. */
  public MachineType withBootTime(Duration time) {
    return new MachineType(model, time, max);
  }

  /** Limits how many may be ordered or running. */
  public MachineType withMax(int machines) {
    return new MachineType(model, bootTime, machines);
  }

  /**
   * Says whether its provider may take its machines back. They then have the {@link
   * Scheduler#SPOT_LABEL}, and are bought only for work that can be evicted.
   */
  public MachineType withSpot(boolean spot) {
    Machine.Builder next = model.toBuilder().unlabel(Scheduler.SPOT_LABEL);
    return new MachineType(
        (spot ? next.label(Scheduler.SPOT_LABEL, "true") : next).build(), bootTime, max);
  }

  /** See {@link #withSpot}. */
  public boolean isSpot() {
    return model.labels().containsKey(Scheduler.SPOT_LABEL);
  }

  /** Its name. */
  public String name() {
    return model.id();
  }

  /**
   * A machine of this type, with its price and the {@link #LABEL}. A label of the model whose value
   * is {@link MachineView#ID_KEY}, such as a host name, gets the id.
   */
  public Machine machine(String id) {
    Machine machine = model.named(id);
    return !model.labels().containsValue(MachineView.ID_KEY)
        ? machine
        : machine.toBuilder()
            .labels(
                Maps.transformValues(
                    model.labels(), value -> value.equals(MachineView.ID_KEY) ? id : value))
            .build();
  }

  /** What each machine is like, under the type's name. */
  public Machine model() {
    return model;
  }

  /** What an hour of one machine costs. */
  public double pricePerHour() {
    return model.pricePerHour().orElseThrow();
  }

  /** The usual time from an order until the machine joins the cluster. */
  public Duration bootTime() {
    return bootTime;
  }

  /** Its limit; {@link Integer#MAX_VALUE} for none. */
  public int max() {
    return max;
  }

  @Override
  public String toString() {
    return name();
  }
}

package dev.stowage.simulator;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.internal.shared.Durations;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Workloads;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drives a real {@link Scheduler} in virtual time, from event to event. All that happens at one
 * instant is applied before it schedules, and the run ends when nothing more can happen.
 *
 * <p>Not thread-safe. It runs once, since it uses up its cluster.
 */
public final class Simulation {
  record Action(long millis, Consumer<Cluster> change) {}

  record Price(long millis, String type, double perHour) {}

  record Use(long millis, String container, Resources use) {}

  record Federation(String label, Supplier<Cluster.Builder> clusters) {}

  boolean offers;
  @Nullable Federation federation;
  final List<Use> uses = new ArrayList<>();
  final List<Price> prices = new ArrayList<>();
  final List<Window> windows = new ArrayList<>();
  @Nullable BiConsumer<Duration, List<CalendarEntry>> calendarWatcher;
  final Cluster cluster;
  final List<TimedWork> work;
  final List<Action> actions = new ArrayList<>();
  Consumer<Scheduler.Builder> options = builder -> {};
  Consumer<LogEntry> log = entry -> {};
  @Nullable BiConsumer<Duration, Figures> sampler;
  IntConsumer progress = done -> {};
  final OwnFigures figures = new OwnFigures();
  long until = Long.MAX_VALUE - 1;
  List<MachineType> machineTypes = List.of();
  Consumer<Workloads.Builder> controllers = builder -> {};
  @Nullable Scenario scenario;
  final TaskGraph graph;
  final Set<String> names;
  private boolean ran;

  private Simulation(Cluster cluster, List<TimedWork> work) {
    this.cluster = requireNonNull(cluster, "cluster");
    this.work = work.stream().sorted(comparingLong(each -> each.submitMillis)).toList();
    Map<String, List<String>> after = new LinkedHashMap<>();
    for (TimedWork each : work) {
      if (after.put(each.work().name(), each.after()) != null) {
        throw new IllegalArgumentException("the workload has " + each.work().name() + " twice");
      }
    }
    graph = TaskGraph.of(after);
    names = after.keySet();
  }

  /**
   * A simulation of some work, which is submitted in order of time and then as listed.
   *
   * @throws IllegalArgumentException if a name is repeated, or work is after an unknown name or
   *     itself
   */
  public static Simulation of(Cluster cluster, List<TimedWork> work) {
    return new Simulation(cluster, work);
  }

  /** Sets the scheduler's policy, queues and other options. */
  public Simulation scheduler(Consumer<Scheduler.Builder> options) {
    this.options = requireNonNull(options, "options");
    return this;
  }

  /**
   * Adds an autoscaler. Its machines are named {@code type-1} and so on, and boot in their type's
   * time.
   */
  public Simulation machineTypes(List<MachineType> types) {
    machineTypes = List.copyOf(types);
    return this;
  }

  /**
   * Changes what an hour of a {@linkplain #machineTypes machine type} costs from a time on. That
   * holds for its running machines too.
   */
  public Simulation price(Duration time, String type, double pricePerHour) {
    if (!(pricePerHour >= 0 && Double.isFinite(pricePerHour))) {
      throw new IllegalArgumentException(
          type + ": a price must be finite and not negative, not " + pricePerHour);
    }
    prices.add(
        new Price(
            Durations.millis("the time of a price", time),
            requireNonNull(type, "type"),
            pricePerHour));
    return this;
  }

  /**
   * Says what CPU and memory a container uses from a time on, until the next time that is given for
   * it. Before its first, it uses what it requests, and it never uses more than its limits. The
   * machines then report their use, as they also do if any work is revocable.
   */
  public Simulation use(Duration time, String container, Resources use) {
    if (use.anyNegative()) {
      throw new IllegalArgumentException(container + ": a use cannot be negative: " + use);
    }
    uses.add(
        new Use(
            Durations.millis("the time of a use", time),
            requireNonNull(container, "container"),
            use));
    return this;
  }

  /**
   * Asks for a window at time zero, before any work is submitted. Its times, like those of
   * deadlines, count from {@link Instant#EPOCH} as time zero.
   */
  public Simulation reserve(Window window) {
    windows.add(requireNonNull(window, "window"));
    return this;
  }

  /**
   * Sets a taker of the scheduler's calendar after each instant. Its times too count from {@link
   * Instant#EPOCH}.
   */
  public Simulation watchCalendar(BiConsumer<Duration, List<CalendarEntry>> taker) {
    calendarWatcher = requireNonNull(taker, "taker");
    return this;
  }

  /**
   * Has work start through offers: each leaf queue is a framework that takes what fits, where the
   * scheduler's policy prefers. Gangs are submitted to the scheduler. It goes only with plain timed
   * work.
   */
  public Simulation offers() {
    offers = true;
    return this;
  }

  /**
   * Gives each value of a machine label a scheduler of its own, behind one router. It goes only
   * with plain timed work.
   *
   * @param clusters gives each cell a builder with policies and settings, and no machines
   */
  public Simulation federate(String label, Supplier<Cluster.Builder> clusters) {
    federation =
        new Federation(requireNonNull(label, "label"), requireNonNull(clusters, "clusters"));
    return this;
  }

  /** Plays a scenario beside the timed work. The run ends with it. */
  public Simulation scenario(Scenario scenario) {
    this.scenario = requireNonNull(scenario, "scenario");
    return this;
  }

  /** Sets the options of the autoscaler and the scenario's controllers. */
  public Simulation controllers(Consumer<Workloads.Builder> options) {
    controllers = requireNonNull(options, "options");
    return this;
  }

  /** Changes the cluster at a time, such as by dropping the machines of a rack. */
  public Simulation at(Duration time, Consumer<Cluster> change) {
    actions.add(
        new Action(
            Durations.millis("the time of a change", time), requireNonNull(change, "change")));
    return this;
  }

  /** Ends the run at a time, even if more could happen. */
  public Simulation until(Duration time) {
    until = Durations.millis("the end of a run", time);
    return this;
  }

  /** Adds a taker of each entry, in the order in which they took effect. */
  public Simulation log(Consumer<LogEntry> log) {
    this.log = this.log.andThen(log);
    return this;
  }

  /**
   * Adds a taker of the scheduler's figures at some hundreds of times, from the first submission to
   * the end. They are closest where most happens, and no long quiet stretch is missed.
   */
  public Simulation sample(BiConsumer<Duration, Figures> taker) {
    sampler = sampler == null ? requireNonNull(taker, "taker") : sampler.andThen(taker);
    return this;
  }

  /**
   * Adds a figure of your own, whose {@linkplain SimulationResult#ownFigures mean over time} is
   * reported. It is worked out after each instant at which the cluster changes, and must be finite.
   */
  public Simulation figure(String name, ToDoubleFunction<Snapshot> figure) {
    figures.add(name, figure);
    return this;
  }

  /** Told, after each instant, how many containers have finished or been rejected. */
  public Simulation onProgress(IntConsumer progress) {
    this.progress = requireNonNull(progress, "progress");
    return this;
  }

  boolean measuresUse() {
    return !uses.isEmpty()
        || Stream.concat(
                work.stream().map(TimedWork::work),
                Stream.ofNullable(scenario)
                    .flatMap(each -> each.workloads().stream())
                    .flatMap(each -> each.templates().stream()))
            .anyMatch(each -> each.request().revocable());
  }

  /**
   * Runs it.
   *
   * @throws dev.stowage.core.PolicyException if a policy throws
   * @throws IllegalArgumentException if the scenario names a machine, queue or policy that does not
   *     exist
   * @throws IllegalStateException if it has run before
   */
  public SimulationResult run() {
    if (ran) {
      throw new IllegalStateException("a simulation runs once; make another, on a fresh cluster");
    }
    for (Price price : prices) {
      if (machineTypes.stream().noneMatch(type -> type.name().equals(price.type))) {
        throw new IllegalArgumentException(
            "there is a price for " + price.type + ", but no such machine type");
      }
    }
    if (offers || federation != null) {
      checkPlain();
    }
    ran = true;
    return new Replay(this).run();
  }

  private void checkPlain() {
    Map<String, Boolean> others = new LinkedHashMap<>();
    others.put("offers", offers && federation != null);
    others.put("a scenario", scenario != null);
    others.put("machine types", !machineTypes.isEmpty());
    others.put("reserved windows", !windows.isEmpty());
    others.put("measured use or revocable work", measuresUse());
    others.put("changes to the cluster", federation != null && !actions.isEmpty());
    others.forEach(
        (what, given) -> {
          if (given) {
            throw new IllegalArgumentException(
                (federation != null ? "a federation" : "offers")
                    + " cannot be simulated together with "
                    + what);
          }
        });
  }
}

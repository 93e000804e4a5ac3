package dev.stowage.scheduler;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Request;
import dev.stowage.scheduler.internal.shared.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A request for one container, with the terms on which it waits and runs. Immutable. */
public final class Work {

  /** The most characters in a {@linkplain Builder#payload payload}. */
  private static final int MAX_PAYLOAD = 65_536;

  private record Terms(
      @Nullable String queue,
      @Nullable String application,
      @Nullable String policy,
      int priority,
      boolean preemptible,
      boolean mayPreempt,
      boolean master,
      @Nullable Duration timeLimit,
      @Nullable String gang,
      int gangSize,
      @Nullable String gangWithin,
      List<String> gangNear,
      List<String> preferredMachines,
      @Nullable Instant deadline,
      @Nullable String window,
      int maxAttempts,
      String payload) {}

  private final Request request;
  private final Terms terms;

  private Work(Request request, Terms terms) {
    this.request = request;
    this.terms = terms;
  }

  /** Work for the default queue. */
  public static Work of(Request request) {
    return builder(request).build();
  }

  /** Starts work. Its name is the request's. */
  public static Builder builder(Request request) {
    return new Builder(request);
  }

  /** The same terms and shape under the names {@code name-0}, {@code name-1} and so on. */
  public List<Work> copies(int count) {
    checkArgument(count >= 0, "%s: the number of copies cannot be negative", name());
    return IntStream.range(0, count)
        .mapToObj(i -> new Work(request.named(name() + "-" + i), terms))
        .toList();
  }

  /** Starts work with the same terms for a request, which may be another. */
  public Builder toBuilder(Request request) {
    Builder builder = new Builder(request);
    builder.queue = terms.queue;
    builder.application = terms.application;
    builder.policy = terms.policy;
    builder.priority = terms.priority;
    builder.preemptible = terms.preemptible;
    builder.mayPreempt = terms.mayPreempt;
    builder.master = terms.master;
    builder.timeLimit = terms.timeLimit;
    builder.gang = terms.gang;
    builder.gangSize = terms.gangSize;
    builder.gangWithin = terms.gangWithin;
    builder.gangNear = terms.gangNear;
    builder.preferredMachines = terms.preferredMachines;
    builder.deadline = terms.deadline;
    builder.window = terms.window;
    builder.maxAttempts = terms.maxAttempts;
    builder.payload = terms.payload;
    return builder;
  }

  /** Its request's name. */
  public String name() {
    return request.name();
  }

  /** What it needs. */
  public Request request() {
    return request;
  }

  /** Its queue, if it names one. */
  public Optional<String> queue() {
    return Optional.ofNullable(terms.queue);
  }

  /** The application that it belongs to. */
  public Optional<String> application() {
    return Optional.ofNullable(terms.application);
  }

  /** Its policy, if not the scheduler's. */
  public Optional<String> policy() {
    return Optional.ofNullable(terms.policy);
  }

  /** Its priority within its queue. */
  public int priority() {
    return terms.priority;
  }

  /** Whether it may be evicted. */
  public boolean preemptible() {
    return terms.preemptible;
  }

  /** Whether it may evict others. */
  public boolean mayPreempt() {
    return terms.mayPreempt;
  }

  /** Whether it is its application's master. */
  public boolean master() {
    return terms.master;
  }

  /** The longest that it says it will run. */
  public Optional<Duration> timeLimit() {
    return Optional.ofNullable(terms.timeLimit);
  }

  /** The time by which it must have finished. */
  public Optional<Instant> deadline() {
    return Optional.ofNullable(terms.deadline);
  }

  /** The name of the {@link Window} whose room it uses. */
  public Optional<String> window() {
    return Optional.ofNullable(terms.window);
  }

  /** Its cap on attempts, if it has one. */
  public OptionalInt maxAttempts() {
    return terms.maxAttempts == 0 ? OptionalInt.empty() : OptionalInt.of(terms.maxAttempts);
  }

  /** The host's own data; empty unless set. */
  public String payload() {
    return terms.payload;
  }

  /** The gang that it starts with. */
  public Optional<String> gang() {
    return Optional.ofNullable(terms.gang);
  }

  /** How many start together; 1 without a gang. */
  public int gangSize() {
    return terms.gangSize;
  }

  /** The machine label in one of whose domains its gang must lie. */
  public Optional<String> gangWithin() {
    return Optional.ofNullable(terms.gangWithin);
  }

  /** The machine labels in whose domains its gang would like to lie, the narrowest first. */
  public List<String> gangNear() {
    return terms.gangNear;
  }

  /** The machines that it waits a while for. */
  public List<String> preferredMachines() {
    return terms.preferredMachines;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Work that && request.equals(that.request) && terms.equals(that.terms);
  }

  @Override
  public int hashCode() {
    return request.hashCode() * 31 + terms.hashCode();
  }

  @Override
  public String toString() {
    return request.toString();
  }

  /** Builds {@link Work}. A bad argument throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private final Request request;
    private @Nullable String queue;
    private @Nullable String application;
    private @Nullable String policy;
    private int priority;
    private boolean preemptible = true;
    private boolean mayPreempt = true;
    private boolean master;
    private @Nullable Duration timeLimit;
    private @Nullable String gang;
    private int gangSize = 1;
    private @Nullable String gangWithin;
    private List<String> gangNear = List.of();
    private List<String> preferredMachines = List.of();
    private @Nullable Instant deadline;
    private @Nullable String window;
    private int maxAttempts;
    private String payload = "";

    private Builder(Request request) {
      this.request = requireNonNull(request, "request");
    }

    /**
     * A leaf queue, by its path or, if unique, its name. Unless set it is the application's, else
     * the only leaf, else the one named {@code default}.
     */
    public Builder queue(String queue) {
      this.queue = requireNonNull(queue, "queue");
      return this;
    }

    /** A registered application. */
    public Builder application(String id) {
      this.application = requireNonNull(id, "id");
      return this;
    }

    /** A policy, by name or id, in place of the scheduler's. */
    public Builder policy(String policy) {
      this.policy = requireNonNull(policy, "policy");
      return this;
    }

    /** Higher goes first, and may evict lower in the same queue; 0 unless set. */
    public Builder priority(int priority) {
      this.priority = priority;
      return this;
    }

    /** Whether it may be evicted; true unless set. */
    public Builder preemptible(boolean preemptible) {
      this.preemptible = preemptible;
      return this;
    }

    /** Whether it may evict others; true unless set. A gang may only if all its members may. */
    public Builder mayPreempt(boolean mayPreempt) {
      this.mayPreempt = mayPreempt;
      return this;
    }

    /** Makes it its application's one master, which is never evicted. */
    public Builder master() {
      this.master = true;
      return this;
    }

    /**
     * Declares the longest it will run, which lets it backfill. The host enforces it, unless the
     * scheduler is {@linkplain Scheduler.Builder#enforceLimits told to}.
     */
    public Builder timeLimit(Duration limit) {
      Durations.millis(request.name() + ": a time limit", limit);
      this.timeLimit = limit;
      return this;
    }

    /**
     * Asks for a promise that it will have finished by a time. It needs a {@link #timeLimit}, and
     * is rejected at submission if it cannot be promised.
     */
    public Builder deadline(Instant finishBy) {
      Durations.millis(request.name() + ": a deadline", finishBy);
      this.deadline = finishBy;
      return this;
    }

    /**
     * Has it wait for a {@link Window}, and start in that window's room. Once the window has closed
     * it may be evicted for another window or a promise, even if it is not preemptible.
     */
    public Builder window(String name) {
      this.window = requireNonNull(name, "name");
      return this;
    }

    /**
     * Makes it one of {@code size} that start together, once all are submitted, and are evicted or
     * lost together. They share a queue and an application, and all have the highest one's
     * priority.
     */
    public Builder gang(String name, int size) {
      checkArgument(!name.isBlank(), "%s: its gang's name is blank", request.name());
      checkArgument(size > 0, "%s: its gang's size must be positive", request.name());
      this.gang = name;
      this.gangSize = size;
      return this;
    }

    /**
     * Keeps its gang on machines that have one value of a label, such as one rack. Of those that
     * have room it takes the fullest, and there the fewest racks and machines. All members must say
     * the same.
     */
    public Builder gangWithin(String label) {
      checkArgument(
          !label.isBlank(), "%s: the label that its gang must lie within is blank", request.name());
      this.gangWithin = label;
      return this;
    }

    /**
     * The same as a wish, for the first of these labels that has a domain with room. If none has,
     * the gang goes anywhere that {@link #gangWithin} allows.
     */
    public Builder gangNear(List<String> narrowestFirst) {
      checkArgument(
          narrowestFirst.stream().noneMatch(String::isBlank),
          "%s: a label that its gang should lie near is blank",
          request.name());
      this.gangNear = List.copyOf(narrowestFirst);
      return this;
    }

    /**
     * Waits a while for one of these machines, then a while for their racks, then goes anywhere. A
     * member of a gang tries the same places without waiting.
     */
    public Builder preferMachines(Collection<String> machineIds) {
      this.preferredMachines = List.copyOf(new TreeSet<>(machineIds));
      return this;
    }

    /**
     * Has it start again after a run that failed or was lost, until it has had this many
     * {@linkplain WorkSummary#attempts attempts}. Unless set, a failure ends it and a loss never
     * does. A gang has its members' lowest cap.
     */
    public Builder maxAttempts(int attempts) {
      checkArgument(attempts > 0, "%s: the cap on attempts must be positive", request.name());
      this.maxAttempts = attempts;
      return this;
    }

    /**
     * Text of the host's own, such as a command line, of up to 65,536 characters. It is stored with
     * the work and comes back with each start. Policies do not see it.
     */
    public Builder payload(String payload) {
      checkArgument(
          payload.length() <= MAX_PAYLOAD,
          "%s: a payload may have %s characters, not %s",
          request.name(),
          MAX_PAYLOAD,
          payload.length());
      this.payload = payload;
      return this;
    }

    /** The work. */
    public Work build() {
      checkArgument(
          !master || application != null, "%s: a master needs an application", request.name());
      checkArgument(!master || gang == null, "%s: a master cannot be in a gang", request.name());
      checkArgument(
          gang != null || (gangWithin == null && gangNear.isEmpty()),
          "%s: it says where its gang must lie, but has no gang",
          request.name());
      checkArgument(
          deadline == null || timeLimit != null,
          "%s: a deadline needs a time limit",
          request.name());
      checkArgument(
          deadline == null || window == null,
          "%s: it cannot have both a deadline and a window",
          request.name());
      checkArgument(
          !master || (deadline == null && window == null),
          "%s: a master cannot have a deadline or a window",
          request.name());
      checkArgument(
          !request.revocable() || (preemptible && !master && deadline == null && window == null),
          "%s: revocable work can be stopped at any time, so it must be preemptible, and cannot be a master or have a deadline or a window",
          request.name());
      return new Work(
          request,
          new Terms(
              queue,
              application,
              policy,
              priority,
              preemptible && !master,
              mayPreempt,
              master,
              timeLimit,
              gang,
              gangSize,
              gangWithin,
              gangNear,
              preferredMachines,
              deadline,
              window,
              maxAttempts,
              payload));
    }
  }
}

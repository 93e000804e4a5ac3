package dev.stowage.federation;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Note;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that have not ended. Each is kept as a note in the books, before any cell hears of it.
 */
final class Jobs {
  static final String PREFIX = "stowage.dev/router/";
  static final String JOB = PREFIX + "job/";
  private static final String TERM = PREFIX + "term";

  record Status(
      Work work,
      WorkState state,
      Optional<String> cell,
      String waitCode,
      Optional<Rejection> rejection)
      implements Routing {}

  record Refused(String code, String subject, String message) implements Rejection {}

  /** An application's home lasts for as long as it has work. */
  private static final class Home {
    int jobs;
    @Nullable CellState cell;
  }

  final Deque<Routing> untold = new ArrayDeque<>();

  private final Control control;
  private final Map<String, Job> byName = new HashMap<>();
  private final Map<String, Job> byGang = new HashMap<>();
  private final Map<String, Home> homes = new HashMap<>();

  /** By leaf, the containers that do not run. */
  final Multiset<String> idle = HashMultiset.create();

  private long lastNumber;

  Jobs(Control control) {
    this.control = control;
    // The clock keeps the numbers rising even if the books were not durable.
    long term = Math.max(1, control.clock().instant().getEpochSecond());
    for (Note earlier : control.notes(TERM)) {
      term = Math.max(term, Long.parseLong(earlier.values().get(0)) + 1);
    }
    control.putNote(new Note(TERM, List.of(Long.toString(term)), List.of()));
    lastNumber = term << 30;
  }

  /** For jobs, tickets and orders. It is higher than any from before a restart. */
  long nextNumber() {
    return ++lastNumber;
  }

  /** Those that the books have kept, oldest first. They are not yet counted in their cells. */
  List<Job> restore(Function<String, CellState> cells) {
    List<Job> jobs = new ArrayList<>();
    for (Note note : control.notes(JOB)) {
      List<String> words = note.values();
      Job job =
          new Job(Long.parseLong(note.key().substring(JOB.length())), words.get(0), note.work());
      job.cell = words.get(1).isEmpty() ? null : cells.apply(words.get(1));
      job.ticket = Long.parseLong(words.get(2));
      job.stage = Job.Stage.valueOf(words.get(3));
      job.cancelled = Boolean.parseBoolean(words.get(4));
      jobs.add(job);
    }
    jobs.sort(comparingLong(job -> job.number));
    for (Job job : jobs) {
      add(job);
      if (job.cell != null) {
        offerHome(job, job.cell, cell -> true);
      }
    }
    return jobs;
  }

  void save(Job job) {
    List<String> words =
        List.of(
            job.queue,
            job.cell == null ? "" : job.cell.id,
            Long.toString(job.ticket),
            job.stage.name(),
            Boolean.toString(job.cancelled));
    control.putNote(new Note(job.key, words, job.members()));
  }

  @Nullable Job named(String name) {
    return byName.get(name);
  }

  @Nullable Job ofGang(String gang) {
    return byGang.get(gang);
  }

  Collection<Job> all() {
    return byName.values();
  }

  void add(Job job) {
    Work first = job.members().get(0);
    job.members().forEach(each -> byName.put(each.name(), job));
    idle.add(job.queue, job.members().size());
    first.gang().ifPresent(gang -> byGang.put(gang, job));
    first.application().ifPresent(id -> homes.computeIfAbsent(id, unused -> new Home()).jobs++);
  }

  void addMembers(Job job, List<Work> more) {
    job.setMembers(Stream.concat(job.members().stream(), more.stream()).toList());
    more.forEach(each -> byName.put(each.name(), job));
    idle.add(job.queue, more.size());
  }

  void reject(Job job, String code, String message) {
    end(
        job,
        name -> WorkState.FAILED,
        Optional.of(new Refused(code, job.members().get(0).name(), message)));
  }

  /** Ends the members for which there is a state. Says whether any is left. */
  @CanIgnoreReturnValue
  boolean end(Job job, Function<String, @Nullable WorkState> stateOf) {
    return end(job, stateOf, Optional.empty());
  }

  @CanIgnoreReturnValue
  private boolean end(
      Job job, Function<String, @Nullable WorkState> stateOf, Optional<Rejection> rejection) {
    Work first = job.members().get(0);
    List<Work> left = new ArrayList<>();
    for (Work member : job.members()) {
      WorkState state = stateOf.apply(member.name());
      if (state == null) {
        left.add(member);
      } else {
        byName.remove(member.name());
        idle.remove(job.queue);
        untold.add(new Status(member, state, cellOf(job), "", rejection));
      }
    }
    if (!left.isEmpty()) {
      job.setMembers(left);
      save(job);
      return true;
    }
    first.gang().ifPresent(byGang::remove);
    first
        .application()
        .ifPresent(id -> homes.computeIfPresent(id, (key, home) -> --home.jobs == 0 ? null : home));
    control.removeNote(job.key);
    return false;
  }

  static Optional<String> cellOf(Job job) {
    return Optional.ofNullable(job.cell).map(CellState::id);
  }

  void tell(Job job) {
    job.members()
        .forEach(
            each -> untold.add(new Status(each, job.state(), cellOf(job), "", Optional.empty())));
  }

  @Nullable CellState homeOf(Job job) {
    return job.members().get(0).application().map(homes::get).map(home -> home.cell).orElse(null);
  }

  /** Makes a cell the home of a job's application, unless it has one that is still good. */
  void offerHome(Job job, CellState cell, Predicate<CellState> isGood) {
    Home home = job.members().get(0).application().map(homes::get).orElse(null);
    if (home != null && (home.cell == null || !isGood.test(home.cell))) {
      home.cell = cell;
    }
  }
}

package dev.stowage.federation;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.stowage.core.RequestShape;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkState;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One piece of work or a gang, which is always in one place. */
final class Job {
  static final Comparator<Job> ORDER =
      (one, other) ->
          one.priority != other.priority
              ? Integer.compare(other.priority, one.priority)
              : Long.compare(one.number, other.number);

  /** What decides where a job can go. */
  record Kind(List<RequestShape> shapes, Optional<String> within, Optional<String> policy) {}

  enum Stage {
    GATHERING,
    /** At the router. */
    HELD,
    SENT,
    WAITING,
    RUNNING
  }

  final long number;

  /** That of its note. */
  final String key;

  final String queue;
  final int priority;

  /** Those that have not ended. */
  private List<Work> members;

  private Resources amounts;
  private @Nullable Kind kind;

  Stage stage = Stage.HELD;
  @Nullable CellState cell;
  long ticket;
  boolean cancelled;

  /** Whether it has been recalled, and the cell for which, if any. */
  boolean recalled;

  @Nullable CellState target;

  /** How often it has moved since it last ran. */
  int moves;

  Job(long number, String queue, List<Work> members) {
    this.number = number;
    key = Jobs.JOB + number;
    this.queue = queue;
    this.members = members;
    amounts = sum(members);
    priority = members.get(0).priority();
  }

  static Resources sum(List<Work> work) {
    Resources sum = work.isEmpty() ? Resources.NONE : work.get(0).request().resources();
    for (int i = 1; i < work.size(); i++) {
      sum = sum.saturatedPlus(work.get(i).request().resources());
    }
    return sum;
  }

  List<Work> members() {
    return members;
  }

  void setMembers(List<Work> others) {
    members = others;
    amounts = sum(others);
    kind = null;
  }

  Resources amounts() {
    return amounts;
  }

  /** For counting it in, with 1, or out, with -1. */
  Resources amounts(int sign) {
    return sign > 0 ? amounts : Resources.NONE.minus(amounts);
  }

  WorkState state() {
    return stage == Stage.RUNNING ? WorkState.RUNNING : WorkState.WAITING;
  }

  Kind kind() {
    if (kind == null) {
      Work first = members.get(0);
      kind =
          new Kind(
              ImmutableList.copyOf(Lists.transform(members, each -> each.request().shape())),
              first.gangWithin(),
              first.policy());
    }
    return kind;
  }

  /**
   * As a cell is to take it: in its leaf, and as a whole gang though some members may have ended.
   */
  List<Work> forACell() {
    List<Work> all = new ArrayList<>(members.size());
    for (Work each : members) {
      Work.Builder work = each.toBuilder(each.request()).queue(queue);
      each.gang().ifPresent(gang -> work.gang(gang, members.size()));
      all.add(work.build());
    }
    return Collections.unmodifiableList(all);
  }
}

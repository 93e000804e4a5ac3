package dev.stowage.kubernetes.internal.control;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Takes each grant from the scheduler to the API server, and learns what came of it. */
final class Binds {
  /** Few enough that a decision is still fresh when it is sent. */
  private static final int MOST_SENT = 64;

  private static final int MOST_UNSENT = 64;

  private final World world;

  private final Bookings bookings;
  private final Timers timers;
  private final Calls calls;

  private final Set<PodState> unsent = new LinkedHashSet<>();

  /** Grants that wait for volumes, their own or their gang's. */
  private final Set<PodState> parked = new HashSet<>();

  /** Those among them that wait for their own. */
  private final Set<PodState> blocking = new HashSet<>();

  /** Nodes that have changed under the grants that are not sent yet. */
  private Set<String> disturbed = new HashSet<>();

  private int sent;

  Binds(World world, Bookings bookings, Timers timers, Calls calls) {

    this.world = world;

    this.bookings = bookings;
    this.timers = timers;
    this.calls = calls;
  }

  /** How many more grants are welcome beside some other writes. None until it is worth a round. */
  int wanted(int otherWrites) {
    int backlog = unsent.size() + otherWrites;
    return backlog > MOST_UNSENT / 2 ? 0 : MOST_UNSENT - backlog;
  }

  void granted(PodState pod, String node) {
    bookings.granted(pod, node);
    boolean blocked =
        !blocking.isEmpty() && world.gangOf(pod).stream().anyMatch(blocking::contains);
    (blocked ? parked : unsent).add(pod);
  }

  void disturb(String node) {
    if (!unsent.isEmpty()) {
      disturbed.add(node);
    }
  }

  /** Keeps a grant that has not been sent, and those of its gang, until it is resumed. */
  void park(PodState pod) {
    blocking.add(pod);
    world.gangOf(pod).stream().filter(unsent::remove).forEach(parked::add);
  }

  boolean isParked(PodState pod) {
    return parked.contains(pod);
  }

  /** Its gang is sent once no member blocks it. */
  void resume(PodState pod) {
    blocking.remove(pod);

    List<PodState> gang = world.gangOf(pod);
    if (gang.stream().noneMatch(blocking::contains)) {
      for (PodState each : gang) {
        if (parked.remove(each)) {
          each.preparing = null;
          unsent.add(each);
          disturb(each.assumed);
        }
      }
    }
  }

  /** Takes back a grant that has not been sent, with those of its gang. Says whether it could. */
  @CanIgnoreReturnValue
  boolean revoke(PodState pod) {
    if (!(unsent.contains(pod) || parked.contains(pod)) || !pod.isAssumed()) {
      return false;
    }
    for (PodState each : world.gangOf(pod)) {
      blocking.remove(each);
      if (unsent.remove(each) || parked.remove(each)) {
        world.assume(each, "");
      }
    }
    return true;
  }

  /**
   * A pod is about to go, or has been bound by another. A gang that waited with it is decided
   * afresh.
   */
  void abandon(PodState pod) {
    if (parked.contains(pod)) {
      revoke(pod);
    }
  }

  /** Takes back the grants that others have spoilt, the newest first. */
  void review() {
    if (disturbed.isEmpty()) {
      return;
    }
    for (PodState pod : Lists.reverse(List.copyOf(unsent))) {
      if (pod.isAssumed() && disturbed.contains(pod.assumed) && !stillFits(pod)) {
        revoke(pod);
        bookings.sync();
      }
    }
    disturbed = new HashSet<>();
  }

  private boolean stillFits(PodState pod) {
    List<PodState> absent = new ArrayList<>(world.nomineesBelow(pod.assumed, pod.seen.priority()));
    absent.add(pod);
    return pod.booked != null && bookings.fitsWithout(absent, pod.booked.request(), pod.assumed);
  }

  void send() {
    for (Iterator<PodState> pods = unsent.iterator(); sent < MOST_SENT && pods.hasNext(); ) {
      PodState pod = pods.next();
      pods.remove();
      if (pod.isAssumed()) {
        String node = pod.assumed;
        sent++;
        calls.bind(pod.seen, node, reply -> answered(pod, node, reply));
      }
    }
  }

  private void answered(PodState pod, String node, Reply reply) {
    sent--;
    if (reply.kind() == Reply.Kind.DONE) {
      calls.note(pod.seen, Calls.Note.SCHEDULED, "bound to " + node);
    } else if (!pod.isAssumed()) {
      return;
    } else if (reply.kind() == Reply.Kind.BUSY) {
      unsent.add(pod);
      disturb(node);
    } else if (reply.kind() == Reply.Kind.UNKNOWN) {
      askLater(pod, reply.detail());
    } else {
      failed(pod, reply.detail());
    }
  }

  /** The room stays taken until the bind can no longer land, and the API server says it has not. */
  private void askLater(PodState pod, String cause) {
    timers.after(
        calls.settleTime(),
        () -> {
          if (pod.isAssumed()) {
            calls.findNode(pod.seen, reply -> found(pod, cause, reply));
          }
        });
  }

  private void found(PodState pod, String cause, Reply reply) {
    if (!pod.isAssumed()) {
      return;
    }
    if (reply.kind() == Reply.Kind.DONE && !reply.detail().isEmpty()) {
      if (!reply.detail().equals(pod.assumed)) {
        world.assume(pod, reply.detail());
      }
      disturb(reply.detail());
    } else if (reply.kind() == Reply.Kind.DONE || reply.kind() == Reply.Kind.GONE) {
      failed(pod, cause);
    } else {
      askLater(pod, cause);
    }
  }

  private void failed(PodState pod, String cause) {
    bookings.setBack(pod, new Why(Why.BIND_FAILED, cause));
  }
}

package dev.stowage.federation;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Note;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkState;
import dev.stowage.scheduler.WorkSummary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The router's work in one cell. Each ticket is a note of the cell's scheduler until its end has
 * been heard.
 */
final class Tickets {
  private static final String TICKET = LocalCell.PREFIX + "ticket/";

  private static final String APPLICATION = LocalCell.PREFIX + "application/";

  private static final class Ticket {
    final long number;
    final String key;
    final List<String> names;
    Map<String, WorkState> ended = Map.of();
    CellReport.Stage stage = CellReport.Stage.WAITING;
    String code = "";
    String message = "";
    String application = "";

    /** The first report that had its present state. */
    long reportedIn;

    Ticket(long number, List<String> names) {
      this.number = number;
      key = TICKET + number;
      this.names = names;
    }

    /** Reports share the map, so it is never changed. */
    void end(String name, WorkState state) {
      ended =
          ended.isEmpty()
              ? Map.of(name, state)
              : ImmutableMap.<String, WorkState>builder()
                  .putAll(ended)
                  .put(name, state)
                  .buildKeepingLast();
    }

    boolean isOver() {
      return stage != CellReport.Stage.WAITING && stage != CellReport.Stage.RUNNING;
    }

    List<String> live() {
      return names.stream().filter(name -> !ended.containsKey(name)).toList();
    }
  }

  private final Scheduler scheduler;
  private final Control control;
  private final Map<Long, Ticket> all = new LinkedHashMap<>();
  private final Map<String, Ticket> byName = new HashMap<>();
  private final Set<Ticket> unheard = new LinkedHashSet<>();

  /**
   * Of each ticket. One that was registered here is unregistered with its last, or its queue could
   * never go.
   */
  private final Multiset<String> applications = HashMultiset.create();

  private final Set<String> registered = new HashSet<>();
  private volatile boolean anyUnreported;

  Tickets(Scheduler scheduler) {
    this.scheduler = scheduler;
    control = scheduler.control();
    control
        .notes(APPLICATION)
        .forEach(note -> registered.add(note.key().substring(APPLICATION.length())));
    control.notes(TICKET).forEach(this::restore);
  }

  /**
   * A note is its stage, its rejection, its application, and each member's name and end. Work that
   * has gone since has ended.
   */
  private void restore(Note note) {
    List<String> words = note.values();
    List<List<String>> members = Lists.partition(words.subList(4, words.size()), 2);
    Ticket ticket =
        new Ticket(
            Long.parseLong(note.key().substring(TICKET.length())),
            members.stream().map(pair -> pair.get(0)).toList());
    ticket.stage = CellReport.Stage.valueOf(words.get(0));
    ticket.code = words.get(1);
    ticket.message = words.get(2);
    ticket.application = words.get(3);
    applications.add(ticket.application);
    members.stream()
        .filter(pair -> !pair.get(1).isEmpty())
        .forEach(pair -> ticket.end(pair.get(0), WorkState.valueOf(pair.get(1))));
    all.put(ticket.number, ticket);
    changed(ticket);
    if (!ticket.isOver()) {
      ticket.live().forEach(name -> byName.put(name, ticket));
      catchUp(ticket);
    }
  }

  private void save(Ticket ticket) {
    List<String> words =
        new ArrayList<>(
            List.of(ticket.stage.name(), ticket.code, ticket.message, ticket.application));
    for (String name : ticket.names) {
      words.add(name);
      words.add(
          ticket.ended.containsKey(name) ? requireNonNull(ticket.ended.get(name)).name() : "");
    }
    control.putNote(new Note(ticket.key, words, List.of()));
  }

  /** Asks the scheduler, which may be ahead of its events. */
  private void catchUp(Ticket ticket) {
    for (String name : ticket.live()) {
      set(ticket, name, scheduler.find(name).map(WorkSummary::state).orElse(WorkState.FINISHED));
    }
  }

  private void set(Ticket ticket, String name, WorkState state) {
    if (state == WorkState.WAITING || state == WorkState.RUNNING) {
      ticket.stage =
          state == WorkState.RUNNING ? CellReport.Stage.RUNNING : CellReport.Stage.WAITING;
    } else {
      byName.remove(name);
      ticket.end(name, state);
      ticket.stage =
          ticket.ended.size() == ticket.names.size() ? CellReport.Stage.ENDED : ticket.stage;
      // Its name may be used again before the router has heard of the rest.
      if (ticket.names.size() > 1) {
        save(ticket);
      }
    }
    changed(ticket);
  }

  private void changed(Ticket ticket) {
    ticket.reportedIn = Long.MAX_VALUE;
    unheard.add(ticket);
    anyUnreported = true;
  }

  void hear(Event event) {
    Ticket ticket = event.work().isEmpty() ? null : byName.get(event.subject());
    WorkState state =
        ticket == null
            ? null
            : switch (event.kind()) {
              case STARTED, RECOVERED -> WorkState.RUNNING;
              case EVICTED, LOST, RETRYING -> WorkState.WAITING;
              case FINISHED ->
                  scheduler
                      .find(event.subject())
                      .map(WorkSummary::state)
                      .filter(WorkState.SUCCEEDED::equals)
                      .orElse(WorkState.FINISHED);
              case CANCELLED -> WorkState.CANCELLED;
              case FAILED, TIMED_OUT, REJECTED -> WorkState.FAILED;
              default -> null;
            };
    if (ticket != null && state != null) {
      set(ticket, event.subject(), state);
    }
  }

  /** Without a lease it is given straight back. */
  void assign(CellOrders.Assignment assignment, boolean leased) {
    Ticket known = all.get(assignment.ticket());
    if (known != null) {
      changed(known);
      return;
    }
    Ticket ticket =
        new Ticket(
            assignment.ticket(), List.copyOf(Lists.transform(assignment.work(), Work::name)));
    ticket.application = assignment.work().get(0).application().orElse("");
    applications.add(ticket.application);
    Optional<Rejection> rejection = leased ? submit(assignment.work()) : Optional.empty();
    if (rejection.isPresent()) {
      ticket.stage = CellReport.Stage.REJECTED;
      ticket.code = rejection.get().code();
      ticket.message = rejection.get().message();
    } else if (leased) {
      ticket.names.forEach(name -> byName.put(name, ticket));
    } else {
      ticket.stage = CellReport.Stage.RETURNED;
    }
    all.put(ticket.number, ticket);
    save(ticket);
    changed(ticket);
  }

  /** An application that the cell's host has not registered gets no budget and no cap. */
  private Optional<Rejection> submit(List<Work> work) {
    Optional<Rejection> rejection = scheduler.submit(work);
    if (rejection.isEmpty() || !rejection.get().code().equals("unknown-application")) {
      return rejection;
    }
    Work first = work.get(0);
    String id = first.application().orElseThrow();
    registered.add(id);
    control.putNote(new Note(APPLICATION + id, List.of(), List.of()));
    return scheduler
        .register(Application.of(id, first.queue().orElseThrow()), event -> {})
        .or(() -> scheduler.submit(work));
  }

  /**
   * With {@code evenIfRunning} false, only work that still waits. One that was never assigned is as
   * good as given back.
   */
  void giveBack(long number, boolean evenIfRunning) {
    Ticket ticket = all.computeIfAbsent(number, unused -> new Ticket(number, List.of()));
    changed(ticket);
    if (ticket.isOver()) {
      return;
    }
    catchUp(ticket);
    if (!ticket.isOver() && (evenIfRunning || ticket.stage == CellReport.Stage.WAITING)) {
      for (String name : ticket.live()) {
        byName.remove(name);
        scheduler.cancel(name);
      }
      ticket.stage = CellReport.Stage.RETURNED;
      save(ticket);
    }
  }

  boolean anyLive() {
    return !byName.isEmpty();
  }

  void giveBackAll() {
    all.values().stream()
        .filter(ticket -> !ticket.isOver())
        .toList()
        .forEach(ticket -> giveBack(ticket.number, true));
  }

  /** The router has taken in the report with this number. */
  void heard(long number) {
    for (Iterator<Ticket> tickets = unheard.iterator(); tickets.hasNext(); ) {
      Ticket ticket = tickets.next();
      if (ticket.reportedIn <= number) {
        tickets.remove();
        if (ticket.isOver()) {
          all.remove(ticket.number);
          control.removeNote(ticket.key);
          if (applications.remove(ticket.application, 1) == 1
              && registered.remove(ticket.application)) {
            scheduler.unregister(ticket.application);
            control.removeNote(APPLICATION + ticket.application);
          }
        }
      }
    }
  }

  void reportAllAgain() {
    all.values().forEach(this::changed);
  }

  boolean anyUnreported() {
    return anyUnreported;
  }

  List<CellReport.TicketStatus> report(long number) {
    anyUnreported = false;
    List<CellReport.TicketStatus> standings = new ArrayList<>();
    for (Ticket ticket : unheard) {
      ticket.reportedIn = Math.min(ticket.reportedIn, number);
      standings.add(
          new CellReport.TicketStatus(
              ticket.number, ticket.stage, ticket.ended, ticket.code, ticket.message));
    }
    return Collections.unmodifiableList(standings);
  }
}

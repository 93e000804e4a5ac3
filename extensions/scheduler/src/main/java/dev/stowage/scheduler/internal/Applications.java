package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.ReasonCodes;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Event;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The registered applications. */
final class Applications {
  private final QueueTree tree;
  private final Lifecycle lifecycle;
  private final Map<String, App> byId = new LinkedHashMap<>();

  Applications(QueueTree tree, Lifecycle lifecycle) {
    this.tree = tree;
    this.lifecycle = lifecycle;
  }

  Collection<App> all() {
    return byId.values();
  }

  @Nullable App find(String id) {
    return byId.get(id);
  }

  App get(String id) throws Rejected {
    App app = byId.get(id);
    if (app == null) {
      throw new Rejected("unknown-application", "no application " + id + " is registered");
    }
    return app;
  }

  /** Says whether a disruption budget grew. */
  boolean register(Application spec, Consumer<Event> listener) throws Rejected {
    App known = byId.get(spec.id());
    // The same words may mean another queue, or none, since the queues were changed.
    boolean sameQueue = known != null && requireNonNull(known.spec).queue().equals(spec.queue());
    return register(
        spec,
        known != null && sameQueue ? known.queue : tree.leafFor(spec.queue().orElse(null)),
        listener);
  }

  boolean register(Application spec, QueueNode queue, @Nullable Consumer<Event> listener)
      throws Rejected {
    App app = byId.computeIfAbsent(spec.id(), id -> new App(spec, queue));
    if (app.queue != queue) {
      throw new Rejected(
          ReasonCodes.NAME_IN_USE, "an application in queue " + app.queue.path + " has this id");
    }
    boolean grew = spec.disruptionBudget() > app.disruptionBudget();
    app.spec = spec;
    app.listener = listener;
    return grew;
  }

  boolean unregister(String id) {
    App app = byId.get(id);
    if (app == null) {
      return false;
    }
    for (Task task : List.copyOf(app.tasks)) {
      lifecycle.end(task, Event.Kind.CANCELLED, "its application was unregistered");
    }
    byId.remove(id);
    return true;
  }
}

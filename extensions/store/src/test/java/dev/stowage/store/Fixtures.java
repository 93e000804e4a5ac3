package dev.stowage.store;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.Run;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;

final class Fixtures {
  private Fixtures() {}

  static Machine machine(String id, int cpus) {
    return Machine.of(id, Resources.ofUnits(cpus, 0));
  }

  static Request request(String name, int cpus) {
    return Request.of(name, Resources.ofUnits(cpus, 0));
  }

  static Work work(String name, int cpus) {
    return Work.of(request(name, cpus));
  }

  static ContainerId idOf(Scheduler scheduler, String name) {
    return ContainerId.of(scheduler.status(name).orElseThrow().container().orElseThrow());
  }

  /** Goes behind the store's back. */
  static void sql(String url, String statement) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement each = connection.createStatement()) {
      each.execute(statement);
    }
  }

  /** A runtime that only takes note. */
  static final class Noted implements ContainerRuntime {
    final Map<String, Run> running = new TreeMap<>();

    @Override
    public void start(Run run) {
      running.put(run.id().name(), run);
    }

    @Override
    public void stop(Run run) {
      running.remove(run.id().name());
    }
  }
}

package dev.stowage.reports;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import dev.stowage.reports.internal.Page;
import dev.stowage.reports.internal.Recording;
import dev.stowage.reports.internal.SimulationAnswer;
import dev.stowage.reports.internal.SimulationCharts;
import dev.stowage.reports.internal.shared.SimulationReport;
import dev.stowage.scheduler.QueueFigures;
import dev.stowage.simulator.Simulation;
import dev.stowage.simulator.SimulationResult;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/**
 * The page of {@code stowage simulate --report}: one or more runs, side by side. Not thread-safe.
 */
public final class SimulationPage {
  private final List<SimulationCharts.Run> runs = new ArrayList<>();

  /** Starts a page with no runs. */
  public SimulationPage() {}

  /**
   * Runs a simulation and adds it to the page. This takes the place of any {@linkplain
   * Simulation#sample sampler} or {@linkplain Simulation#watchCalendar watcher of the calendar}
   * that it had.
   *
   * @param name what the charts call the run, such as its policy. All runs must have the same
   *     queues
   */
  public SimulationResult run(String name, Simulation simulation) {
    Recording recording = new Recording();
    SimulationResult result =
        simulation.sample(recording::sample).watchCalendar(recording.calendar::follow).run();
    checkArgument(
        runs.isEmpty() || queuesOf(result).equals(queuesOf(runs.get(0).result())),
        "run %s has other queues than the first",
        name);
    runs.add(new SimulationCharts.Run(SimulationReport.of(name, result), result, recording));
    return result;
  }

  private static List<String> queuesOf(SimulationResult result) {
    return result.figures().queues().stream().map(QueueFigures::path).toList();
  }

  /**
   * Writes the page, and leaves the writer open.
   *
   * @param inputs the names of the files or other sources, which the page lists
   * @throws IllegalStateException if it has no run
   */
  public void write(Writer out, List<String> inputs) throws IOException {
    checkState(!runs.isEmpty(), "a page needs at least one run");
    Page.write(out, SimulationAnswer.of(runs), new SimulationCharts(runs).content(inputs));
  }
}

package dev.stowage.cli.simulate;

import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The queues that a workload names, as equals, for a run with no queue file. */
final class ImpliedQueues {
  private ImpliedQueues() {}

  static List<QueueSpec> of(List<Work> work) {
    List<List<String>> paths =
        work.stream()
            .filter(each -> each.queue().isPresent() || each.window().isEmpty())
            .map(each -> each.queue().orElse("default").replaceFirst("^root\\.", ""))
            .distinct()
            .map(path -> List.of(path.split("\\.", 32)))
            .toList();
    return under(paths.isEmpty() ? List.of(List.of("default")) : paths, 0);
  }

  private static List<QueueSpec> under(List<List<String>> paths, int depth) {
    List<QueueSpec> queues = new ArrayList<>();
    paths.stream()
        .filter(path -> path.size() > depth)
        .collect(Collectors.groupingBy(path -> path.get(depth), TreeMap::new, Collectors.toList()))
        .forEach(
            (name, below) -> {
              QueueSpec.Builder queue = QueueSpec.builder(name);
              under(below, depth + 1).forEach(queue::child);
              queues.add(queue.build());
            });
    return queues;
  }
}

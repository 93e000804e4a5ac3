package dev.stowage.benchmarks.planning;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A published vector packing instance, with its items shuffled. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Instance(long[] capacity, List<long[]> items) {
  /** An instance's line in the summary of its set. */
  record Known(Path file, int optimum, int bestPublished) {}

  /**
   * Every {@code step}th instance of a set whose optimum is known and whose sizes are all positive.
   */
  static List<Known> sample(Path folder, Path summary, int step) throws IOException {
    Map<String, Path> files;
    try (Stream<Path> all = Files.walk(folder)) {
      files =
          all.filter(each -> each.toString().endsWith(".vbp"))
              .collect(toMap(MoreFiles::getNameWithoutExtension, each -> each));
    }
    List<Known> known = new ArrayList<>();
    for (String line : Iterables.skip(Files.readAllLines(summary), 1)) {
      List<String> cells = Splitter.on('\t').splitToList(line);
      Known one =
          new Known(
              requireNonNull(files.get(cells.get(0)), cells.get(0)),
              Integer.parseInt(cells.get(2)),
              Integer.parseInt(cells.get(3)));
      if (one.optimum > 0 && !Files.readString(one.file).contains("-")) {
        known.add(one);
      }
    }
    return IntStream.range(0, known.size())
        .filter(i -> i % step == 0)
        .mapToObj(known::get)
        .toList();
  }

  static Instance read(Path file) throws IOException {
    try (Scanner in = new Scanner(file, UTF_8)) {
      int dimensions = in.nextInt();
      long[] capacity = LongStream.generate(in::nextLong).limit(dimensions).toArray();
      List<long[]> items = new ArrayList<>();
      for (int lines = in.nextInt(); lines > 0; lines--) {
        long[] size = LongStream.generate(in::nextLong).limit(dimensions).toArray();
        items.addAll(Collections.nCopies(in.nextInt(), size));
      }
      Collections.shuffle(items, new Random(1));
      return new Instance(capacity, items);
    }
  }

  /**
   * The machines that the planner uses, of as many as there are items, once the ledger has taken
   * its plan.
   */
  int machinesUsed(double effort) {
    Cluster cluster = Cluster.builder().build();
    IntStream.range(0, items.size())
        .forEach(i -> cluster.addMachine(Machine.of("m" + i, resources(capacity))).orThrow());
    List<Request> requests =
        IntStream.range(0, items.size())
            .mapToObj(i -> Request.of("c" + i, resources(items.get(i))))
            .toList();
    Solution solution =
        Planner.on(cluster).place(requests).goals(Goal.fewestMachines()).effort(effort).solve();
    checkState(
        cluster.commit(solution.plan()).orThrow().containers().size() == items.size(),
        "not all are placed");
    return Set.copyOf(solution.placements().values()).size();
  }

  private static Resources resources(long[] amounts) {
    Resources all = Resources.of(amounts[0], amounts[1]);
    for (int d = 2; d < amounts.length; d++) {
      all = all.with("r" + d, amounts[d]);
    }
    return all;
  }
}

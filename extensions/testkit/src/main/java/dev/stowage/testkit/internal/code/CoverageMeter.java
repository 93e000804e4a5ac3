package dev.stowage.testkit.internal.code;

import dev.stowage.spi.PlacementPolicy;
import dev.stowage.testkit.Coverage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IBundleCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.data.SessionInfoStore;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.LoggerRuntime;
import org.jacoco.core.runtime.RuntimeData;
import org.objectweb.asm.tree.ClassNode;

/** A copy of a policy that JaCoCo has instrumented, and what of it has run. It needs no agent. */
public final class CoverageMeter implements AutoCloseable {
  private record Counted(
      int lines,
      int linesRun,
      int branches,
      int branchesTaken,
      Map<String, List<Integer>> linesNeverRun,
      Map<String, List<Integer>> linesPartlyRun)
      implements Coverage {}

  private final PolicyClasses classes;
  private final LoggerRuntime runtime = new LoggerRuntime();
  private final RuntimeData data = new RuntimeData();
  private final Optional<Supplier<PlacementPolicy>> copy;

  public CoverageMeter(PolicyClasses classes) {
    this.classes = classes;
    try {
      runtime.startup(data);
    } catch (Exception e) {
      throw new IllegalStateException("JaCoCo cannot start", e);
    }
    Instrumenter instrumenter = new Instrumenter(runtime);
    copy =
        classes.copy(
            file -> {
              try {
                return instrumenter.instrument(file, "the policy");
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  /** Empty if the policy cannot be copied. */
  public Optional<Supplier<PlacementPolicy>> copy() {
    return copy;
  }

  public Coverage read() {
    ExecutionDataStore executed = new ExecutionDataStore();
    data.collect(executed, new SessionInfoStore(), false);
    CoverageBuilder builder = new CoverageBuilder();
    Analyzer analyzer = new Analyzer(executed, builder);
    for (ClassNode node : classes.nodes()) {
      try {
        analyzer.analyzeClass(classes.file(node.name).orElseThrow(), node.name);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    IBundleCoverage all = builder.getBundle("the policy");
    return new Counted(
        all.getLineCounter().getTotalCount(),
        all.getLineCounter().getCoveredCount(),
        all.getBranchCounter().getTotalCount(),
        all.getBranchCounter().getCoveredCount(),
        linesWhere(builder, line -> line.getStatus() == ICounter.NOT_COVERED),
        linesWhere(
            builder,
            line ->
                line.getStatus() == ICounter.PARTLY_COVERED
                    && line.getBranchCounter().getMissedCount() > 0));
  }

  private static Map<String, List<Integer>> linesWhere(
      CoverageBuilder builder, Predicate<ILine> test) {
    Map<String, List<Integer>> byFile = new TreeMap<>();
    for (ISourceFileCoverage file : builder.getSourceFiles()) {
      List<Integer> lines =
          IntStream.rangeClosed(file.getFirstLine(), file.getLastLine())
              .filter(number -> test.test(file.getLine(number)))
              .boxed()
              .toList();
      if (!lines.isEmpty()) {
        byFile.put(
            (file.getPackageName().isEmpty() ? "" : file.getPackageName() + "/") + file.getName(),
            lines);
      }
    }
    return Collections.unmodifiableMap(byFile);
  }

  @Override
  public void close() {
    runtime.shutdown();
  }
}

package dev.stowage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.stowage.cli.compare.CompareCommand;
import dev.stowage.cli.explain.ExplainCommand;
import dev.stowage.cli.explain.WhyCommand;
import dev.stowage.cli.input.ColumnOption;
import dev.stowage.cli.kube.KubeCommand;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.place.PlaceCommand;
import dev.stowage.cli.policy.NewPolicyCommand;
import dev.stowage.cli.policy.PoliciesCommand;
import dev.stowage.cli.policy.VerifyCommand;
import dev.stowage.cli.rebalance.RebalanceCommand;
import dev.stowage.cli.simulate.SimulateCommand;
import dev.stowage.cli.state.StatusCommand;
import dev.stowage.cli.state.TransitionCommand;
import dev.stowage.core.Cluster;
import dev.stowage.core.PolicyException;
import dev.stowage.formats.InputException;
import dev.stowage.kubernetes.KubeException;
import dev.stowage.kubernetes.ManifestException;
import dev.stowage.store.StoreException;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

/**
 * Parses the command line, runs a command, and turns what went wrong into one line and a status.
 */
@Command(
    name = "stowage",
    description = "Decides which machine each container runs on.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    sortOptions = false,
    usageHelpWidth = 100,
    versionProvider = Main.Version.class)
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Writer out =
        new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), 1 << 16);
    PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
    // What a policy prints must not end up among the results.
    System.setOut(System.err);
    // With one worker, as on two cores, the JDK starts a thread for each answer to an HTTP request.
    if (Runtime.getRuntime().availableProcessors() <= 2) {
      System.getProperties()
          .putIfAbsent("java.util.concurrent.ForkJoinPool.common.parallelism", "2");
    }
    SqliteLibrary.keep();
    System.exit(run(new Streams(System.in, out, err, Streams.onTerminal()), args));
  }

  /** With a command's name it has only that one, since to read the options of all takes long. */
  static CommandLine commands(Streams streams, String wanted) {
    List<Object> all =
        List.of(
            new PlaceCommand(streams),
            new ExplainCommand(streams),
            new WhyCommand(streams),
            new RebalanceCommand(streams),
            new StatusCommand(streams),
            TransitionCommand.of(
                "stop", "Stops a store's container, and frees its room.", Cluster::stop, streams),
            TransitionCommand.of(
                "pause",
                "Pauses a store's container, which keeps its room.",
                Cluster::pause,
                streams),
            TransitionCommand.of(
                "resume", "Resumes a store's paused container.", Cluster::resume, streams),
            new CompareCommand(streams),
            new SimulateCommand(streams),
            new KubeCommand(streams),
            new PoliciesCommand(streams),
            new NewPolicyCommand(streams),
            new VerifyCommand(streams));
    List<Object> named =
        all.stream()
            .filter(
                each ->
                    each.getClass().isAnnotationPresent(Command.class)
                        && each.getClass().getAnnotation(Command.class).name().equals(wanted))
            .toList();
    CommandLine line = new CommandLine(new Main());
    (named.isEmpty() ? all : named).forEach(line::addSubcommand);
    return line.setOut(new PrintWriter(streams.out()))
        .setErr(streams.err())
        .setExpandAtFiles(false)
        .setUnmatchedOptionsAllowedAsOptionParameters(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionStrategy(
            parsed -> {
              parsed.subcommands().forEach(ColumnOption::check);
              return new CommandLine.RunLast().execute(parsed);
            })
        .setParameterExceptionHandler((e, given) -> badUsage(streams, e))
        .setExecutionExceptionHandler((e, command, parsed) -> failed(streams, e));
  }

  static int run(Streams streams, String... args) {
    try {
      String[] words = args.length == 0 ? new String[] {"--help"} : args;
      int status = commands(streams, words[0]).execute(words);
      streams.out().flush();
      return args.length == 0 ? ExitStatus.BAD_INPUT : status;
    } catch (IOException e) {
      return cannotWrite(streams, e);
    } catch (OutOfMemoryError e) {
      return streams.fail("out of memory; give Java more, as with JAVA_OPTS=-Xmx8g");
    }
  }

  private static int badUsage(Streams streams, ParameterException e) {
    String message = String.valueOf(e.getMessage()).replaceFirst("^Error: ", "");
    return streams.fail(
        message + "; see '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'");
  }

  private static int failed(Streams streams, Exception e) throws Exception {
    if (e instanceof InputException input) {
      input.problems().forEach(streams::fail);
      return ExitStatus.BAD_INPUT;
    }
    if (e instanceof ManifestException
        || e instanceof KubeException
        || e instanceof StoreException
        || e instanceof PolicyException
        || e instanceof IllegalArgumentException) {
      return streams.fail(String.valueOf(e.getMessage()));
    }
    if (Throwables.getRootCause(e) instanceof IOException writing) {
      return cannotWrite(streams, writing);
    }
    throw e;
  }

  /** A reader that has had enough, such as {@code head}, is no fault. */
  private static int cannotWrite(Streams streams, IOException e) {
    return "Broken pipe".equals(e.getMessage())
        ? ExitStatus.DONE
        : streams.fail("cannot write the result: " + e.getMessage());
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "stowage "
            + requireNonNullElse(
                Main.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}

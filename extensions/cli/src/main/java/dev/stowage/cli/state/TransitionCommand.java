package dev.stowage.cli.state;

import dev.stowage.cli.input.StateOption;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Outcome;
import dev.stowage.core.Refusal;
import dev.stowage.store.Store;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code stop}, {@code pause} and {@code resume}. */
@Command
public final class TransitionCommand implements Callable<Integer> {
  private final Streams streams;
  private final BiFunction<Cluster, String, Outcome> transition;

  @CommandLine.Parameters(paramLabel = "NAME", description = "The container.")
  private String name = "";

  @Mixin private StateOption state = new StateOption();
  @Mixin private Output output = new Output();

  private TransitionCommand(Streams streams, BiFunction<Cluster, String, Outcome> transition) {
    this.streams = streams;
    this.transition = transition;
  }

  public static CommandLine of(
      String verb,
      String description,
      BiFunction<Cluster, String, Outcome> transition,
      Streams streams) {
    CommandLine command =
        new CommandLine(new TransitionCommand(streams, transition)).setCommandName(verb);
    command
        .getCommandSpec()
        .usageMessage()
        .description(description)
        .footer("", "Example:", "  stowage " + verb + " web-1 --state cluster.db");
    return command;
  }

  @Override
  public Integer call() throws IOException {
    Outcome outcome;
    try (Store store =
        StateOption.open(state.database, builder -> builder.create(false), streams)) {
      outcome = transition.apply(store.cluster(), name);
    }
    if (outcome instanceof Refusal refusal) {
      return streams.fail(refusal.message());
    }
    StatusCommand.print(outcome.orThrow().containers(), output.format, streams);
    return ExitStatus.DONE;
  }
}

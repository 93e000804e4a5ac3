package dev.stowage.cli.policy;

import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Streams;
import dev.stowage.formats.InputException;
import dev.stowage.testkit.PolicyProject;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "new-policy",
    description =
        "Writes a policy project, with its contract test, that builds and passes as it is.",
    footer = {
      "",
      "Example:",
      "  stowage new-policy cool-and-cheap && cd cool-and-cheap && mvn package"
    })
public final class NewPolicyCommand implements Callable<Integer> {
  private final Streams streams;

  @Parameters(paramLabel = "NAME", description = "The policy's name, such as cool-and-cheap.")
  private String name = "";

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "The project's folder, which must be new or empty. Default: NAME.")
  private @Nullable Path dir;

  @Option(names = "--gradle", description = "Write a Gradle project, not a Maven one.")
  private boolean gradle;

  public NewPolicyCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    PolicyProject project = gradle ? PolicyProject.gradle(name) : PolicyProject.maven(name);
    Path folder = dir == null ? Path.of(name) : dir;
    try {
      project.writeTo(folder);
    } catch (DirectoryNotEmptyException | NotDirectoryException e) {
      throw new InputException(
          folder, "this exists and is not an empty folder; name another with --dir");
    } catch (IOException e) {
      throw new InputException(
          folder,
          "cannot be written: "
              + (e instanceof AccessDeniedException ? "permission denied" : e.getMessage()));
    }
    streams.print("Wrote a project in " + folder + ":");
    for (String file : project.files().keySet()) {
      streams.print("  " + file);
    }
    streams.print("In that folder, build it and verify the jar:");
    streams.print("  " + project.buildCommand());
    streams.print("  stowage verify --policy-path " + project.jar());
    return ExitStatus.DONE;
  }
}

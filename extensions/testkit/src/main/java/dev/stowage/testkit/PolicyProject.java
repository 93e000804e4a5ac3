package dev.stowage.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CaseFormat;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.stowage.core.Policies;
import dev.stowage.spi.PlacementPolicy;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The project that {@code stowage new-policy} writes: a policy that works, its contract test, and a
 * build that takes Stowage's jars from the local Maven repository. Immutable.
 */
public final class PolicyProject {
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9]*(-[a-z0-9]+)*");
  private static final int LONGEST_NAME = 100;

  /** The types that the templates use, which the policy's class must not hide. */
  private static final Set<String> IMPORTED =
      Set.of(
          "MachineView",
          "Override",
          "PlacementPolicy",
          "PolicyContract",
          "PolicyVerifier",
          "RequestView",
          "ScoreScope",
          "String");

  private final String name;
  private final boolean gradle;

  private PolicyProject(String name, boolean gradle) {
    checkArgument(
        name.length() <= LONGEST_NAME && NAME.matcher(name).matches(),
        "a new policy's name must be words of lower-case letters and digits, joined by hyphens and starting with a letter, such as cool-and-cheap; not '%s'",
        name);
    checkArgument(
        Policies.discover().list().stream().noneMatch(each -> each.name().equals(name)),
        "there is already a policy named %s; choose another name",
        name);
    this.name = name;
    this.gradle = gradle;
  }

  /**
   * A Maven project for a policy of this name.
   *
   * @throws IllegalArgumentException unless the name is free, and of a form such as {@code
   *     cool-and-cheap}
   */
  public static PolicyProject maven(String name) {
    return new PolicyProject(name, false);
  }

  /** The same for Gradle. */
  public static PolicyProject gradle(String name) {
    return new PolicyProject(name, true);
  }

  /** Each file's text, by its path within the project. */
  public Map<String, String> files() {
    String stem = CaseFormat.LOWER_HYPHEN.to(CaseFormat.UPPER_CAMEL, name);
    String type = IMPORTED.contains(stem) ? "My" + stem : stem;
    Map<String, String> files = new LinkedHashMap<>();
    for (String file :
        gradle ? List.of("settings.gradle.kts", "build.gradle.kts") : List.of("pom.xml")) {
      files.put(file, template(file, type));
    }
    files.put("src/main/java/com/example/" + type + ".java", template("Policy.java", type));
    files.put(
        "src/main/resources/META-INF/services/" + PlacementPolicy.class.getName(),
        "com.example." + type + "\n");
    files.put("src/test/java/com/example/" + type + "Test.java", template("PolicyTest.java", type));
    return Collections.unmodifiableMap(files);
  }

  private String template(String file, String type) {
    try (InputStream in =
        requireNonNull(PolicyProject.class.getResourceAsStream("project/" + file + ".txt"), file)) {
      return new String(in.readAllBytes(), UTF_8).replace("%NAME%", name).replace("%TYPE%", type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What builds it and runs its test. */
  public String buildCommand() {
    return gradle ? "gradle build" : "mvn package";
  }

  /** The path of the jar which that makes, within the project. */
  public String jar() {
    return (gradle ? "build/libs/" : "target/") + name + "-1.0.jar";
  }

  /**
   * Writes the files into a folder, which is made if it is missing. If that fails, it leaves none
   * of them.
   *
   * @throws java.nio.file.DirectoryNotEmptyException if the folder has anything in it
   * @throws java.nio.file.NotDirectoryException if it is a file
   */
  public void writeTo(Path folder) throws IOException {
    if (Files.exists(folder) && !MoreFiles.listFiles(folder).isEmpty()) {
      throw new DirectoryNotEmptyException(folder.toString());
    }
    Files.createDirectories(folder);
    try {
      for (Map.Entry<String, String> file : files().entrySet()) {
        Path path = folder.resolve(file.getKey());
        MoreFiles.createParentDirectories(path);
        Files.writeString(path, file.getValue());
      }
    } catch (IOException e) {
      MoreFiles.deleteDirectoryContents(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      throw e;
    }
  }
}

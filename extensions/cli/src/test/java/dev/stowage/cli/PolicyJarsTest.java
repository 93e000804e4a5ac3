package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.PlacementPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** {@code --policy-path}, {@code policies} and {@code verify}, on jars built here. */
class PolicyJarsTest {
  @TempDir Path folder;

  private Path classes(String name, int id, String body) throws IOException {
    Path classes = Files.createDirectories(folder.resolve(name));
    String source =
        """
        import dev.stowage.spi.*;
        public class %s implements PlacementPolicy {
          public int id() { return %s; }
          public String name() { return "%s"; }
          public long score(RequestView request, MachineView machine) { %s }
        }
        """
            .formatted(name, id, name, body);
    tool(
        "javac",
        "-proc:none",
        "-cp",
        System.getProperty("java.class.path"),
        Files.writeString(classes.resolve(name + ".java"), source));
    return classes;
  }

  private static Path registered(Path classes) throws IOException {
    Files.writeString(
        Files.createDirectories(classes.resolve("META-INF/services"))
            .resolve(PlacementPolicy.class.getName()),
        classes.getFileName() + "\n");
    return classes;
  }

  private static Path jar(Path classes) {
    Path jar = classes.resolveSibling(classes.getFileName() + ".jar");
    tool("jar", "cf", jar, "-C", classes, ".");
    return jar;
  }

  private Path policy(String name, int id, String body) throws IOException {
    return jar(registered(classes(name, id, body)));
  }

  private static void tool(String name, Object... args) {
    assertThat(
            ToolProvider.findFirst(name)
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    Arrays.stream(args).map(Object::toString).toArray(String[]::new)))
        .isZero();
  }

  @Test
  void aJarsPolicyIsListedVerifiedAndUsed() throws IOException {
    Path jar = policy("Roomy", 100, "return machine.free().memoryBytes();");

    assertThat(Run.of("policies", "--policy-path", jar, "-o", "csv").out())
        .contains("4,random,\"any, from a seed\",anything,seed=0,", "100,Roomy,");
    assertThat(Run.onSamples("place", "--policy-path", jar, "--policy", "100", "-o", "csv").out())
        .contains("web-1,memory-1");
    Run verified = Run.withInput("", true, "verify", "--policy-path", jar, "--tries", "40");
    assertThat(verified.status()).isZero();
    assertThat(verified.out()).startsWith("Policy Roomy passed 40 histories");
    assertThat(verified.err()).contains("20/40");
    assertThat(Run.of("verify", "--policy", "0", "--tries", "40").err()).isEmpty();
  }

  @Test
  void aBrokenPolicyFailsVerifyWithAStoryThatItsSeedRepeats() throws IOException {
    Path jar =
        policy(
            "Divider",
            100,
            "return 1 / (machine.free().milliCpu() - request.resources().milliCpu());");

    Run run =
        Run.of("verify", "--policy-path", jar, "--policy", "Divider", "--seed", "5", "-o", "json");
    JsonNode failure = run.json().get("failure");

    assertThat(run.status()).isEqualTo(1);
    assertThat(failure.get("rule").asString()).isEqualTo("never-throws");
    assertThat(
            Run.of(
                    "verify",
                    "--policy-path",
                    jar,
                    "--seed",
                    failure.get("seed").asLong(),
                    "--tries",
                    "1")
                .out())
        .contains(failure.get("story").asString(), "PolicyVerifier.of(Divider::new)");
  }

  @Test
  void aHangFailsVerify() throws IOException {
    Path jar =
        policy(
            "Sleeper",
            100,
            "while (!Thread.interrupted()) { Thread.onSpinWait(); } throw new IllegalStateException();");
    Run run = Run.of("verify", "--policy-path", jar, "--time-limit", "0.5");
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("no answer within 0.5 s");
  }

  @Test
  void configureIsWatchedToo() throws IOException {
    String configure = "return 0; } public PlacementPolicy configure(Settings settings) { %s";
    Path hangs =
        policy(
            "Slow",
            100,
            configure.formatted(
                "while (!Thread.interrupted()) { Thread.onSpinWait(); } throw new IllegalStateException();"));
    assertThat(Run.of("verify", "--policy-path", hangs, "--time-limit", "0.5").out())
        .contains("no answer within 0.5 s");
    Run.of(
            "verify",
            "--policy-path",
            policy("Fussy", 100, configure.formatted("throw new AssertionError(\"no\");")))
        .assertBadInput("policy Fussy", "AssertionError");
  }

  @Test
  void aPolicyThatThrowsIsNamed() throws IOException {
    Path jar = policy("Thrower", 100, "throw new IllegalStateException(\"oops\");");
    Run.onSamples("place", "--policy-path", jar, "--policy", "100")
        .assertBadInput("policy Thrower", "oops");
    assertThat(
            Run.onSamples("explain", "--policy-path", jar, "--policy", "100", "-o", "json").err())
        .hasLineCount(1)
        .contains("policy Thrower");
  }

  @Test
  void eachKindOfBadJarGetsAPlainMessage() throws IOException {
    Run.of("policies", "--policy-path", "gone.jar").assertBadInput("gone.jar: no such file");
    Run.of("policies", "--policy-path", Run.SAMPLES.resolve("machines.csv"))
        .assertBadInput("not a jar");
    Run.of("policies", "--policy-path", jar(classes("Unlisted", 100, "return 0;")))
        .assertBadInput("Unlisted.jar: has no policy", "processor probably did not run");
    Run.of("policies", "--policy-path", policy("Usurper", 2, "return 0;"))
        .assertBadInput("Usurper claims the id 2", "Binpack");

    Path future = registered(classes("Future", 100, "return 0;"));
    byte[] bytes = Files.readAllBytes(future.resolve("Future.class"));
    bytes[7] = 120;
    Files.write(future.resolve("Future.class"), bytes);
    Run.of("policies", "--policy-path", jar(future))
        .assertBadInput("built for a newer Java", "Future");
    Run.of("policies", "--policy-path", jar(future), "--policy-path", future)
        .assertBadInput("is also in");
  }

  @Test
  void aClashOfIdsMattersOnlyWhenThatIdIsChosen() throws IOException {
    Path one = policy("One", 100, "return 0;");
    Path two = policy("Two", 100, "return 0;");
    Run.onSamples("place", "--policy-path", one, "--policy-path", two, "--policy", "100")
        .assertBadInput("One", "Two");
    assertThat(
            Run.onSamples("place", "--policy-path", one, "--policy-path", two, "--policy", "Two")
                .status())
        .isZero();
    assertThat(Run.of("policies", "--policy-path", one, "--policy-path", two).err())
        .startsWith("warning: policy id 100 is claimed by");
  }
}

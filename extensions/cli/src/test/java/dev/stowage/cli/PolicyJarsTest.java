package dev.stowage.cli;

import static dev.stowage.cli.PolicyJars.classes;
import static dev.stowage.cli.PolicyJars.jar;
import static dev.stowage.cli.PolicyJars.registered;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** {@code --policy-path}, {@code policies} and {@code verify}, on jars built here. */
class PolicyJarsTest {
  @TempDir Path folder;

  private Path policy(String name, int id, String body) throws IOException {
    return PolicyJars.policy(folder, name, id, body);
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
  void verifySaysWhatWasTested_andDrawsFromTheAuthorsOwnFiles() throws IOException {
    Path jar =
        policy(
            "Parser",
            100,
            "return Long.parseLong(machine.labels().getOrDefault(\"kind\", \"0\"));");

    JsonNode passed = Run.of("verify", "--policy-path", jar, "--tries", "50", "-o", "json").json();
    assertThat(passed.at("/tested/inputs/0").asString()).isEqualTo("machine label kind");
    assertThat(passed.at("/tested/coverage/linesRun"))
        .isEqualTo(passed.at("/tested/coverage/lines"));
    assertThat(passed.get("warnings").findValuesAsString("code"))
        .containsExactly("label-format", "wide-scope");

    Run own =
        Run.of(
            "verify",
            "--policy-path",
            jar,
            "--machines",
            Run.SAMPLES.resolve("priced-machines.csv"),
            "--containers",
            Run.SAMPLES.resolve("services.csv"));
    assertThat(own.status()).isEqualTo(1);
    assertThat(own.out()).containsPattern("kind=(old|general|arm|memory)");
    assertThat(
            Run.of(
                    "verify",
                    "--policy",
                    "kubernetes",
                    "--tries",
                    "50",
                    "-f",
                    Run.SAMPLES.resolve("cluster.yaml"))
                .status())
        .isZero();
  }

  @Test
  void aPolicyThatVetoesEverythingFailsVerify() throws IOException {
    Path jar =
        policy(
            "Never",
            100,
            "return 0; } public java.util.Optional<String> veto(RequestView request, MachineView machine) { return java.util.Optional.of(\"closed\");");

    Run run = Run.of("verify", "--policy-path", jar, "--tries", "50");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("is asked to score", "closed");
  }

  @Test
  void newPolicyWritesAProjectOnlyWhereThereIsNothing() {
    Path project = folder.resolve("mine");

    assertThat(Run.of("new-policy", "my-own", "--gradle", "--dir", project).out())
        .contains("MyOwn.java", "build/libs/my-own-1.0.jar");
    assertThat(project.resolve("build.gradle.kts")).exists();
    Run.of("new-policy", "other", "--dir", project).assertBadInput("not an empty folder");
    Run.of("new-policy", "other", "--dir", project.resolve("build.gradle.kts"))
        .assertBadInput("not an empty folder");
    Run.of("new-policy", "My Own").assertBadInput("such as cool-and-cheap");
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
    Run.of("policies", "--policy-path", jar(classes(folder, "Unlisted", 100, "return 0;")))
        .assertBadInput("Unlisted.jar: has no policy", "processor probably did not run");
    Run.of("policies", "--policy-path", policy("Usurper", 2, "return 0;"))
        .assertBadInput("Usurper claims the id 2", "Binpack");

    Path future = registered(classes(folder, "Future", 100, "return 0;"));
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

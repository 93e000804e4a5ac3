package dev.stowage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code why} and {@code place --kubeconfig} on a real API server. */
class KubeWhyIT extends KubeFixture {
  private static JsonNode first(Run run) {
    assertThat(run.status()).as(run.err()).isZero();
    return KubeClient.JSON.readTree(run.out()).at("/containers/0");
  }

  @Test
  void itSaysWhyAPodIsPendingAndWritesNothing() throws Exception {
    admin().addNode("n", "2", "z");
    addRunning(pod("running", 1500), "n");
    admin().add(KubeClient.pod("large", "default-scheduler", 1000));
    List<JsonNode> before = admin().list(PODS);
    Path kubeconfig = plane.adminKubeconfig();

    JsonNode answer =
        first(Run.of("why", "large", "-n", "default", "--kubeconfig", kubeconfig, "-o", "json"));
    assertThat(answer.at("/refused/n/0/code").asString()).isEqualTo("insufficient-cpu");
    assertThat(answer.get("caveats")).isEmpty();
    assertThat(Run.of("why", "large", "--kubeconfig", kubeconfig).err())
        .contains("no pod stowage/large is pending; did you mean default/large?");
    assertThat(Run.of("why", "default/running", "--kubeconfig", kubeconfig).err())
        .contains("is already on n");
    assertThat(Run.of("why", "-n", "stowage", "--kubeconfig", kubeconfig).out())
        .contains("Nothing is waiting");
    assertThat(admin().list(PODS)).isEqualTo(before);
  }

  @Test
  void aManifestGetsTheDefaultsThatTheApiServerWouldGiveIt() throws Exception {
    admin().addNode("n", "2", "z");
    plane.kubectl("create", "namespace", "ranged");
    admin()
        .call(
            "POST",
            "/api/v1/namespaces/ranged/limitranges",
            "{\"metadata\": {\"name\": \"r\"}, \"spec\": {\"limits\": [{\"type\": \"Container\", \"default\": {\"cpu\": \"3\"}}]}}");
    String bare =
        "{\"kind\": \"Pod\", \"metadata\": {\"name\": \"p\"}, \"spec\": {\"containers\": [{\"name\": \"c\", \"image\": \"x\"}]}}";
    Path app = Files.writeString(folder.resolve("app.json"), bare);

    JsonNode foreseen =
        first(
            Run.of(
                "explain",
                "-f",
                app,
                "-n",
                "ranged",
                "--kubeconfig",
                plane.adminKubeconfig(),
                "-o",
                "json"));
    assertThat(
            Run.of("place", "-f", app, "-n", "ranged", "--kubeconfig", plane.adminKubeconfig())
                .out())
        .contains("Placed 0 of 1");
    admin().call("POST", "/api/v1/namespaces/ranged/pods", bare);
    assertThat(
            first(Run.of("why", "ranged/p", "--kubeconfig", plane.adminKubeconfig(), "-o", "json")))
        .isEqualTo(foreseen);
  }

  @Test
  void whatAUserMayNotListIsACaveat() throws Exception {
    admin().addNode("n", "2", "z");
    admin().add(KubeClient.pod("mine", "default-scheduler", 1000));
    plane.kubectl("create", "clusterrole", "nodes", "--verb=list", "--resource=nodes");
    plane.kubectl("create", "clusterrolebinding", "nodes", "--clusterrole=nodes", "--user=dev");
    plane.kubectl(
        "create", "role", "pods", "--namespace=default", "--verb=list", "--resource=pods");
    plane.kubectl(
        "create", "rolebinding", "pods", "--namespace=default", "--role=pods", "--user=dev");
    Path kubeconfig = plane.adminKubeconfig();
    Files.writeString(
        kubeconfig, Files.readString(kubeconfig).replace("{token:", "{as: dev, token:"));

    JsonNode answer =
        first(Run.of("why", "-n", "default", "--kubeconfig", kubeconfig, "-o", "json"));
    assertThat(answer.get("chosen").asString()).isEqualTo("n");
    assertThat(answer.get("caveats").findValuesAsString("message"))
        .containsExactly("you may not list pods outside the namespace default");
  }

  @Test
  void itIsAKubectlPlugIn() throws Exception {
    admin().addNode("n", "2", "z");
    admin().add(KubeClient.pod("large", "default-scheduler", 3000));
    ProcessBuilder kubectl =
        new ProcessBuilder(
            Path.of(System.getProperty("stowage.kubernetes"), "kubectl").toString(),
            "stowage",
            "why",
            "large",
            "-n",
            "default");
    kubectl.environment().put("KUBECONFIG", plane.adminKubeconfig().toString());
    kubectl
        .environment()
        .merge(
            "PATH",
            ROOT.toAbsolutePath().toString(),
            (path, root) -> root + File.pathSeparator + path);
    Process process = kubectl.redirectErrorStream(true).start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .contains("Fits on none of 1 machine", "needs 3 CPU");
    assertThat(process.waitFor()).isZero();
  }
}

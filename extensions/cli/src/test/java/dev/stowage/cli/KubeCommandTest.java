package dev.stowage.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What needs no API server. {@link KubeIT} has the rest. */
class KubeCommandTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "--dry-run, config: there is no such file",
    "--policy=nope, nope",
    "--scheduler-name=a/b, not 'a/b'",
    "--qps=NaN, at least 1",
    "--lease-duration=1, from 3 to 3600",
    "--lease-namespace=../x, not the name of a namespace",
    "--listen=8080, a host and a port",
    "--listen=127.0.0.1:99999, 99999"
  })
  void badOptionsAreRefusedBeforeAnythingIsSent(String option, String cause) {
    Run.of("kube", "--kubeconfig", folder.resolve("config"), option).assertBadInput(cause);
  }

  @Test
  void aServerThatIsNotThereIsNamed() throws IOException {
    String server = "https://127.0.0.1:" + ControlPlane.freePort();
    Path config =
        Files.writeString(
            folder.resolve("config"),
            """
            current-context: c
            contexts: [{name: c, context: {cluster: k}}]
            clusters: [{name: k, cluster: {server: '%s'}}]
            """
                .formatted(server));

    Run.of("kube", "--kubeconfig", config)
        .assertBadInput("cannot reach the API server at " + server);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{name: bank, sole_tenant: true}",
        "{name: teams, queues: [{name: bank, sole_tenant: true}]}"
      })
  void aSoleTenantIsRefusedAtAnyDepth(String queue) throws IOException {
    Path queues = Files.writeString(folder.resolve("q.yaml"), "queues: [" + queue + "]\n");

    Run.of("kube", "--kubeconfig", folder.resolve("config"), "--queues", queues)
        .assertBadInput("queue bank cannot be a sole tenant in Kubernetes");
  }
}

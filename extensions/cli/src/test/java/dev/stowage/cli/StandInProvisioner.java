package dev.stowage.cli;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** Makes a zonal volume for each claim that has a selected node, as a CSI provisioner would. */
final class StandInProvisioner implements AutoCloseable {
  static final String CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims";
  private static final String SELECTED = "volume.kubernetes.io/selected-node";
  private static final String ZONE = "topology.kubernetes.io/zone";

  /** The nodes for which it gives up. */
  final Set<String> failing = ConcurrentHashMap.newKeySet();

  volatile boolean paused;

  private final KubeClient client;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

  @SuppressWarnings("FutureReturnValueIgnored") // If it fails, the test's claims stay unbound.
  StandInProvisioner(KubeClient client) {
    this.client = client;
    thread.scheduleWithFixedDelay(
        () -> client.list(CLAIMS).forEach(this::serve), 0, 200, TimeUnit.MILLISECONDS);
  }

  static String selectedNode(JsonNode claim) {
    return claim.at("/metadata/annotations").path(SELECTED).asString("");
  }

  private void serve(JsonNode claim) {
    String node = selectedNode(claim);
    String name = claim.at("/metadata/name").asString();
    if (paused || node.isEmpty() || claim.get("spec").has("volumeName")) {
      return;
    }
    if (failing.contains(node)) {
      client.send(
          "PATCH",
          CLAIMS + "/" + name,
          "{\"metadata\": {\"annotations\": {\"" + SELECTED + "\": null}}}");
      return;
    }
    String zone =
        client
            .call("GET", "/api/v1/nodes/" + node, null)
            .at("/metadata/labels")
            .path(ZONE)
            .asString();
    // A second try at the same claim is refused, as the name is taken.
    client.send(
        "POST",
        "/api/v1/persistentvolumes",
        """
        {"metadata": {"name": "pvc-%1$s"},
         "spec": {"storageClassName": "zonal", "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"],
          "csi": {"driver": "disks.example.com", "volumeHandle": "%1$s"},
          "claimRef": {"kind": "PersistentVolumeClaim", "namespace": "default", "name": "%2$s", "uid": "%1$s"},
          "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions":
            [{"key": "%3$s", "operator": "In", "values": ["%4$s"]}]}]}}}}
        """
            .formatted(claim.at("/metadata/uid").asString(), name, ZONE, zone));
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}

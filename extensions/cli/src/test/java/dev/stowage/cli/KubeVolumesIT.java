package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Pods with volumes, beside Kubernetes' own controllers and a stand-in for a provisioner. */
class KubeVolumesIT extends KubeFixture {
  private static final String SPEC =
      "{storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";

  private static Process controllers;
  private StandInProvisioner provisioner;

  @BeforeAll
  static void startControllers() throws Exception {
    plane.apply(
        """
        ---
        {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: zonal},
         provisioner: disks.example.com, volumeBindingMode: WaitForFirstConsumer}
        ---
        {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local},
         provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
        """);
    controllers =
        plane.startControllers(
            "statefulset-controller",
            "persistentvolume-binder-controller",
            "ephemeral-volume-controller");
  }

  @AfterAll
  static void stopControllers() {
    controllers.destroyForcibly().onExit().join();
  }

  @BeforeEach
  void startProvisioner() {
    provisioner = new StandInProvisioner(admin());
  }

  @AfterEach
  void stopProvisioner() {
    provisioner.close();
    admin().call("DELETE", "/apis/apps/v1/namespaces/default/statefulsets", null);
  }

  private static String selectedNode(String claim) {
    return StandInProvisioner.selectedNode(
        admin().call("GET", StandInProvisioner.CLAIMS + "/" + claim, null));
  }

  private static void addWithClaim(String name, String className) throws Exception {
    plane.apply(
        "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: %s}\nspec: %s"
            .formatted(name, SPEC.formatted(className)));
    ObjectNode pod = pod(name, 2000);
    pod.withArray("/spec/volumes")
        .addObject()
        .put("name", "data")
        .putObject("persistentVolumeClaim")
        .put("claimName", name);
    admin().add(pod);
  }

  private static List<String> zonesOfReplicas() {
    return Stream.of("db-0", "db-1", "db-2")
        .map(name -> nodeOf(get(name)).replaceAll("\\d", ""))
        .toList();
  }

  @Test
  void aStatefulSetOverThreeZonesOutlivesItsSchedulerAndAReplicaReturnsToItsDisk()
      throws Exception {
    Stream.of("a1", "a2", "b1", "b2", "c1", "c2")
        .forEach(node -> admin().addNode(node, "4", node.substring(0, 1)));
    provisioner.paused = true;
    KubeProcess first = schedule();
    plane.apply(
        """
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec:
              schedulerName: stowage
              topologySpreadConstraints:
                - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: db}}}
              containers: [{name: c, image: db, resources: {requests: {cpu: "1"}}}]
          volumeClaimTemplates: [{metadata: {name: data}, spec: %s}]
        """
            .formatted(SPEC.formatted("zonal")));
    eventually(
        () ->
            assertThat(admin().list(PODS))
                .hasSize(3)
                .allMatch(pod -> fate(pod).startsWith("Waiting volume-binding")));

    first.close();
    schedule();
    provisioner.paused = false;
    eventually(() -> assertThat(zonesOfReplicas()).containsExactlyInAnyOrder("a", "b", "c"));

    // A new zone would suit its spread just as well, and the policy prefers so small a node.
    String was = nodeOf(get("db-1"));
    admin().addNode("d1", "1", "d");
    plane.kubectl("cordon", was);
    admin().call("DELETE", PODS + "/db-1?gracePeriodSeconds=0", null);
    eventually(() -> assertThat(admin().list(PODS)).hasSize(3));
    expect("db-1", was.replace('1', '2'));
  }

  @Test
  void freeEphemeralAndInlineVolumesAreBound() throws Exception {
    Stream.of("m", "n").forEach(node -> admin().addNode(node, "8", "z"));
    plane.apply(
        """
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: ssd}
        spec:
          storageClassName: local
          capacity: {storage: 2Gi}
          accessModes: [ReadWriteOnce]
          local: {path: /ssd}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: ["n"]}]}]}}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: scratch}
        spec:
          schedulerName: stowage
          containers: [{name: c, image: x}]
          volumes:
            - {name: secrets, csi: {driver: secrets.example.com}}
            - {name: tmp, ephemeral: {volumeClaimTemplate: {spec: %s}}}
        """
            .formatted(SPEC.formatted("zonal")));
    addWithClaim("one", "local");
    addWithClaim("two", "local");
    schedule();

    eventually(() -> assertThat(fate(get("scratch"))).isIn("m", "n"));
    expect("one", "n");
    expect("two", "Unschedulable never-fits: 0/2 nodes can take it (2 volume-unavailable)");
  }

  @Test
  void aProvisionerThatFailsOrIsLateFreesTheRoom() throws Exception {
    admin().addNode("m", "2", "a");
    provisioner.paused = true;
    addWithClaim("late", "zonal");
    schedule("--volume-timeout=2");
    expect("late", "Waiting volume-late");
    assertThat(selectedNode("late")).isEqualTo("m");
    admin().add(pod("other", 2000));
    expect("other", "m");

    admin().addNode("n", "2", "b");
    provisioner.failing.add("m");
    provisioner.paused = false;
    expect("late", "n");
  }

  @Test
  void withTheFirstReleasesPermissionsItStillSchedulesTheRest() throws Exception {
    plane.kubectl("create", "serviceaccount", "old", "--namespace=stowage");
    plane.kubectl(
        "create",
        "clusterrole",
        "old",
        "--verb=*",
        "--resource=nodes,namespaces,pods,pods/binding,pods/status,pods/eviction,events.events.k8s.io,leases");
    plane.kubectl(
        "create", "clusterrolebinding", "old", "--clusterrole=old", "--serviceaccount=stowage:old");
    admin().addNode("n", "8", "z");
    addWithClaim("stateful", "zonal");
    admin().add(pod("plain", 100, "scheduling.x-k8s.io/pod-group", "none"));
    KubeProcess scheduler =
        scheduleWith(
            plane.kubeconfig(
                plane.url(), plane.kubectl("create", "token", "old", "--namespace=stowage")),
            "--pod-groups");

    expect("plain", "n");
    expect("stateful", "Waiting unsupported: its volume claim stateful needs permissions");
    assertThat(scheduler.log()).contains("not allowed to list persistentvolumes");
  }
}

package dev.stowage.kubernetes.internal.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.kubernetes.internal.live.Observations;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.volumes.ClaimPlan;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The claims and volumes of a {@link FakeKube}, with a volume controller and a provisioner that act
 * when the test says. The class {@code made} makes volumes, and {@code local} has only free ones.
 */
final class FakeStorage {
  private static final JsonMapper JSON = new JsonMapper();
  private static final String SELECTED = "volume.kubernetes.io/selected-node";

  private final Map<Identity, ObjectNode> objects = new LinkedHashMap<>();
  private final Map<String, Integer> limits = new HashMap<>();
  private final Consumer<Observation> watch;
  private int versions;

  FakeStorage(Consumer<Observation> watch) {
    this.watch = watch;
    put(
        "StorageClass",
        "made",
        "{'provisioner': 'disks', 'volumeBindingMode': 'WaitForFirstConsumer'}");
    put(
        "StorageClass",
        "local",
        "{'provisioner': 'kubernetes.io/no-provisioner', 'volumeBindingMode': 'WaitForFirstConsumer'}");
  }

  private static Identity id(String kind, String name) {
    return new Identity(kind, kind.endsWith("Claim") ? "ns" : "", name);
  }

  private void put(String kind, String name, String json) {
    ObjectNode object = (ObjectNode) JSON.readTree(json.replace('\'', '"'));
    object.putObject("metadata").put("name", name).put("uid", "uid-" + versions);
    objects.put(id(kind, name), object);
    changed(kind, name);
  }

  private void changed(String kind, String name) {
    objects.get(id(kind, name)).withObject("/metadata").put("resourceVersion", "v" + ++versions);
    tell(id(kind, name));
  }

  private void tell(Identity id) {
    watch.accept(Observations.ofStorage(id, objects.get(id), Assertions::fail));
  }

  void tellAll() {
    objects.keySet().forEach(this::tell);
  }

  boolean hasClaim(String name) {
    return claim(name) != null;
  }

  private ObjectNode claim(String name) {
    return objects.get(id("PersistentVolumeClaim", name));
  }

  private ObjectNode volume(String name) {
    return objects.get(id("PersistentVolume", name));
  }

  void addClaim(String name, String className) {
    put(
        "PersistentVolumeClaim",
        name,
        "{'spec': {'storageClassName': '%s'}, 'status': {'phase': 'Pending'}}"
            .formatted(className));
  }

  void addVolume(String name, String className, String node) {
    put(
        "PersistentVolume",
        name,
        """
        {'spec': {'storageClassName': '%s', 'csi': {'driver': 'disks', 'volumeHandle': '%s'},
          'nodeAffinity': {'required': {'nodeSelectorTerms': [{'matchExpressions':
            [{'key': 'kubernetes.io/hostname', 'operator': 'In', 'values': ['%s']}]}]}}}}
        """
            .formatted(className, name, node));
  }

  void limit(String node, int disks) {
    limits.put(node, disks);
    put(
        "CSINode",
        node,
        "{'spec': {'drivers': [{'name': 'disks', 'allocatable': {'count': %s}}]}}"
            .formatted(disks));
  }

  String selectedNode(String claim) {
    return claim(claim).at("/metadata/annotations").path(SELECTED).asString("");
  }

  Reply ask(ClaimPlan.Step step, String node) {
    String claim = step.claim().substring("ns/".length());
    ObjectNode target = step.volume().isEmpty() ? claim(claim) : volume(step.volume());
    if (!target.at("/metadata/resourceVersion").asString().equals(step.version())) {
      return new Reply(Reply.Kind.REFUSED, "conflict");
    }
    if (step.volume().isEmpty()) {
      target.withObject("/metadata/annotations").put(SELECTED, node);
      changed("PersistentVolumeClaim", claim);
    } else {
      assertThat(target.at("/spec/claimRef").isMissingNode())
          .as("%s is free", step.volume())
          .isTrue();
      keep(step.volume(), claim);
    }
    return Reply.DONE;
  }

  private void keep(String volume, String claim) {
    volume(volume)
        .withObject("/spec/claimRef")
        .put("namespace", "ns")
        .put("name", claim)
        .set("uid", claim(claim).at("/metadata/uid"));
    changed("PersistentVolume", volume);
  }

  private List<String> names(String kind) {
    return objects.keySet().stream()
        .filter(id -> id.kind().equals(kind))
        .map(Identity::name)
        .toList();
  }

  private String volumeOf(String claim) {
    return claim(claim).at("/spec/volumeName").asString("");
  }

  /** As a provisioner does when it cannot serve a node. */
  void giveUp(String claim) {
    if (volumeOf(claim).isEmpty()) {
      claim(claim).withObject("/metadata/annotations").remove(SELECTED);
      changed("PersistentVolumeClaim", claim);
    }
  }

  void provision(String claim, String node) {
    addVolume("for-" + claim, "made", node);
    keep("for-" + claim, claim);
    bind(claim, "for-" + claim);
  }

  private void bind(String claim, String volume) {
    claim(claim).withObject("/spec").put("volumeName", volume);
    claim(claim).withObject("/status").put("phase", "Bound");
    changed("PersistentVolumeClaim", claim);
  }

  /** Does all that has been asked, and says whether there was anything. */
  @CanIgnoreReturnValue
  boolean serve() {
    int before = versions;
    for (String volume : names("PersistentVolume")) {
      String claim = volume(volume).at("/spec/claimRef/name").asString("");
      if (!claim.isEmpty() && volumeOf(claim).isEmpty()) {
        bind(claim, volume);
      } else if (!claim.isEmpty() && !volumeOf(claim).equals(volume)) {
        volume(volume).withObject("/spec").remove("claimRef");
        changed("PersistentVolume", volume);
      }
    }
    for (String claim : names("PersistentVolumeClaim")) {
      if (volumeOf(claim).isEmpty() && !selectedNode(claim).isEmpty()) {
        provision(claim, selectedNode(claim));
      }
    }
    return versions > before;
  }

  private static Stream<String> claimsOf(FakeKube.Pod pod) {
    return pod.mounts.stream()
        .map(mount -> ((Mount.OfClaim) mount).name().substring("ns/".length()));
  }

  private static String nodeOf(ObjectNode volume) {
    return volume.findPath("values").path(0).asString();
  }

  /** Whether a node could take a pod with one claim, as far as volumes go. */
  boolean couldServe(FakeKube.Pod pod, String node, Collection<FakeKube.Pod> pods) {
    String claim = claimsOf(pod).findFirst().orElseThrow();
    boolean reaches =
        !volumeOf(claim).isEmpty()
            ? nodeOf(volume(volumeOf(claim))).equals(node)
            : claim(claim).at("/spec/storageClassName").asString().equals("made")
                || names("PersistentVolume").stream()
                    .map(this::volume)
                    .anyMatch(
                        each ->
                            each.at("/spec/claimRef").isMissingNode() && nodeOf(each).equals(node));
    return reaches && disksOn(node, pods) < limits.getOrDefault(node, Integer.MAX_VALUE);
  }

  private static long disksOn(String node, Collection<FakeKube.Pod> pods) {
    return pods.stream()
        .filter(each -> each.node.equals(node))
        .flatMap(FakeStorage::claimsOf)
        .distinct()
        .count();
  }

  /** For a pod that has just been bound. */
  void assertUsable(FakeKube.Pod pod, Collection<FakeKube.Pod> pods) {
    claimsOf(pod)
        .forEach(
            claim -> {
              assertThat(volumeOf(claim)).as("the volume of %s", claim).isNotEmpty();
              assertThat(nodeOf(volume(volumeOf(claim))))
                  .as("the node of %s", claim)
                  .isEqualTo(pod.node);
            });
    assertThat(disksOn(pod.node, pods))
        .as("disks on %s", pod.node)
        .isLessThanOrEqualTo(limits.getOrDefault(pod.node, Integer.MAX_VALUE));
  }
}

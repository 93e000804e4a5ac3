package dev.stowage.kubernetes.internal.volumes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.InTreeDriver;
import dev.stowage.kubernetes.internal.translate.Quantities;
import dev.stowage.kubernetes.internal.translate.Selectors;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A persistent volume.
 *
 * @param reach the nodes that its affinity allows
 * @param claim the claim for which it is kept, or empty
 * @param claimUid empty if any claim of that name will do
 * @param disk what is attached to a node for it; null if no limit counts it
 */
record StoredVolume(
    String name,
    String className,
    long bytes,
    List<String> modes,
    String volumeMode,
    Map<String, String> labels,
    Selector reach,
    String claim,
    String claimUid,
    boolean available,
    @Nullable Disk disk,
    Revision revision)
    implements StorageObject {
  private static final String OLD_PREFIX = "failure-domain.beta.kubernetes.io/";
  private static final String PREFIX = "topology.kubernetes.io/";
  private static final List<String> ZONE_KEYS =
      List.of(OLD_PREFIX + "zone", OLD_PREFIX + "region", PREFIX + "zone", PREFIX + "region");

  /** What a driver attaches once to a node, however many pods there use it. */
  record Disk(String driver, String handle) {}

  static StoredVolume of(String name, JsonNode tree) {
    PersistentVolume volume = Binder.bind(tree, PersistentVolume.class);
    PersistentVolumeSpec spec = BadField.required("spec", volume.getSpec());
    ObjectReference claim = spec.getClaimRef();
    return new StoredVolume(
        name,
        tree.path("metadata")
            .path("annotations")
            .path(Storage.CLASS_ANNOTATION)
            .asString(Absent.orEmpty(spec.getStorageClassName())),
        Quantities.storage("spec.capacity", spec.getCapacity()),
        Absent.orEmpty(spec.getAccessModes()),
        requireNonNullElse(spec.getVolumeMode(), "Filesystem"),
        Absent.labels(volume.getMetadata().getLabels()),
        spec.getNodeAffinity() == null || spec.getNodeAffinity().getRequired() == null
            ? Selector.ALL
            : BadField.each(
                    "spec.nodeAffinity.required.nodeSelectorTerms",
                    spec.getNodeAffinity().getRequired().getNodeSelectorTerms(),
                    Selectors::of)
                .stream()
                .reduce(Selector.NONE, Selector::or),
        claim == null ? "" : claim.getNamespace() + "/" + claim.getName(),
        claim == null ? "" : Absent.orEmpty(claim.getUid()),
        tree.path("status").path("phase").asString("Available").equals("Available")
            && volume.getMetadata().getDeletionTimestamp() == null,
        diskOf(tree.path("spec")),
        Revision.of(tree.path("metadata")));
  }

  private static @Nullable Disk diskOf(JsonNode spec) {
    if (spec.hasNonNull("csi")) {
      return new Disk(
          spec.path("csi").path("driver").asString(""),
          spec.path("csi").path("volumeHandle").asString(""));
    }
    return Stream.of(InTreeDriver.values())
        .filter(kind -> spec.hasNonNull(kind.source))
        .map(kind -> new Disk(kind.driver, spec.path(kind.source).path(kind.idField).asString("")))
        .findAny()
        .orElse(null);
  }

  /** Whether a claim of its class could be bound to it, on a node that it reaches. */
  boolean suits(Claim other) {
    return bytes >= other.bytes()
        && volumeMode.equals(other.volumeMode())
        && (claim.isEmpty()
            ? available && modes.containsAll(other.modes()) && other.labels().matches(labels)
            : isKeptFor(other));
  }

  /** A volume that was released still names its claim, which a new claim of that name is not. */
  boolean isKeptFor(Claim other) {
    return claim.equals(other.name())
        && (claimUid.isEmpty()
            || claimUid.equals(other.revision().uid())
            || name.equals(other.volume()));
  }

  /** The nodes that its zone and region labels allow. One with no such label of its own passes. */
  Selector zones() {
    Selector all = Selector.ALL;
    for (String key : ZONE_KEYS) {
      if (labels.containsKey(key)) {
        List<String> values =
            Splitter.on("__").trimResults().splitToList(requireNonNull(labels.get(key)));
        all =
            all.and(
                Selector.in(key, values)
                    .or(
                        Selector.has(key)
                            .negate()
                            .and(Selector.in(key.replace(OLD_PREFIX, PREFIX), values))));
      }
    }
    return all.equals(Selector.ALL)
        ? all
        : all.or(
            ZONE_KEYS.stream().map(Selector::has).reduce(Selector.NONE, Selector::or).negate());
  }
}

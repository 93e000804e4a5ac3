package dev.stowage.kubernetes.internal.volumes;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.Quantities;
import dev.stowage.kubernetes.internal.translate.Selectors;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A persistent volume claim.
 *
 * @param className null if it takes the default class
 * @param volume the volume that it names, or empty
 * @param stored whether it is from a cluster, whose controllers have had their turn at it
 * @param node the node for which its volume is being made, or empty
 * @param ownerUid that of the object that controls it, or empty
 */
record Claim(
    String name,
    @Nullable String className,
    long bytes,
    List<String> modes,
    String volumeMode,
    Selector labels,
    String volume,
    State state,
    boolean stored,
    String node,
    Revision revision,
    String ownerUid)
    implements StorageObject {
  enum State {
    UNBOUND,
    BOUND,
    /** It is being deleted, or its volume is lost. */
    UNUSABLE
  }

  static Claim of(String name, JsonNode tree) {
    PersistentVolumeClaimSpec spec =
        BadField.required("spec", Binder.bind(tree, PersistentVolumeClaim.class).getSpec());
    Claim asked = BadField.in("spec", () -> fromTemplate(name, spec));
    JsonNode metadata = tree.path("metadata");
    JsonNode annotations = metadata.path("annotations");
    String phase = tree.path("status").path("phase").asString("");
    boolean stored = metadata.has("uid") || !phase.isEmpty();
    State state =
        phase.equals("Lost") || metadata.hasNonNull("deletionTimestamp")
            ? State.UNUSABLE
            : phase.equals("Pending") && !annotations.has("pv.kubernetes.io/bind-completed")
                ? State.UNBOUND
                : asked.state;
    String className = annotations.path(Storage.CLASS_ANNOTATION).asString(asked.className);
    return new Claim(
        name,
        className,
        asked.bytes,
        asked.modes,
        asked.volumeMode,
        asked.labels,
        asked.volume,
        state,
        stored,
        annotations.path("volume.kubernetes.io/selected-node").asString(""),
        Revision.of(metadata),
        metadata
            .path("ownerReferences")
            .valueStream()
            .filter(owner -> owner.path("controller").asBoolean(false))
            .map(owner -> owner.path("uid").asString(""))
            .findAny()
            .orElse(""));
  }

  static Claim fromTemplate(String name, PersistentVolumeClaimSpec spec) {
    String volume = Absent.orEmpty(spec.getVolumeName());
    return new Claim(
        name,
        spec.getStorageClassName(),
        spec.getResources() == null
            ? 0
            : Quantities.storage("resources.requests", spec.getResources().getRequests()),
        Absent.orEmpty(spec.getAccessModes()),
        requireNonNullElse(spec.getVolumeMode(), "Filesystem"),
        spec.getSelector() == null
            ? Selector.ALL
            : Selectors.of("selector", spec.getSelector(), key -> key),
        volume,
        volume.isEmpty() ? State.UNBOUND : State.BOUND,
        false,
        "",
        Revision.NONE,
        "");
  }

  Claim boundTo(String other) {
    return new Claim(
        name,
        className,
        bytes,
        modes,
        volumeMode,
        labels,
        other,
        State.BOUND,
        stored,
        "",
        revision,
        ownerUid);
  }

  Claim madeFor(String nodeName) {
    return new Claim(
        name,
        className,
        bytes,
        modes,
        volumeMode,
        labels,
        volume,
        state,
        stored,
        nodeName,
        revision,
        ownerUid);
  }

  /** What it asks for, and nothing of who asks. */
  Claim anonymous() {
    return new Claim(
        "",
        className,
        bytes,
        modes,
        volumeMode,
        labels,
        volume,
        state,
        stored,
        node,
        Revision.NONE,
        "");
  }

  boolean isForManyNodes() {
    return modes.contains("ReadWriteMany") || modes.contains("ReadOnlyMany");
  }
}

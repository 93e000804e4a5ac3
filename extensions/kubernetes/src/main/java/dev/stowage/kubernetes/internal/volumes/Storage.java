package dev.stowage.kubernetes.internal.volumes;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.collect.Table;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.spi.Selector;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The storage objects of a cluster, as they were read. */
public final class Storage {
  public static final Set<String> KINDS =
      Set.of(
          "PersistentVolume",
          "PersistentVolumeClaim",
          "StorageClass",
          "CSINode",
          "CSIDriver",
          "CSIStorageCapacity",
          "VolumeAttachment");

  static final String CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

  private final Map<Identity, StorageObject> all = new LinkedHashMap<>();
  final Map<String, Claim> claims = new HashMap<>();
  final Map<String, StoredVolume> volumes = new TreeMap<>();
  final Map<String, VolumeClass> classes = new TreeMap<>();
  final Map<String, StorageObject.Attachment> attachments = new HashMap<>();

  /** By driver and by node, how many disks may be attached. */
  final Table<String, String, Integer> attachLimits = HashBasedTable.create();

  private final Map<String, StorageObject.Driver> drivers = new HashMap<>();
  private final Map<String, StorageObject.Capacity> capacities = new LinkedHashMap<>();

  /** By class and size. Concurrent, as the trackers of one set of manifests share it. */
  private final Map<Map.Entry<String, Long>, Selector> withCapacity = new ConcurrentHashMap<>();

  /** Whether some class is from a dump, so that one which is missing does not exist. */
  boolean hasClustersClasses;

  /**
   * Moves the class that a StatefulSet's claim templates give in an old annotation to their specs.
   */
  public static void readOldClassAnnotations(JsonNode workload) {
    for (JsonNode template : workload.path("spec").path("volumeClaimTemplates")) {
      JsonNode name = template.path("metadata").path("annotations").path(CLASS_ANNOTATION);
      if (name.isString() && template.path("spec") instanceof ObjectNode spec) {
        spec.set("storageClassName", name);
      }
    }
  }

  /** Takes in an object of a file. */
  public void add(Identity id, JsonNode tree) {
    StorageObject object = StorageObject.of(id, tree);
    // A manifest that is applied again does not unbind its claim.
    if (!(all.get(id) instanceof Claim earlier
        && earlier.stored()
        && object instanceof Claim later
        && !later.stored())) {
      put(id, object);
    }
  }

  /** With null the object has gone. Says whether anything changed. */
  @CanIgnoreReturnValue
  public boolean put(Identity id, @Nullable StorageObject object) {
    StorageObject before = object == null ? all.remove(id) : all.put(id, object);
    String name = id.qualified();
    switch (id.kind()) {
      case "PersistentVolume" -> volumes.compute(name, (key, old) -> (StoredVolume) object);
      case "PersistentVolumeClaim" -> claims.compute(name, (key, old) -> (Claim) object);
      case "StorageClass" -> {
        classes.compute(name, (key, old) -> (VolumeClass) object);
        hasClustersClasses |= object instanceof VolumeClass of && of.stored();
      }
      case "CSIDriver" -> drivers.compute(name, (key, old) -> (StorageObject.Driver) object);
      case "CSIStorageCapacity" -> {
        capacities.compute(name, (key, old) -> (StorageObject.Capacity) object);
        withCapacity.clear();
      }
      case "VolumeAttachment" ->
          attachments.compute(name, (key, old) -> (StorageObject.Attachment) object);
      default -> {
        attachLimits.column(name).clear();
        if (object instanceof StorageObject.AttachLimits limits) {
          attachLimits.column(name).putAll(limits.byDriver());
        }
      }
    }
    return !Objects.equals(before, object);
  }

  public Storage copy() {
    Storage copy = new Storage();
    all.forEach(copy::put);
    copy.hasClustersClasses = hasClustersClasses;
    return copy;
  }

  /**
   * An ephemeral volume's claim that is missing, or is left from an earlier pod of the same name.
   */
  public Optional<String> ephemeralClaimNotOf(String podUid, List<Mount> mounts) {
    return Streams.stream(Iterables.filter(mounts, Mount.OfClaim.class))
        .filter(mount -> mount.template() != null)
        .map(Mount.OfClaim::name)
        .filter(
            name ->
                !claims.containsKey(name)
                    || !requireNonNull(claims.get(name)).ownerUid().equals(podUid))
        .findFirst();
  }

  /** Null if it has none, or the input lacks it. Of several default classes the newest counts. */
  @Nullable VolumeClass classOf(Claim claim) {
    return claim.className() != null
        ? classes.get(claim.className())
        : classes.values().stream()
            .filter(VolumeClass::isDefault)
            .max(comparing(VolumeClass::created))
            .orElse(null);
  }

  /** The nodes for which a class has room to make a claim's volume. */
  Selector withCapacityFor(Claim claim, VolumeClass of) {
    StorageObject.Driver driver = drivers.get(of.driver());
    return driver == null || !driver.reportsCapacity()
        ? Selector.ALL
        : withCapacity.computeIfAbsent(
            Map.entry(of.name(), claim.bytes()),
            key ->
                StorageObject.Capacity.nodesOf(
                    capacities.values().stream()
                        .filter(
                            each ->
                                each.className().equals(of.name()) && each.bytes() >= claim.bytes())
                        .toList()));
  }
}

package dev.stowage.kubernetes.internal.volumes;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Quantities;
import dev.stowage.kubernetes.internal.translate.Selectors;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What is kept of an object of one of {@link Storage#KINDS}. */
public sealed interface StorageObject
    permits Claim,
        StoredVolume,
        VolumeClass,
        StorageObject.AttachLimits,
        StorageObject.Driver,
        StorageObject.Capacity,
        StorageObject.Attachment {
  /** A CSINode: how many disks of each driver may be attached. */
  record AttachLimits(Map<String, Integer> byDriver) implements StorageObject {
    private record CsiNode(@Nullable Spec spec) {}

    private record Spec(@Nullable List<NodeDriver> drivers) {}

    private record NodeDriver(@Nullable String name, @Nullable Allocatable allocatable) {}

    private record Allocatable(@Nullable Integer count) {}

    private static AttachLimits of(JsonNode tree) {
      Spec spec = Binder.bind(tree, CsiNode.class).spec;
      Map<String, Integer> limits = new HashMap<>();
      for (NodeDriver driver : Absent.orEmpty(spec == null ? null : spec.drivers)) {
        if (driver.allocatable != null && driver.allocatable.count != null) {
          limits.put(Absent.orEmpty(driver.name), driver.allocatable.count);
        }
      }
      return new AttachLimits(limits);
    }
  }

  /** A CSIDriver. */
  record Driver(boolean reportsCapacity) implements StorageObject {}

  /** The largest volume of a class that can be made for some nodes. */
  record Capacity(String className, Selector nodes, long bytes) implements StorageObject {
    private record Fields(
        @Nullable String storageClassName,
        @Nullable LabelSelector nodeTopology,
        @Nullable Quantity capacity,
        @Nullable Quantity maximumVolumeSize) {}

    private static Capacity of(JsonNode tree) {
      Fields given = Binder.bind(tree, Fields.class);
      Quantity most = given.maximumVolumeSize != null ? given.maximumVolumeSize : given.capacity;
      return new Capacity(
          Absent.orEmpty(given.storageClassName),
          Selectors.of("nodeTopology", given.nodeTopology, key -> key),
          most == null ? -1 : Quantities.storage("capacity", Map.of("storage", most)));
    }

    /**
     * A local driver has one for each node, so those that name one label's value become a single
     * test.
     */
    static Selector nodesOf(List<Capacity> capacities) {
      SetMultimap<String, String> values = LinkedHashMultimap.create();
      Set<Selector> terms = new LinkedHashSet<>();
      for (Capacity each : capacities) {
        Map.Entry<String, Set<String>> only =
            Iterables.getFirst(each.nodes.requiredValues().entrySet(), null);
        if (only != null && each.nodes.equals(Selector.in(only.getKey(), only.getValue()))) {
          values.putAll(only.getKey(), only.getValue());
        } else {
          terms.add(each.nodes);
        }
      }
      values.asMap().forEach((key, all) -> terms.add(Selector.in(key, all)));
      return anyOf(List.copyOf(terms));
    }

    /** By halves, as each {@code or} copies its terms. */
    private static Selector anyOf(List<Selector> terms) {
      int half = terms.size() / 2;
      return half == 0
          ? terms.stream().findAny().orElse(Selector.NONE)
          : anyOf(terms.subList(0, half)).or(anyOf(terms.subList(half, terms.size())));
    }
  }

  /** A VolumeAttachment. */
  record Attachment(String node, String volume) implements StorageObject {}

  static StorageObject of(Identity id, JsonNode tree) {
    String name = id.qualified();
    JsonNode spec = tree.path("spec");
    return switch (id.kind()) {
      case "PersistentVolume" -> StoredVolume.of(name, tree);
      case "PersistentVolumeClaim" -> Claim.of(name, tree);
      case "StorageClass" -> VolumeClass.of(name, tree);
      case "CSINode" -> AttachLimits.of(tree);
      case "CSIDriver" -> new Driver(spec.path("storageCapacity").asBoolean(false));
      case "CSIStorageCapacity" -> Capacity.of(tree);
      default ->
          new Attachment(
              spec.path("nodeName").asString(""),
              spec.path("source").path("persistentVolumeName").asString(""));
    };
  }
}

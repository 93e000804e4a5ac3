package dev.stowage.kubernetes;

import com.google.common.collect.Iterables;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Finds what bears on a waiting pod's placement but that Stowage does not model. */
final class Unmodelled {
  private Unmodelled() {}

  /**
   * With {@code admitted}, the spec has been through an API server, which applies its runtime
   * class.
   */
  static List<String> in(PodSpec spec, boolean admitted) {
    List<String> found = new ArrayList<>();
    for (Volume volume : Absent.orEmpty(spec.getVolumes())) {
      if (volume.getPersistentVolumeClaim() != null) {
        found.add("volume claim " + volume.getPersistentVolumeClaim().getClaimName());
      } else if (Stream.of(
              volume.getEphemeral(),
              volume.getCsi(),
              volume.getAwsElasticBlockStore(),
              volume.getGcePersistentDisk(),
              volume.getAzureDisk(),
              volume.getCinder(),
              volume.getIscsi(),
              volume.getRbd(),
              volume.getPortworxVolume(),
              volume.getVsphereVolume())
          .anyMatch(Objects::nonNull)) {
        found.add("volume " + volume.getName());
      }
    }
    Absent.orEmpty(spec.getResourceClaims())
        .forEach(claim -> found.add("resource claim " + claim.getName()));
    Absent.orEmpty(spec.getSchedulingGates())
        .forEach(gate -> found.add("scheduling gate " + gate.getName()));
    if (!admitted && spec.getRuntimeClassName() != null) {
      found.add("runtime class " + spec.getRuntimeClassName());
    }
    unknownFields(spec).forEach(field -> found.add("unknown field " + field));
    return found;
  }

  /** A misspelt or misplaced constraint would otherwise vanish without a word. */
  private static Set<String> unknownFields(PodSpec spec) {
    Set<String> fields = new TreeSet<>(spec.getAdditionalProperties().keySet());
    BiConsumer<String, Map<String, Object>> add =
        (prefix, unknown) -> unknown.keySet().forEach(key -> fields.add(prefix + key));
    for (Container container :
        Iterables.concat(
            Absent.orEmpty(spec.getInitContainers()), Absent.orEmpty(spec.getContainers()))) {
      add.accept("containers.", container.getAdditionalProperties());
      if (container.getResources() != null) {
        add.accept("containers.resources.", container.getResources().getAdditionalProperties());
      }
    }
    var affinity = spec.getAffinity();
    if (affinity != null) {
      add.accept("affinity.", affinity.getAdditionalProperties());
      Optional.ofNullable(affinity.getNodeAffinity())
          .ifPresent(part -> add.accept("affinity.nodeAffinity.", part.getAdditionalProperties()));
      Optional.ofNullable(affinity.getPodAffinity())
          .ifPresent(part -> add.accept("affinity.podAffinity.", part.getAdditionalProperties()));
      Optional.ofNullable(affinity.getPodAntiAffinity())
          .ifPresent(
              part -> add.accept("affinity.podAntiAffinity.", part.getAdditionalProperties()));
    }
    return fields;
  }
}

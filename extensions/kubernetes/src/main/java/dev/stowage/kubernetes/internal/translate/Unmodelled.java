package dev.stowage.kubernetes.internal.translate;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds what bears on a waiting pod's placement but that Stowage does not model. */
public final class Unmodelled {
  private Unmodelled() {}

  /**
   * With {@code admitted}, the spec has been through an API server, which applies its runtime
   * class.
   */
  public static List<String> in(PodSpec spec, boolean admitted) {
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
    if (spec.getSchedulingGroup() != null) {
      found.add("scheduling group");
    }
    if (!admitted && spec.getRuntimeClassName() != null) {
      found.add("runtime class " + spec.getRuntimeClassName());
    }
    return found;
  }
}

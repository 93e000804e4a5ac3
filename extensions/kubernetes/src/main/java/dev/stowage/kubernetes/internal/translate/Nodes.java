package dev.stowage.kubernetes.internal.translate;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Machine;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Taint;
import io.fabric8.kubernetes.api.model.ContainerImage;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import java.util.HashMap;
import java.util.Map;

/** A node as a machine. Its conditions play no part, as in kube-scheduler; their taints do. */
public final class Nodes {

  private Nodes() {}

  public static Machine translate(String name, Node node) {
    NodeStatus status = requireNonNullElse(node.getStatus(), new NodeStatus());
    NodeSpec spec = requireNonNullElse(node.getSpec(), new NodeSpec());
    Quantities allocatable = Quantities.of("status.allocatable", status.getAllocatable());
    Quantities amounts =
        allocatable.amounts().isEmpty()
            ? Quantities.of("status.capacity", status.getCapacity())
            : allocatable;
    Map<String, String> labels = Absent.labels(node.getMetadata().getLabels());
    Machine.Builder machine =
        BadField.in(
                "status",
                () ->
                    Machine.builder(name, amounts.toResources())
                        .gpus(
                            amounts.count(Quantities.GPU), labels.getOrDefault(Keys.GPU_MODEL, "")))
            .labels(labels)
            .maxContainers(amounts.count(Quantities.PODS))
            .cordoned(Absent.isTrue(spec.getUnschedulable()));
    BadField.each(
            "spec.taints",
            spec.getTaints(),
            taint ->
                new Taint(
                    BadField.required("key", taint.getKey()),
                    Absent.orEmpty(taint.getValue()),
                    effect(BadField.required("effect", taint.getEffect()))))
        .forEach(machine::taint);
    for (ContainerImage image : Absent.orEmpty(status.getImages())) {
      Absent.orEmpty(image.getNames())
          .forEach(
              each -> machine.image(each.intern(), requireNonNullElse(image.getSizeBytes(), 0L)));
    }
    return machine.build();
  }

  public static Taint.Effect effect(String name) {
    return switch (name) {
      case "NoSchedule" -> Taint.Effect.NO_SCHEDULE;
      case "PreferNoSchedule" -> Taint.Effect.PREFER_NO_SCHEDULE;
      case "NoExecute" -> Taint.Effect.NO_EXECUTE;
      default ->
          throw new BadField(
              "effect", "'" + name + "' is not NoSchedule, PreferNoSchedule or NoExecute");
    };
  }

  /** As a selector sees them. */
  public static Map<String, String> labelsOf(Machine machine) {
    Map<String, String> labels = new HashMap<>(machine.labels());
    labels.put(MachineView.ID_KEY, machine.id());
    return labels;
  }
}

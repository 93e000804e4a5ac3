package dev.stowage.kubernetes.internal.volumes;

import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.InTreeDriver;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.TopologySelectorTerm;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A storage class.
 *
 * @param driver empty if it makes no volumes
 * @param waits whether a claim is bound only once its pod has a node
 * @param reach the nodes for which it may make a volume
 */
record VolumeClass(
    String name,
    String driver,
    boolean waits,
    Selector reach,
    boolean isDefault,
    String created,
    boolean stored)
    implements StorageObject {
  /** It sorts after any timestamp. */
  private static final String NOT_YET = "not yet";

  private record Fields(
      @Nullable String provisioner,
      @Nullable String volumeBindingMode,
      @Nullable List<TopologySelectorTerm> allowedTopologies) {}

  static VolumeClass of(String name, JsonNode tree) {
    Fields fields = Binder.bind(tree, Fields.class);
    String provisioner = Absent.orEmpty(fields.provisioner);
    JsonNode metadata = tree.path("metadata");
    return new VolumeClass(
        name,
        provisioner.equals("kubernetes.io/no-provisioner") ? "" : InTreeDriver.behind(provisioner),
        "WaitForFirstConsumer".equals(fields.volumeBindingMode),
        BadField.each("allowedTopologies", fields.allowedTopologies, VolumeClass::nodesOf).stream()
            .reduce(Selector::or)
            .orElse(Selector.ALL),
        Stream.of("", "beta.")
            .anyMatch(
                stage ->
                    metadata
                        .path("annotations")
                        .path("storageclass." + stage + "kubernetes.io/is-default-class")
                        .asString("")
                        .equals("true")),
        metadata.path("creationTimestamp").asString(NOT_YET),
        metadata.has("uid"));
  }

  private static Selector nodesOf(TopologySelectorTerm term) {
    return BadField.each(
            "matchLabelExpressions",
            term.getMatchLabelExpressions(),
            each ->
                Selector.in(
                    BadField.required("key", each.getKey()), Absent.orEmpty(each.getValues())))
        .stream()
        .reduce(Selector::and)
        .orElse(Selector.NONE);
  }
}

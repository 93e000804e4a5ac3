package dev.stowage.kubernetes.internal.translate;

import static com.google.common.base.Preconditions.checkArgument;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What names an object. A cluster-wide one has an empty namespace. */
public record Identity(String kind, String namespace, String name) {
  public static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  private static final Set<String> CLUSTER_WIDE =
      Set.of(
          "Node",
          "Namespace",
          "PriorityClass",
          "PersistentVolume",
          "StorageClass",
          "CSINode",
          "CSIDriver",
          "VolumeAttachment",
          "RuntimeClass");

  public static Identity of(String kind, JsonNode metadata, String usualNamespace) {
    String name = metadata.path("name").asString("");
    String namespace = metadata.path("namespace").asString("");
    return new Identity(
        kind,
        CLUSTER_WIDE.contains(kind)
            ? ""
            : namespace.isEmpty() ? usualNamespace : namespace.intern(),
        name.isEmpty() ? metadata.path("generateName").asString("").replaceFirst("-$", "") : name);
  }

  public static String checkNamespace(String name) {
    checkArgument(DNS_LABEL.matcher(name).matches(), "'%s' is not the name of a namespace", name);
    return name;
  }

  /** The object that controls this one, if any. */
  public @Nullable Identity controller(ObjectMeta metadata) {
    return Absent.orEmpty(metadata.getOwnerReferences()).stream()
        .filter(owner -> Absent.isTrue(owner.getController()))
        .map(
            owner ->
                new Identity(
                    Absent.orEmpty(owner.getKind()).intern(),
                    namespace,
                    Absent.orEmpty(owner.getName()).intern()))
        .findFirst()
        .orElse(null);
  }

  /** A pod's name in Stowage. */
  public String qualified() {
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }

  /** These labels, with those that say which namespace and workload a pod is in. */
  public Map<String, String> podLabels(
      @Nullable Map<String, String> own, @Nullable Identity owner) {
    Map<String, String> labels = Absent.labels(own);
    labels.put(Keys.NAMESPACE, namespace);
    if (owner != null) {
      labels.put(Keys.OWNER, owner.kind + "/" + owner.name);
    }
    return labels;
  }

  @Override
  public String toString() {
    return (kind + " " + qualified()).strip();
  }
}

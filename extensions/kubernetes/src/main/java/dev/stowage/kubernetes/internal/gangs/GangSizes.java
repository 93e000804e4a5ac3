package dev.stowage.kubernetes.internal.gangs;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.kubernetes.internal.translate.Keys;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The size that a pod gives its gang: by a label of its own, or through a PodGroup. */
public final class GangSizes {
  private final Set<PodGroupApi> known = EnumSet.noneOf(PodGroupApi.class);
  private final Table<PodGroupApi, String, Integer> sizes = HashBasedTable.create();

  /** With its namespace. Stowage's own label comes before a PodGroup's. */
  public static Optional<String> gangOf(Map<String, String> labels) {
    PodGroupApi api = apiOf(labels);
    String name = labels.get(api == null ? Keys.GANG : api.label);
    return name == null ? Optional.empty() : Optional.of(labels.get(Keys.NAMESPACE) + "/" + name);
  }

  private static @Nullable PodGroupApi apiOf(Map<String, String> labels) {
    for (PodGroupApi api : PodGroupApi.values()) {
      if (!labels.getOrDefault(api.label, "").isEmpty() && !labels.containsKey(Keys.GANG)) {
        return api;
      }
    }
    return null;
  }

  /** Says whether all PodGroups of a kind are known, so that a missing one is waited for. */
  @CanIgnoreReturnValue
  public boolean setKnown(PodGroupApi api, boolean isKnown) {
    return isKnown ? known.add(api) : known.remove(api);
  }

  /** With null it has gone. Says whether anything changed. */
  @CanIgnoreReturnValue
  public boolean put(PodGroupApi api, String gang, @Nullable Integer size) {
    return !Objects.equals(
        size, size == null ? sizes.remove(api, gang) : sizes.put(api, gang, size));
  }

  /** Whether a pod names a PodGroup of a kind that is not known. It then starts alone. */
  public boolean isUnknown(Map<String, String> labels) {
    PodGroupApi api = apiOf(labels);
    return api != null && !known.contains(api);
  }

  /** Zero unless it has a positive one. */
  int sizeOf(Map<String, String> labels) {
    PodGroupApi api = apiOf(labels);
    Integer size =
        api == null
            ? Ints.tryParse(labels.getOrDefault(Keys.GANG_SIZE, ""))
            : sizes.get(api, gangOf(labels).orElseThrow());
    return size == null ? 0 : Math.max(0, size);
  }

  /** Why a member has no size. */
  static Roll.Obstacle faultOf(Map<String, String> labels) {
    if (apiOf(labels) != null) {
      return new Roll.Obstacle(
          Roll.INCOMPLETE, "its PodGroup " + gangOf(labels).orElseThrow() + " does not exist");
    }
    return new Roll.Obstacle(
        Roll.BAD,
        "the label "
            + Keys.GANG_SIZE
            + (labels.containsKey(Keys.GANG_SIZE)
                ? " must be a positive whole number"
                : " is missing"));
  }
}

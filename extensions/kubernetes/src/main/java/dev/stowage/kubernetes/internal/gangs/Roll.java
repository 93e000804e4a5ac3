package dev.stowage.kubernetes.internal.gangs;

import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which waiting members of a gang must start together. Those that have a node or have succeeded
 * count towards its size, so a gang that was half bound, or that lost a member, is completed.
 */
public final class Roll {
  public static final String BAD = "bad-gang";
  public static final String INCOMPLETE = "gang-incomplete";

  /** Why a gang keeps one of its members waiting. */
  public record Obstacle(String code, String message) {}

  /**
   * A member that is not being deleted.
   *
   * @param ready whether it waits for nothing but its gang and room
   */
  public record Member(
      String name, Map<String, String> labels, Instant created, boolean placed, boolean ready) {}

  private final String gang;
  private final GangSizes sizes;
  private final int size;
  private final int needed;
  private final Set<String> first = new LinkedHashSet<>();

  /** The members come oldest first. */
  public Roll(String gang, List<Member> members, Collection<Succeeded> succeeded, GangSizes sizes) {
    this.gang = gang;
    this.sizes = sizes;
    List<Member> sized = members.stream().filter(each -> sizes.sizeOf(each.labels) > 0).toList();
    size = sized.isEmpty() ? 0 : sizes.sizeOf(sized.get(0).labels);
    long started =
        sized.stream().filter(Member::placed).count()
            + succeeded.stream()
                .filter(done -> sized.stream().anyMatch(done::isOfTheSameRunAs))
                .count();
    needed = (int) Math.max(0, size - started);
    sized.stream()
        .filter(each -> each.ready && sizes.sizeOf(each.labels) == size)
        .limit(needed)
        .forEachOrdered(each -> first.add(each.name));
  }

  /** The waiting members that complete it. */
  public Set<String> first() {
    return first;
  }

  /** Null unless the labels are wrong or members are missing. */
  public @Nullable Obstacle obstacleTo(Map<String, String> labels) {
    int given = sizes.sizeOf(labels);
    if (given == 0) {
      return GangSizes.faultOf(labels);
    }
    if (given != size) {
      return new Obstacle(BAD, "the oldest pod of gang " + gang + " gives the size " + size);
    }
    return first.size() == needed
        ? null
        : new Obstacle(
            INCOMPLETE,
            "gang %s has %s of its %s members; a pod that is gated or waits for another reason does not count"
                .formatted(gang, size - needed + first.size(), size));
  }

  /** Whether a member is beyond the size, and starts by itself once the first ones have. */
  public boolean follows(String name) {
    return needed > 0 && !first.contains(name);
  }

  public int size() {
    return size;
  }
}

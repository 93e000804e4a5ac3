package dev.stowage.kubernetes.internal.control;

import static java.util.Comparator.comparing;

import dev.stowage.kubernetes.internal.gangs.GangSizes;
import dev.stowage.kubernetes.internal.gangs.Roll;
import dev.stowage.kubernetes.internal.translate.Keys;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says how each pod's gang bears on its booking. Good for one pass of booking. */
final class Gangs {
  static final Comparator<PodState> OLDEST_FIRST = comparing(pod -> pod.seen.created());

  private final World world;
  private final Map<String, Roll> rolls = new HashMap<>();

  Gangs(World world) {
    this.world = world;
  }

  static Optional<String> nameOf(PodState pod) {
    return pod.ours ? GangSizes.gangOf(pod.seen.labels()) : Optional.empty();
  }

  private Optional<String> knownNameOf(PodState pod) {
    return nameOf(pod).filter(name -> !world.gangSizes.isUnknown(pod.seen.labels()));
  }

  /** Why a waiting pod's gang keeps it from the scheduler. */
  @Nullable Why obstacleTo(PodState pod) {
    String name = knownNameOf(pod).orElse(null);
    if (name == null) {
      return pod.seen.labels().containsKey(Keys.GANG_SIZE)
          ? new Why(Roll.BAD, "it has the label " + Keys.GANG_SIZE + " but not " + Keys.GANG)
          : null;
    }
    Roll roll = roll(name);
    Roll.Obstacle obstacle = roll.obstacleTo(pod.seen.labels());
    if (obstacle != null) {
      return new Why(obstacle.code(), obstacle.message());
    }
    return roll.follows(pod.name)
        ? new Why(
            Roll.INCOMPLETE, "the first " + roll.size() + " of gang " + name + " have not started")
        : null;
  }

  /** For a waiting pod with no obstacle; null if it may start alone. */
  Booking.@Nullable Gang toStartWith(PodState pod) {
    return knownNameOf(pod)
        .map(name -> new Booking.Gang(name, roll(name).first().size()))
        .filter(gang -> gang.size() > 1)
        .orElse(null);
  }

  /** Apart from the members that wait, and from any in another queue. */
  Booking.@Nullable Gang toRunWith(PodState pod, @Nullable String queue) {
    return knownNameOf(pod)
        .map(name -> new Booking.Gang(name + " running in " + queue, 1))
        .orElse(null);
  }

  private Roll roll(String name) {
    return rolls.computeIfAbsent(
        name, gang -> new Roll(gang, membersOf(gang), world.succeededIn(gang), world.gangSizes));
  }

  private List<Roll.Member> membersOf(String gang) {
    return world.members(gang).stream()
        .filter(pod -> pod.seen.deadline() == null)
        .sorted(OLDEST_FIRST.thenComparing(pod -> pod.name))
        .map(
            pod ->
                new Roll.Member(
                    pod.name,
                    pod.seen.labels(),
                    pod.seen.created(),
                    !pod.node().isEmpty(),
                    pod.waits() && pod.obstacle() == null))
        .toList();
  }
}

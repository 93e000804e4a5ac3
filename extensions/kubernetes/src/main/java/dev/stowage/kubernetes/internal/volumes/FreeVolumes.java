package dev.stowage.kubernetes.internal.volumes;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.spi.Selector;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The volumes that no claim is bound to yet, filed so that a node's own are found without a look at
 * all.
 */
final class FreeVolumes {
  private static final String ANY_HOST = "";

  /** By class and by the host name that they are tied to. */
  private final SetMultimap<List<String>, StoredVolume> free = LinkedHashMultimap.create();

  private final Set<String> classes = new HashSet<>();

  /** The claims for which some volume is kept. */
  final Set<String> promised = new HashSet<>();

  FreeVolumes(Collection<StoredVolume> volumes, Map<String, Claim> claims) {
    Set<String> bound = claims.values().stream().map(Claim::volume).collect(toSet());
    for (StoredVolume volume : volumes) {
      Claim keptFor = claims.get(volume.claim());
      boolean released =
          !volume.claimUid().isEmpty() && (keptFor == null || !volume.isKeptFor(keptFor));
      if (!bound.contains(volume.name()) && !released) {
        promised.add(volume.claim());
        classes.add(volume.className());
        keysOf(volume).forEach(key -> free.put(key, volume));
      }
    }
  }

  private static Stream<List<String>> keysOf(StoredVolume volume) {
    return volume.reach().requiredValues().getOrDefault(Keys.HOSTNAME, Set.of(ANY_HOST)).stream()
        .map(host -> List.of(volume.className(), host));
  }

  boolean anyOf(String className) {
    return classes.contains(className);
  }

  /** One that is kept for the claim, or else the smallest that suits it and reaches the node. */
  Optional<StoredVolume> bestFor(
      Claim claim, String className, Map<String, String> node, Collection<StoredVolume> taken) {
    return best(
        claim,
        Stream.of(ANY_HOST, node.getOrDefault(Keys.HOSTNAME, ANY_HOST))
            .distinct()
            .flatMap(host -> free.get(List.of(className, host)).stream())
            .filter(volume -> !taken.contains(volume) && volume.reach().matches(node)));
  }

  /** The same on any node, as for a claim that is bound at once. */
  Optional<StoredVolume> bestFor(Claim claim, String className, Collection<StoredVolume> taken) {
    return best(
        claim,
        free.values().stream()
            .filter(volume -> volume.className().equals(className) && !taken.contains(volume)));
  }

  /** The different reaches of a class's volumes that are tied to no one host. */
  Stream<Selector> wideReaches(String className) {
    return free.get(List.of(className, ANY_HOST)).stream().map(StoredVolume::reach).distinct();
  }

  /** The same among those with one such reach. */
  Optional<StoredVolume> bestWithin(
      Claim claim, String className, Selector reach, Collection<StoredVolume> taken) {
    return best(
        claim,
        free.get(List.of(className, ANY_HOST)).stream()
            .filter(volume -> volume.reach().equals(reach) && !taken.contains(volume)));
  }

  private static Optional<StoredVolume> best(Claim claim, Stream<StoredVolume> volumes) {
    return volumes
        .filter(volume -> volume.suits(claim))
        .min(
            comparing((StoredVolume volume) -> volume.claim().isEmpty())
                .thenComparingLong(StoredVolume::bytes)
                .thenComparing(StoredVolume::name));
  }

  void take(StoredVolume volume) {
    keysOf(volume).forEach(key -> free.remove(key, volume));
  }
}

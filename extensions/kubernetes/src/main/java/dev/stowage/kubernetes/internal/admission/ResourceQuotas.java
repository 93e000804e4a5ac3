package dev.stowage.kubernetes.internal.admission;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.Caveat;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.PodFacts;
import dev.stowage.kubernetes.internal.translate.Quantities;
import dev.stowage.spi.Resources;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.ResourceQuotaSpec;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts new pods against their namespaces' quotas. */
final class ResourceQuotas {
  private static final Pattern OF_PODS =
      Pattern.compile(
          "pods|count/pods|cpu|memory|ephemeral-storage|hugepages-.*|limits\\.(cpu|memory)|requests\\.(?!storage$).*");
  private static final Pattern OF_CLAIMS =
      Pattern.compile(".*(persistentvolumeclaims|requests\\.storage)");

  /**
   * @param used null if the input does not say, so that its own pods must be added up
   */
  private record Quota(Quantities hard, @Nullable Quantities used, boolean scoped) {}

  private final Table<String, String, Quota> quotas = TreeBasedTable.create();
  private final Map<Identity, Map<String, BigDecimal>> used = new HashMap<>();

  void add(Identity id, ResourceQuota given) {
    ResourceQuotaSpec spec = requireNonNullElseGet(given.getSpec(), ResourceQuotaSpec::new);
    boolean counted =
        given.getStatus() != null
            && given.getStatus().getUsed() != null
            && !given.getStatus().getUsed().isEmpty();
    quotas.put(
        id.namespace(),
        id.name(),
        new Quota(
            Quantities.of("spec.hard", spec.getHard()),
            counted ? Quantities.of("status.used", given.getStatus().getUsed()) : null,
            spec.getScopeSelector() != null || !Absent.orEmpty(spec.getScopes()).isEmpty()));
  }

  /** Begins again, from the pods that exist already. */
  void countFrom(Collection<KnownPod> existing) {
    used.clear();
    for (KnownPod pod : quotas.isEmpty() ? List.<KnownPod>of() : existing) {
      String namespace = namespaceOf(pod);
      quotas
          .row(namespace)
          .forEach(
              (name, quota) -> {
                if (quota.used == null) {
                  charge(namespace, name, quota, pod.request(), BigDecimal::add);
                }
              });
    }
  }

  void release(KnownPod pod) {
    String namespace = namespaceOf(pod);
    quotas
        .row(namespace)
        .forEach(
            (name, quota) -> charge(namespace, name, quota, pod.request(), BigDecimal::subtract));
  }

  private static String namespaceOf(KnownPod pod) {
    return pod.request().labels().getOrDefault(Keys.NAMESPACE, "");
  }

  private Map<String, BigDecimal> usedOf(String namespace, String name, Quota quota) {
    return used.computeIfAbsent(
        new Identity("ResourceQuota", namespace, name),
        unused -> new HashMap<>(requireNonNullElse(quota.used, Quantities.NONE).amounts()));
  }

  private void charge(
      String namespace, String name, Quota quota, Request pod, BinaryOperator<BigDecimal> how) {
    Map<String, BigDecimal> amounts = usedOf(namespace, name, quota);
    keysOf(quota)
        .forEach(
            key ->
                amounts.put(
                    key,
                    how.apply(amounts.getOrDefault(key, BigDecimal.ZERO), amountOf(key, pod))));
  }

  private static Stream<String> keysOf(Quota quota) {
    return quota.hard.amounts().keySet().stream().filter(OF_PODS.asMatchPredicate()).sorted();
  }

  private static BigDecimal amountOf(String key, Request pod) {
    if (key.endsWith("pods")) {
      return BigDecimal.ONE;
    }
    String resource =
        key.replaceFirst("^(requests|limits)\\.", "").replace(Quantities.GPU, Resources.GPU);
    long amount = (key.startsWith("limits.") ? pod.limits() : pod.resources()).get(resource);
    return BigDecimal.valueOf(
        amount, resource.equals(Resources.CPU) || resource.equals(Resources.GPU) ? 3 : 0);
  }

  /**
   * Counts a pod unless a quota refuses it, and gives its facts with that refusal or any caveat.
   */
  PodFacts admit(KnownPod pod, PodSpec spec) {
    String namespace = namespaceOf(pod);
    PodFacts facts = pod.facts();
    for (Map.Entry<String, Quota> each : quotas.row(namespace).entrySet()) {
      Quota quota = each.getValue();
      Optional<String> fault =
          quota.scoped
              ? Optional.empty()
              : faultOf(pod.request(), spec, quota, usedOf(namespace, each.getKey(), quota));
      if (fault.isPresent()) {
        return facts.withObstacle(
            "quota-exceeded",
            "it would not be made: the quota " + each.getKey() + " " + fault.get());
      }
      if (quota.scoped
          || quota.hard.amounts().keySet().stream().anyMatch(key -> isNotJudged(key, pod))) {
        facts =
            facts.withCaveats(
                List.of(
                    new Caveat(
                        "quota",
                        "the quota "
                            + each.getKey()
                            + " has scopes, or limits on storage or on workloads, which are not judged")));
      }
    }
    quotas
        .row(namespace)
        .forEach((name, quota) -> charge(namespace, name, quota, pod.request(), BigDecimal::add));
    return facts;
  }

  private static boolean isNotJudged(String key, KnownPod pod) {
    Identity owner = pod.owner();
    return key.equals("limits.ephemeral-storage")
        || (pod.facts().hasClaims() && OF_CLAIMS.matcher(key).matches())
        || (owner != null
            && key.startsWith("count/" + owner.kind().toLowerCase(Locale.ROOT) + "s."));
  }

  private static Optional<String> faultOf(
      Request pod, PodSpec spec, Quota quota, Map<String, BigDecimal> used) {
    for (String key : keysOf(quota).toList()) {
      if (key.matches("((requests|limits)\\.)?(cpu|memory)")
          && spec.getResources() == null
          && !NewPods.containersOf(spec).stream().allMatch(container -> gives(container, key))) {
        return Optional.of("needs each container to give " + key);
      }
      BigDecimal more = amountOf(key, pod);
      if (more.signum() > 0
          && used.getOrDefault(key, BigDecimal.ZERO).add(more).compareTo(quota.hard.get(key)) > 0) {
        return Optional.of("has too little " + key + " left");
      }
    }
    return Optional.empty();
  }

  private static boolean gives(Container container, String key) {
    ResourceRequirements own =
        requireNonNullElseGet(container.getResources(), ResourceRequirements::new);
    String resource = key.substring(key.indexOf('.') + 1);
    return Stream.of(own.getLimits(), key.startsWith("limits.") ? null : own.getRequests())
        .anyMatch(amounts -> amounts != null && amounts.containsKey(resource));
  }
}

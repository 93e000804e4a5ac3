package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofSeconds;

import dev.stowage.kubernetes.KubeException;
import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Asks the API server, before anything else, whether all that will be needed is allowed. */
final class Permissions {
  private static final Duration TIMEOUT = ofSeconds(15);

  private record Need(
      String verb,
      String group,
      String resource,
      String subresource,
      String namespace,
      String name) {
    Need(String verb, String resource, String subresource) {
      this(verb, "", resource, subresource, "", "");
    }

    @Override
    public String toString() {
      return verb
          + " "
          + resource
          + (subresource.isEmpty() ? "" : "/" + subresource)
          + (group.isEmpty() ? "" : "." + group)
          + (name.isEmpty() ? "" : " '" + name + "'")
          + (namespace.isEmpty() ? "" : " in " + namespace);
    }
  }

  private Permissions() {}

  /**
   * Throws if something is missing that every pod needs. Without what only volumes or PodGroups
   * need, it goes on, as it did before it knew of those.
   */
  static Sight check(ApiServer api, Setup setup, String leaseNamespace)
      throws InterruptedException {
    List<String> missing = missing(api, needs(setup, leaseNamespace));
    if (!missing.isEmpty()) {
      throw new KubeException(
          api.url
              + " does not allow these credentials to "
              + String.join(", ", missing)
              + (missing.stream().allMatch(need -> need.contains(" leases"))
                  ? "; is the lease namespace right?"
                  : ""));
    }
    List<Need> forVolumes = toWatch(Resource.STORAGE);
    if (!setup.dryRun()) {
      Stream.of(Resource.VOLUMES, Resource.CLAIMS)
          .forEach(each -> forVolumes.add(new Need("patch", each.plural(), "")));
    }
    boolean storage = allowsOrLogs(api, setup, forVolumes, "pods with volumes will wait");
    List<PodGroupApi> groups = new ArrayList<>();
    for (PodGroupApi each :
        setup.podGroups() ? List.of(PodGroupApi.values()) : List.<PodGroupApi>of()) {
      if (allowsOrLogs(
          api,
          setup,
          toWatch(List.of(Resource.of(each))),
          "pods of such PodGroups will start one by one")) {
        groups.add(each);
      }
    }
    return new Sight(storage, groups);
  }

  private static boolean allowsOrLogs(
      ApiServer api, Setup setup, List<Need> needs, String otherwise) throws InterruptedException {
    List<String> missing = missing(api, needs);
    if (!missing.isEmpty()) {
      setup.log().accept("not allowed to " + String.join(", ", missing) + "; so " + otherwise);
    }
    return missing.isEmpty();
  }

  private static List<String> missing(ApiServer api, List<Need> needs) throws InterruptedException {
    List<String> missing = new ArrayList<>();
    for (Need need : needs) {
      if (!allows(api, need)) {
        missing.add(need.toString());
      }
    }
    return missing;
  }

  private static List<Need> toWatch(List<Resource> resources) {
    List<Need> needs = new ArrayList<>();
    for (Resource each : resources) {
      Stream.of("list", "watch")
          .forEach(verb -> needs.add(new Need(verb, each.group(), each.plural(), "", "", "")));
    }
    return needs;
  }

  private static List<Need> needs(Setup setup, String leaseNamespace) {
    List<Need> needs = toWatch(Resource.ESSENTIAL);
    if (setup.dryRun()) {
      return needs;
    }
    needs.add(new Need("get", "pods", ""));
    needs.add(new Need("create", "pods", "binding"));
    needs.add(new Need("patch", "pods", "status"));
    if (setup.rules().preemption()) {
      needs.add(new Need("create", "pods", "eviction"));
    }
    needs.add(new Need("create", "events.k8s.io", "events", "", "", ""));
    for (String verb : List.of("create", "get", "update")) {
      String name = verb.equals("create") ? "" : setup.rules().schedulerName();
      needs.add(new Need(verb, "coordination.k8s.io", "leases", "", leaseNamespace, name));
    }
    return needs;
  }

  private static boolean allows(ApiServer api, Need need) throws InterruptedException {
    Map<String, String> attributes =
        Map.of(
            "verb",
            need.verb,
            "group",
            need.group,
            "resource",
            need.resource,
            "subresource",
            need.subresource,
            "namespace",
            need.namespace,
            "name",
            need.name);
    Map<String, Object> review =
        Map.of(
            "apiVersion", "authorization.k8s.io/v1",
            "kind", "SelfSubjectAccessReview",
            "spec", Map.of("resourceAttributes", attributes));
    try {
      JsonNode allowed =
          api.sendUnthrottled(
                  "POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review, TIMEOUT)
              .orThrow()
              .path("status")
              .path("allowed");
      if (!allowed.isBoolean()) {
        throw new KubeException(api.url + " does not answer like a Kubernetes API server");
      }
      return allowed.asBoolean();
    } catch (IOException e) {
      throw api.unusable(e);
    }
  }
}

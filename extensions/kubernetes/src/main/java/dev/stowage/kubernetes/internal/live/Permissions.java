package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofSeconds;

import com.google.common.base.Throwables;
import dev.stowage.kubernetes.KubeException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Asks the API server, before anything else, whether all that will be needed is allowed. */
final class Permissions {
  private static final Duration TIMEOUT = ofSeconds(15);
  private static final int MOST_TRIES = 10;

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

  static void check(ApiServer api, Setup setup, String leaseNamespace) throws InterruptedException {
    List<String> missing = new ArrayList<>();
    for (Need need : needs(setup, leaseNamespace)) {
      if (!allows(api, need)) {
        missing.add(need.toString());
      }
    }
    if (!missing.isEmpty()) {
      throw new KubeException(
          api.url
              + " does not allow these credentials to "
              + String.join(", ", missing)
              + (missing.stream().allMatch(need -> need.contains(" leases"))
                  ? "; is the lease namespace right?"
                  : ""));
    }
  }

  private static List<Need> needs(Setup setup, String leaseNamespace) {
    List<Need> needs = new ArrayList<>();
    for (String resource : List.of("nodes", "pods", "namespaces")) {
      needs.add(new Need("list", resource, ""));
      needs.add(new Need("watch", resource, ""));
    }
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
    for (int tries = 1; ; tries++) {
      try {
        JsonNode allowed =
            api.send(
                    "POST",
                    "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                    review,
                    TIMEOUT)
                .orThrow()
                .path("status")
                .path("allowed");
        if (!allowed.isBoolean()) {
          throw new KubeException(api.url + " does not answer like a Kubernetes API server");
        }
        return allowed.asBoolean();
      } catch (ApiServer.Refused refused) {
        if (refused.code != 429 || tries == MOST_TRIES) {
          throw new KubeException(
              api.url
                  + (refused.code == 401
                      ? " does not accept the credentials: "
                      : " refused a request: ")
                  + refused.getMessage());
        }
        Thread.sleep(refused.retryAfter.toMillis());
      } catch (IOException e) {
        throw new KubeException(
            Throwables.getCausalChain(e).stream().anyMatch(CertificateException.class::isInstance)
                ? "the certificate of " + api.url + " is not trusted: " + e.getMessage()
                : "cannot reach the API server at " + api.url + ": " + e.getMessage());
      }
    }
  }
}

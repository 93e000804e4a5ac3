package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.net.HostAndPort;
import dev.stowage.kubernetes.KubeException;
import dev.stowage.kubernetes.internal.translate.Absent;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the API server and the way in. Unlike fabric8's own search, it never falls back on a
 * default.
 */
final class Credentials {
  static final Path SERVICE_ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

  private Credentials() {}

  static Config fromKubeconfig(Path file) {
    if (!Files.isRegularFile(file)) {
      throw wrong(file, Files.exists(file) ? "this is not a file" : "there is no such file");
    }
    io.fabric8.kubernetes.api.model.Config parsed;
    try {
      parsed = requireNonNull(KubeConfigUtils.parseConfig(file.toFile()));
    } catch (RuntimeException e) {
      // The parser's message quotes the file, which may hold a token.
      throw wrong(file, Files.isReadable(file) ? "this is not a kubeconfig" : "it may not be read");
    }
    if (Absent.orEmpty(parsed.getCurrentContext()).isEmpty()) {
      throw wrong(file, "it has no current-context");
    }
    var context =
        named(
                file,
                "context",
                parsed.getContexts(),
                NamedContext::getName,
                parsed.getCurrentContext())
            .getContext();
    var cluster =
        named(
                file,
                "cluster",
                parsed.getClusters(),
                NamedCluster::getName,
                context == null ? "" : context.getCluster())
            .getCluster();
    if (cluster == null || !Absent.orEmpty(cluster.getServer()).matches("https?://[^\\s/].*")) {
      throw wrong(file, "its cluster has no server that starts with https://");
    }
    String userName = Absent.orEmpty(requireNonNull(context).getUser());
    var user =
        userName.isEmpty()
            ? null
            : named(file, "user", parsed.getUsers(), NamedAuthInfo::getName, userName).getUser();
    Config config = Config.fromKubeconfig(file.toFile());
    if (user != null && user.getTokenFile() != null) {
      config.setOauthTokenProvider(
          tokenIn(file.toAbsolutePath().resolveSibling(user.getTokenFile())));
    }
    if (user != null
        && user.getExec() != null
        && config.getAutoOAuthToken() == null
        && config.getClientCertData() == null) {
      throw wrong(
          file,
          "its command "
              + user.getExec().getCommand()
              + " could not be run, or gave no credentials");
    }
    return config;
  }

  private static <T> T named(
      Path file,
      String kind,
      @Nullable List<T> all,
      Function<T, String> nameOf,
      @Nullable String name) {
    return Absent.orEmpty(all).stream()
        .filter(each -> Objects.equals(nameOf.apply(each), name))
        .findFirst()
        .orElseThrow(() -> wrong(file, "it has no " + kind + " '" + Absent.orEmpty(name) + "'"));
  }

  static Config ofThisPod(Map<String, String> environment, Path account) {
    String host = environment.getOrDefault("KUBERNETES_SERVICE_HOST", "");
    if (host.isEmpty()) {
      throw new KubeException("no kubeconfig was given, and this is not running in a pod");
    }
    Config config = Config.empty();
    config.setMasterUrl(
        "https://"
            + HostAndPort.fromHost(host)
            + ":"
            + environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443"));
    config.setOauthTokenProvider(tokenIn(account.resolve("token")));
    config.setCaCertFile(account.resolve("ca.crt").toString());
    config.setNamespace(read(account.resolve("namespace")));
    return config;
  }

  /** The kubelet replaces a token before it expires. */
  private static OAuthTokenProvider tokenIn(Path file) {
    Supplier<String> token = Suppliers.memoizeWithExpiration(() -> read(file), ofMinutes(1));
    requireNonNull(token.get());
    return token::get;
  }

  private static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw wrong(file, Files.exists(file) ? "it cannot be read" : "there is no such file");
    }
  }

  private static KubeException wrong(Path file, String cause) {
    return new KubeException(file + ": " + cause);
  }
}

package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.net.HostAndPort;
import dev.stowage.kubernetes.KubeException;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Tokens, and the service account of this pod. Unlike fabric8, this never falls back on a default.
 */
final class Credentials {
  static final Path SERVICE_ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

  private Credentials() {}

  static Access ofThisPod(Map<String, String> environment, Path account) {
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
    return new Access(account.toString(), config);
  }

  /** The kubelet replaces a token before it expires. */
  static OAuthTokenProvider tokenIn(Path file) {
    return renewed(read(file), () -> read(file));
  }

  /** A token that is fetched again once it is a minute old. */
  static OAuthTokenProvider renewed(String first, Supplier<String> later) {
    AtomicBoolean begun = new AtomicBoolean();
    Supplier<String> token =
        Suppliers.memoizeWithExpiration(
            () -> begun.getAndSet(true) ? later.get() : first, ofMinutes(1));
    requireNonNull(token.get());
    return token::get;
  }

  static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw wrong(file, Files.exists(file) ? "it cannot be read" : "there is no such file");
    }
  }

  static KubeException wrong(Path file, String cause) {
    return new KubeException(file + ": " + cause);
  }
}

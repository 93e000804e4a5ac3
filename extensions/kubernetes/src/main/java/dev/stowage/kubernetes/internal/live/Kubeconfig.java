package dev.stowage.kubernetes.internal.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.net.PercentEscaper;
import dev.stowage.kubernetes.KubeException;
import dev.stowage.kubernetes.internal.translate.Absent;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.ExecEnvVar;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One context of some kubeconfig files, in which the first to give a name wins. */
final class Kubeconfig {
  private static final PercentEscaper HEADER_KEY = new PercentEscaper("-._", false);

  private final List<Path> files;
  private final List<io.fabric8.kubernetes.api.model.Config> parsed;
  private final String contextName;
  private final io.fabric8.kubernetes.api.model.Cluster cluster;
  private final AuthInfo user;

  /** With a null context it takes the current one. */
  private Kubeconfig(List<Path> files, @Nullable String chosen) {
    this.files = files;
    parsed = files.stream().map(Kubeconfig::parse).toList();
    contextName =
        Stream.concat(Stream.of(chosen), parsed.stream().map(each -> each.getCurrentContext()))
            .filter(name -> !Absent.orEmpty(name).isEmpty())
            .findFirst()
            .orElseThrow(() -> wrong("it has no current-context"));
    var context =
        named("context", each -> each.getContexts(), NamedContext::getName, contextName)
            .getContext();
    cluster =
        named(
                "cluster",
                each -> each.getClusters(),
                NamedCluster::getName,
                context == null ? "" : context.getCluster())
            .getCluster();
    if (cluster == null || !Absent.orEmpty(cluster.getServer()).matches("https?://[^\\s/].*")) {
      throw wrong("its cluster has no server that starts with https://");
    }
    String userName = Absent.orEmpty(requireNonNull(context).getUser());
    user =
        requireNonNullElseGet(
            userName.isEmpty()
                ? null
                : named("user", each -> each.getUsers(), NamedAuthInfo::getName, userName)
                    .getUser(),
            AuthInfo::new);
  }

  static Access read(List<Path> files, @Nullable String context) {
    return new Kubeconfig(files, context).access();
  }

  private static io.fabric8.kubernetes.api.model.Config parse(Path file) {
    if (!Files.isRegularFile(file)) {
      throw Credentials.wrong(
          file, Files.exists(file) ? "this is not a file" : "there is no such file");
    }
    try {
      return requireNonNull(KubeConfigUtils.parseConfig(file.toFile()));
    } catch (RuntimeException e) {
      // The parser's message quotes the file, which may hold a token.
      throw Credentials.wrong(
          file, Files.isReadable(file) ? "this is not a kubeconfig" : "it may not be read");
    }
  }

  private <T> T named(
      String kind,
      Function<io.fabric8.kubernetes.api.model.Config, @Nullable List<T>> all,
      Function<T, String> nameOf,
      @Nullable String name) {
    return parsed.stream()
        .flatMap(each -> Absent.orEmpty(all.apply(each)).stream())
        .filter(each -> Objects.equals(nameOf.apply(each), name))
        .findFirst()
        .orElseThrow(() -> wrong("it has no " + kind + " '" + Absent.orEmpty(name) + "'"));
  }

  private Access access() {
    Config config = config();
    if (user.getTokenFile() != null) {
      Path beside = config.getFileWithAuthInfo().toPath().toAbsolutePath();
      config.setOauthTokenProvider(Credentials.tokenIn(beside.resolveSibling(user.getTokenFile())));
    } else if (user.getExec() != null && config.getAutoOAuthToken() != null) {
      // fabric8 would run the command again by itself, but without its information.
      config.setOauthTokenProvider(
          Credentials.renewed(config.getAutoOAuthToken(), () -> config().getAutoOAuthToken()));
    }
    return new Access(
        source(), config, impersonation(), Absent.orEmpty(cluster.getTlsServerName()));
  }

  /** It runs the user's command, if there is one. */
  private Config config() {
    ExecConfig exec = user.getExec();
    if (exec != null) {
      List<ExecEnvVar> environment = new ArrayList<>(Absent.orEmpty(exec.getEnv()));
      environment.removeIf(each -> "KUBERNETES_EXEC_INFO".equals(each.getName()));
      environment.add(new ExecEnvVar("KUBERNETES_EXEC_INFO", informationFor(exec)));
      exec.setEnv(environment);
    }
    Config config = Config.empty();
    KubeConfigUtils.merge(
        config, contextName, parsed.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
    if (exec != null && config.getAutoOAuthToken() == null && config.getClientCertData() == null) {
      throw wrong("its command " + exec.getCommand() + " could not be run, or gave no credentials");
    }
    return config;
  }

  private String informationFor(ExecConfig exec) {
    ObjectNode information = ApiServer.JSON.createObjectNode();
    information.put("apiVersion", exec.getApiVersion()).put("kind", "ExecCredential");
    ObjectNode spec = information.putObject("spec").put("interactive", false);
    if (Absent.isTrue(exec.getProvideClusterInfo())) {
      ObjectNode given = ApiServer.JSON.valueToTree(cluster);
      for (JsonNode extension : given.path("extensions")) {
        if (extension.path("name").asString("").equals("client.authentication.k8s.io/exec")) {
          given.set("config", extension.path("extension"));
        }
      }
      if (cluster.getCertificateAuthorityData() == null
          && cluster.getCertificateAuthority() != null) {
        given.put("certificate-authority-data", Credentials.read(authorityFile()).getBytes(UTF_8));
      }
      spec.set("cluster", given.without(List.of("extensions", "certificate-authority")));
    }
    return information.toString();
  }

  /** A relative path is from the file that has the cluster. */
  @SuppressWarnings("ReferenceEquality") // Two files may have equal clusters.
  private Path authorityFile() {
    int index =
        Iterables.indexOf(
            parsed,
            each ->
                Absent.orEmpty(each.getClusters()).stream()
                    .anyMatch(named -> named.getCluster() == cluster));
    return files.get(index).toAbsolutePath().resolveSibling(cluster.getCertificateAuthority());
  }

  private ListMultimap<String, String> impersonation() {
    ListMultimap<String, String> headers = ArrayListMultimap.create();
    headers.put("Impersonate-User", Absent.orEmpty(user.getAs()));
    headers.put("Impersonate-Uid", Absent.orEmpty(user.getAsUid()));
    headers.putAll("Impersonate-Group", Absent.orEmpty(user.getAsGroups()));
    if (user.getAsUserExtra() != null) {
      user.getAsUserExtra()
          .forEach(
              (key, values) ->
                  headers.putAll(
                      "Impersonate-Extra-" + HEADER_KEY.escape(key), Absent.orEmpty(values)));
    }
    headers.values().removeIf(String::isEmpty);
    if (!headers.isEmpty() && !headers.containsKey("Impersonate-User")) {
      throw wrong("its user has as-uid, as-groups or as-user-extra, but no as");
    }
    return headers;
  }

  private String source() {
    return files.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  private KubeException wrong(String cause) {
    return new KubeException(source() + ": " + cause);
  }
}

package dev.stowage.kubernetes.internal.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.kubernetes.KubeException;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialsTest {
  private static final String GOOD =
      """
      current-context: c
      contexts: [{name: c, context: {cluster: k, user: u}}]
      clusters: [{name: k, cluster: {server: 'https://127.0.0.1:1'}}]
      users: [{name: u, user: {tokenFile: token}}]
      """;

  @TempDir Path folder;

  private static Config read(Path file) {
    return Kubeconfig.read(List.of(file), null).config();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "current-context: c | '' | it has no current-context",
        "current-context: c | current-context: d | it has no context 'd'",
        "cluster: k, | cluster: l, | it has no cluster 'l'",
        "user: u} | user: v} | it has no user 'v'",
        "https:// | '' | its cluster has no server that starts with https://",
        "users: [ | users: [[s3cret | this is not a kubeconfig",
        "tokenFile: token | as-groups: [admins] | its user has as-uid, as-groups or as-user-extra, but no as",
        "tokenFile: token | tokenFile: other | there is no such file",
        "tokenFile: token | exec: {command: no-such-plugin} | its command no-such-plugin could not be run, or gave no credentials"
      })
  void aWrongKubeconfigIsNamedAndNeverReplacedByADefault(String from, String to, String cause)
      throws IOException {
    Path file = Files.writeString(folder.resolve("config"), GOOD.replace(from, to));

    assertThatThrownBy(() -> read(file))
        .isInstanceOf(KubeException.class)
        .hasMessageStartingWith(folder.toString())
        .hasMessageEndingWith(": " + cause);
  }

  @Test
  void aTokenFileIsFoundBesideTheKubeconfig() throws IOException {
    Files.writeString(folder.resolve("token"), "s3cret\n");

    Config config = read(Files.writeString(folder.resolve("config"), GOOD));

    assertThat(config.getMasterUrl()).startsWith("https://127.0.0.1:1");
    assertThat(config.getOauthTokenProvider().getToken()).isEqualTo("s3cret");
  }

  @Test
  void inAPodItsServiceAccountIsUsedAndElsewhereNothingIs() throws IOException {
    Files.writeString(folder.resolve("token"), "s3cret");
    Files.writeString(folder.resolve("namespace"), "here");

    Config config =
        Credentials.ofThisPod(
                Map.of("KUBERNETES_SERVICE_HOST", "::1", "KUBERNETES_SERVICE_PORT", "1"), folder)
            .config();

    assertThat(config.getMasterUrl()).startsWith("https://[::1]:1");
    assertThat(config.getNamespace()).isEqualTo("here");
    assertThat(config.getOauthTokenProvider().getToken()).isEqualTo("s3cret");
    assertThatThrownBy(() -> Credentials.ofThisPod(Map.of(), folder))
        .hasMessageContaining("not running in a pod");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aCommandThatGivesATokenIsAccepted() throws IOException {
    Path plugin =
        Files.writeString(
            folder.resolve("plugin"),
            "#!/bin/sh\necho '{\"apiVersion\": \"v1\", \"status\": {\"token\": \"s3cret\"}}'");
    assertThat(plugin.toFile().setExecutable(true)).isTrue();
    String text =
        GOOD.replace("tokenFile: token", "exec: {apiVersion: v1, command: " + plugin + "}");

    Config config = read(Files.writeString(folder.resolve("config"), text));

    assertThat(config.getAutoOAuthToken()).isEqualTo("s3cret");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @DisabledOnOs(OS.WINDOWS)
  void aCommandIsToldOfTheClusterIfItAsks(boolean asks) throws IOException {
    Path seen = folder.resolve("seen");
    Path plugin =
        Files.writeString(
            folder.resolve("plugin"),
            "#!/bin/sh\nprintf %s \"$KUBERNETES_EXEC_INFO\" >"
                + seen
                + "\necho '{\"apiVersion\": \"v1\", \"status\": {\"token\": \"s3cret\"}}'");
    assertThat(plugin.toFile().setExecutable(true)).isTrue();
    Files.writeString(folder.resolve("ca.crt"), "CA");
    String text =
        GOOD.replace(
                "tokenFile: token",
                "exec: {apiVersion: v1, provideClusterInfo: %s, command: %s}"
                    .formatted(asks, plugin))
            .replace(
                ":1'",
                ":1', certificate-authority: ca.crt, extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: x}}]");
    Config config = read(Files.writeString(folder.resolve("config"), text));

    assertThat(config.getOauthTokenProvider().getToken()).isEqualTo("s3cret");
    String cluster =
        ", 'cluster': {'server': 'https://127.0.0.1:1', 'certificate-authority-data': 'Q0E=', 'config': {'audience': 'x'}}";
    assertThat(ApiServer.JSON.readTree(seen))
        .isEqualTo(
            ApiServer.JSON.readTree(
                "{'apiVersion': 'v1', 'kind': 'ExecCredential', 'spec': {'interactive': false%s}}"
                    .formatted(asks ? cluster : "")
                    .replace('\'', '"')));
  }

  @Test
  void ofSeveralFilesTheFirstToGiveANameWins() throws IOException {
    Path first =
        Files.writeString(
            folder.resolve("first"),
            "contexts: [{name: d, context: {cluster: k, user: u, namespace: shop}}]\nusers: [{name: u, user: {token: t, as: bob, as-user-extra: {a/b: [c]}}}]");
    Access access =
        Kubeconfig.read(List.of(first, Files.writeString(folder.resolve("second"), GOOD)), "d");

    assertThat(access.namespace()).isEqualTo("shop");
    assertThat(access.config().getMasterUrl()).startsWith("https://127.0.0.1:1");
    assertThat(access.config().getAutoOAuthToken()).isEqualTo("t");
    assertThat(access.headers().asMap())
        .isEqualTo(
            Map.of("Impersonate-User", List.of("bob"), "Impersonate-Extra-a%2Fb", List.of("c")));
  }
}

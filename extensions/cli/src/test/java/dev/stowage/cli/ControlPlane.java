package dev.stowage.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** A real etcd and kube-apiserver on loopback, with no kubelet and no controllers. */
final class ControlPlane implements AutoCloseable {
  private final Path programs;
  private final Path folder;
  private final String adminToken = UUID.randomUUID().toString();
  private final String etcdUrl = "http://127.0.0.1:" + freePort();
  private final int port = freePort();
  private final Process etcd;
  private Process apiServer;
  private KubeClient admin;

  ControlPlane(Path programs, Path folder)
      throws IOException, GeneralSecurityException, InterruptedException {
    this.programs = programs;
    this.folder = Files.createDirectories(folder);
    Files.writeString(folder.resolve("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    Files.writeString(
        folder.resolve("accounts.key"),
        "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder().encodeToString(key)
            + "\n-----END PRIVATE KEY-----\n");
    String peer = "http://127.0.0.1:" + freePort();
    etcd =
        start(
            "etcd",
            "--data-dir=etcd",
            "--listen-client-urls=" + etcdUrl,
            "--advertise-client-urls=" + etcdUrl,
            "--listen-peer-urls=" + peer,
            "--initial-advertise-peer-urls=" + peer,
            "--initial-cluster=default=" + peer,
            "--unsafe-no-fsync",
            "--logger=zap",
            "--log-level=error");
    try {
      startApiServer();
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts one of its programs in its folder, with the output in a file of the program's name. */
  Process start(String program, String... args) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(programs.resolve(program).toAbsolutePath().toString()));
    command.addAll(List.of(args));
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve(program + ".log").toFile())
        .start();
  }

  void startApiServer() throws IOException, InterruptedException {
    apiServer =
        start(
            "kube-apiserver",
            "--etcd-servers=" + etcdUrl,
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--secure-port=" + port,
            "--endpoint-reconciler-type=none",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--anonymous-auth=false",
            "--authorization-mode=RBAC",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-account-issuer=" + url(),
            "--service-cluster-ip-range=10.96.0.0/24",
            // These two need controllers to undo or supply what they ask for.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            "--enable-priority-and-fairness=false",
            "--max-requests-inflight=0",
            "--max-mutating-requests-inflight=0",
            "--profiling=false");
    for (int tries = 0; !isReady(); tries++) {
      if (tries == 600 || !apiServer.isAlive()) {
        throw new IOException(Files.readString(folder.resolve("kube-apiserver.log")));
      }
      Thread.sleep(100);
    }
  }

  private boolean isReady() {
    try {
      admin = new KubeClient(url(), certificate(), adminToken);
      admin.call("GET", "/api/v1/namespaces/default", null);
      return admin.send("GET", "/readyz", null).statusCode() == 200;
    } catch (IOException | GeneralSecurityException | RuntimeException notYet) {
      return false;
    }
  }

  void killApiServer() {
    apiServer.destroyForcibly().onExit().join();
  }

  String url() {
    return "https://127.0.0.1:" + port;
  }

  Path certificate() {
    return folder.resolve("apiserver.crt");
  }

  KubeClient admin() {
    return admin;
  }

  Path adminKubeconfig() throws IOException {
    return kubeconfig(url(), adminToken);
  }

  Path kubeconfig(String server, String token) throws IOException {
    return Files.writeString(
        Files.createTempFile(folder, "kubeconfig", ".yaml"),
        """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts: [{name: test, context: {cluster: test, user: test, namespace: stowage}}]
        clusters: [{name: test, cluster: {server: "%s", certificate-authority: "%s"}}]
        users: [{name: test, user: {token: "%s"}}]
        """
            .formatted(server, certificate(), token));
  }

  /** Some of Kubernetes' own controllers. The caller ends the process. */
  Process startControllers(String... names) throws IOException {
    return start(
        "kube-controller-manager",
        "--kubeconfig=" + adminKubeconfig(),
        "--controllers=" + String.join(",", names),
        "--leader-elect=false",
        "--bind-address=127.0.0.1",
        "--secure-port=0");
  }

  /** The caller ends the process. */
  Process startKubeScheduler(String name, int qps) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("scheduler.yaml"),
            """
 apiVersion: kubescheduler.config.k8s.io/v1
 kind: KubeSchedulerConfiguration
 clientConnection: {kubeconfig: "%s", qps: %s, burst: %2$s}
 profiles: [{schedulerName: %s}]
 """
                .formatted(adminKubeconfig(), qps, name));
    return start(
        "kube-scheduler", "--config=" + config, "--bind-address=127.0.0.1", "--secure-port=0");
  }

  void apply(String yaml) throws IOException, InterruptedException {
    kubectl(
        "apply",
        "--namespace=default",
        "-f",
        Files.writeString(folder.resolve("applied.yaml"), yaml).toString());
  }

  String kubectl(String... args) throws IOException, InterruptedException {
    List<String> all =
        new ArrayList<>(List.of("--kubeconfig=" + adminKubeconfig(), "--cache-dir=cache"));
    all.addAll(List.of(args));
    int status = start("kubectl", all.toArray(String[]::new)).waitFor();
    String output = Files.readString(folder.resolve("kubectl.log")).strip();
    if (status != 0) {
      throw new IOException(output);
    }
    return output;
  }

  /** Applies the shipped manifest, and gives a token of its service account. */
  String install(Path root) throws IOException, InterruptedException {
    kubectl(
        "apply",
        "--warnings-as-errors",
        "-f",
        root.resolve("extensions/kubernetes/deploy/stowage.yaml").toAbsolutePath().toString());
    return kubectl("create", "token", "stowage", "--namespace=stowage");
  }

  @Override
  public void close() {
    if (apiServer != null) {
      killApiServer();
    }
    etcd.destroyForcibly().onExit().join();
  }
}

package dev.stowage.cli;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.stowage.store.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteJDBCLoader;

/** Runs {@code ./stowage} with stand-ins for Maven and Java, to see what it asks of them. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
  private static final String ARCHIVE = "-XX:SharedArchiveFile=";
  private static final String QUICK_COMPILER = "-XX:TieredStopAtLevel=1";
  private static final String MAVEN =
      """
      #!/bin/sh
      echo build >>"$STEPS"
      echo "Maven's output"
      for arg; do
        case $arg in -Dstowage.scratch=*) module=${arg#*=}/stowage-cli ;; esac
      done
      mkdir "$module" && echo built >"$module/stowage.jar"
      exit "${BUILD_STATUS:-0}"
      """;
  private static final String JAVA =
      """
      #!/bin/sh
      case $1 in -XX:ArchiveClassesAtExit=*)
        echo train >>"$STEPS"
        echo classes | tee "${1#*=}"
        echo warning >&2
        exit "${TRAINING_STATUS:-0}"
      esac
      printf '%s\\n' "$@"
      exit "${JAVA_STATUS:-0}"
      """;

  private final Map<String, String> environment = new HashMap<>();
  @TempDir private Path temporary;
  private Path root;
  private Path jar;

  @BeforeEach
  void makeCheckout() throws IOException {
    root = temporary.resolve("a checkout");
    jar = root.resolve("extensions/cli/target/stowage.jar");
    for (String module : List.of("spi", "policies-builtin", "core", "extensions/cli")) {
      Files.createDirectories(root.resolve(module));
    }
    Files.copy(
        Path.of(System.getProperty("stowage.root"), "stowage"),
        root.resolve("stowage"),
        COPY_ATTRIBUTES);
    Files.setLastModifiedTime(Files.createFile(root.resolve("pom.xml")), FileTime.fromMillis(0));
    Files.writeString(root.resolve("small.yaml"), "replicas: 3");
    environment.put("STEPS", Files.createFile(temporary.resolve("steps")).toString());
    environment.put("PATH", install("maven", "mvn", MAVEN) + "/bin:" + System.getenv("PATH"));
    environment.put("JAVA_HOME", install("a jdk", "java", JAVA));
  }

  @Test
  void buildsAndTrainsOnceAndQuietly() throws Exception {
    Run first = launch("explain -f small.yaml");
    Run second = launch("explain -f small.yaml");

    assertThat(steps()).containsExactly("build", "train");
    assertThat(first.err()).isEqualTo("stowage: building extensions/cli/target/stowage.jar\n");
    assertThat(second.err()).isEmpty();
    assertThat(first.out())
        .isEqualTo(second.out())
        .contains(ARCHIVE, QUICK_COMPILER)
        .endsWith("-jar\n" + jar + "\nexplain\n-f\nsmall.yaml\n");
    assertThat(jar.getParent().toFile().list()).as("the jar and its archive").hasSize(2);
  }

  @Test
  void aJarFromAnotherBuildIsUsedAsItIs() throws Exception {
    Files.createDirectories(jar.getParent());
    Files.writeString(jar, "verified");

    launch("policies");

    assertThat(steps()).containsExactly("train");
    assertThat(jar).hasContent("verified");
  }

  @Test
  void aJarOlderThanItsSourcesIsRebuilt() throws Exception {
    launch("simulate");
    Files.createFile(root.resolve("core/pom.xml"));
    Files.setLastModifiedTime(jar, FileTime.fromMillis(1000));

    launch("simulate");

    assertThat(steps()).containsExactly("build", "build");
  }

  @Test
  void aFailedBuildShowsItsOutputAndLeavesNothing() throws Exception {
    environment.put("BUILD_STATUS", "1");

    Run run = launch("policies");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).endsWith("Maven's output\nstowage: the build failed\n");
    assertThat(jar.getParent()).isEmptyDirectory();
  }

  @Test
  void anArchiveOlderThanTheJarIsReplaced() throws Exception {
    Files.setLastModifiedTime(archiveOf(launch("policies")), FileTime.fromMillis(1000));

    assertThat(launch("policies").out()).contains(ARCHIVE);
    assertThat(steps()).containsExactly("build", "train", "train");
  }

  @Test
  void eachJdkHasItsOwnArchive() throws Exception {
    Path first = archiveOf(launch("policies"));
    environment.put("JAVA_HOME", install("another jdk", "java", JAVA));

    assertThat(archiveOf(launch("policies"))).exists().isNotEqualTo(first);
  }

  @Test
  void failedTrainingIsNeitherSeenNorRepeated() throws Exception {
    environment.put("TRAINING_STATUS", "1");

    Run run = launch("policies");
    launch("policies");

    assertThat(run.status()).isZero();
    assertThat(run.out()).doesNotContain(ARCHIVE, "classes");
    assertThat(run.err()).doesNotContain("warning");
    assertThat(steps()).containsExactly("build", "train");
  }

  @Test
  void theExitStatusIsTheCommands() throws Exception {
    environment.put("JAVA_STATUS", "1");

    assertThat(launch("policies").status()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-XX:+UseZGC", "-Xshare:on", "-XX:TieredStopAtLevel=4"})
  void theUsersTuningReplacesOurs(String option) throws Exception {
    launch("policies");
    environment.put("JAVA_OPTS", "-Xmx1g " + option);

    assertThat(launch("policies").out().lines())
        .containsExactly("-Xmx1g", option, "-jar", jar.toString(), "policies");
  }

  @Test
  void heapSizesAndPropertiesJoinOurTuning() throws Exception {
    environment.put("JAVA_OPTS", "-Xmx1g -Da=b");

    assertThat(launch("policies").out()).contains(ARCHIVE, QUICK_COMPILER, "-Xmx1g\n-Da=b\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "explain -f -",
        "explain -f /dev/stdin",
        "explain -f core",
        "explain -f small.yaml --max-copies 1000000",
        "place -f large.yaml",
        "place -flarge.yaml",
        "place --filename=large.yaml",
        "place -f half.yaml half.yaml",
        "place -f many.yaml",
        "place --state cluster.db",
        "place -f small.yaml --policy-path policy.jar"
      })
  void whatCanRunLongKeepsTheOptimisingCompiler(String command) throws Exception {
    Files.writeString(root.resolve("large.yaml"), "#".repeat(10_000));
    Files.writeString(root.resolve("half.yaml"), "#".repeat(5_000));
    Files.writeString(root.resolve("many.yaml"), "replicas: 5000");

    assertThat(launch(command).out()).contains("-jar").doesNotContain(QUICK_COMPILER);
  }

  @Test
  void theLiveSchedulerStartsQuicklyWhateverItsArguments() throws Exception {
    assertThat(launch("kube --policy-path policy.jar").out())
        .contains(ARCHIVE, QUICK_COMPILER, "-XX:+UseSerialGC");
  }

  @ParameterizedTest
  @ValueSource(strings = {"simulate", "compare", "verify"})
  void longCommandsGetNoOptions(String command) throws Exception {
    launch("policies");

    assertThat(launch(command).out().lines()).containsExactly("-jar", jar.toString(), command);
  }

  @Test
  @Tag("slow")
  void killedCommandsShareOneCopyOfSqlitesLibraryAndLeaveNoOther() throws Exception {
    Path scratch = useTheRealCommand();
    Files.writeString(root.resolve("m.csv"), "id,cpu,memory_mb\nm,10000,10000\n");
    // More output than a pipe holds, so that each command is still there to be killed.
    Files.writeString(
        root.resolve("c.csv"),
        IntStream.range(0, 5000)
            .mapToObj(i -> "c".repeat(50) + i + ",1,1\n")
            .collect(joining("", "name,cpu,memory_mb\n", "")));

    for (String state : List.of("--state a.db", "--state=b.db")) {
      Process command =
          prepare("place --machines m.csv --containers c.csv -o csv " + state).start();
      assertThat(command.getInputStream().read()).isNotNegative();
      assertThat(command.destroyForcibly().waitFor()).as("the status after SIGKILL").isEqualTo(137);
    }

    assertThat(scratch).isEmptyDirectory();
    try (Stream<Path> files = Files.walk(jar.getParent())) {
      assertThat(files.filter(Files::isRegularFile).map(file -> file.getFileName().toString()))
          .containsExactlyInAnyOrder("stowage.jar", System.mapLibraryName("sqlitejdbc"));
    }
  }

  @Test
  void aStoreOpensWhereSqlitesLibraryCannotBeKept() throws Exception {
    useTheRealCommand();
    // A file in the folder's place stops even root.
    Files.createFile(jar.resolveSibling("sqlite-" + SQLiteJDBCLoader.getVersion()));
    Store.builder(root.resolve("a.db").toString()).open().close();

    Run run = launch("status --state a.db");

    assertThat(run.err()).isEmpty();
    assertThat(run.status()).isZero();
  }

  /** Has the launcher run this build's classes on a real JVM, and returns its temporary folder. */
  private Path useTheRealCommand() throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(Attributes.Name.MAIN_CLASS, Main.class.getName());
    attributes.putValue("Enable-Native-Access", "ALL-UNNAMED");
    attributes.put(
        Attributes.Name.CLASS_PATH,
        Splitter.on(File.pathSeparator)
            .omitEmptyStrings()
            .splitToStream(System.getProperty("java.class.path"))
            .map(entry -> Path.of(entry).toUri().toString())
            .collect(joining(" ")));
    Files.createDirectories(jar.getParent());
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    // The first option spares the making of an archive.
    environment.put("JAVA_OPTS", "-Xshare:auto -Djava.io.tmpdir=scratch");
    return Files.createDirectory(root.resolve("scratch"));
  }

  private String install(String home, String name, String script) throws IOException {
    Path program = Files.createDirectories(temporary.resolve(home).resolve("bin")).resolve(name);
    Files.writeString(program, script);
    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    return temporary.resolve(home).toString();
  }

  private ProcessBuilder prepare(String arguments) {
    List<String> command = new ArrayList<>(List.of(root.resolve("stowage").toString()));
    command.addAll(List.of(arguments.split(" ")));
    ProcessBuilder builder = new ProcessBuilder(command).directory(root.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  private Run launch(String arguments) throws IOException, InterruptedException {
    Path out = temporary.resolve("out");
    Path err = temporary.resolve("err");
    ProcessBuilder builder =
        prepare(arguments).redirectOutput(out.toFile()).redirectError(err.toFile());
    return new Run(builder.start().waitFor(), Files.readString(out), Files.readString(err));
  }

  private List<String> steps() throws IOException {
    return Files.readAllLines(temporary.resolve("steps"));
  }

  private static Path archiveOf(Run run) {
    return Path.of(
        run.out()
            .lines()
            .filter(line -> line.startsWith(ARCHIVE))
            .findFirst()
            .orElseThrow()
            .substring(ARCHIVE.length()));
  }
}

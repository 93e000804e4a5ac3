package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Policies;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyProjectTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"cool-and-cheap", "string", "placement-policy", "a1-2b"})
  @Tag("slow")
  void itsSourcesCompileAndItsPolicyIsFoundAndPasses(String name) throws IOException {
    PolicyProject project = PolicyProject.maven(name);
    project.writeTo(folder);
    Path classes = folder.resolve("src/main/resources");
    Stream<String> sources =
        project.files().keySet().stream()
            .filter(file -> file.endsWith(".java"))
            .map(file -> folder.resolve(file).toString());
    String[] arguments =
        Stream.concat(
                Stream.of(
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    "-d",
                    classes.toString()),
                sources)
            .toArray(String[]::new);

    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
        .isZero();

    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      assertThat(PolicyVerifier.of(Policies.discover(loader).get(name)).verify(50, 1).warnings())
          .isEmpty();
    }
  }

  @Test
  void itsBuildHasThisVersionAndNoPlaceholderLeft() {
    assertThat(PolicyProject.maven("mine").files().get("pom.xml"))
        .containsPattern("<stowage.version>\\d")
        .contains("${stowage.version}");
    assertThat(PolicyProject.gradle("mine").files().values())
        .noneMatch(text -> text.contains("%") || text.contains("@project"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "7up", "My Policy", "../out", "a--b", "binpack"})
  void aNameThatWouldNotWorkIsRefused(String name) {
    assertThatIllegalArgumentException().isThrownBy(() -> PolicyProject.maven(name));
  }

  @Test
  void aFolderWithAnythingInItIsLeftAlone() throws IOException {
    Path own = Files.writeString(folder.resolve("pom.xml"), "mine");

    assertThatThrownBy(() -> PolicyProject.maven("mine").writeTo(folder))
        .isInstanceOf(DirectoryNotEmptyException.class);
    assertThat(own).hasContent("mine");
  }
}

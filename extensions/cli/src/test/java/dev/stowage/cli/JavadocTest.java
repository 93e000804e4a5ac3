package dev.stowage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Doclint checks what is written. It cannot ask for a comment without also asking for every tag.
 */
class JavadocTest {
  private final List<String> documented = new ArrayList<>();
  private final List<String> bare = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spi",
        "core",
        "extensions/testkit",
        "extensions/scheduler",
        "extensions/workloads",
        "extensions/store",
        "extensions/simulator",
        "extensions/formats",
        "extensions/reports",
        "extensions/kubernetes"
      })
  void everyExportedTypeAndMethodHasAComment(String module) throws IOException {
    Path exported =
        Path.of(
            System.getProperty("stowage.root"),
            module,
            "src/main/java/dev/stowage",
            module.replace("extensions/", ""));
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);
        Stream<Path> listed = Files.list(exported)) {
      var sources = files.getJavaFileObjectsFromPaths(listed.filter(Files::isRegularFile).toList());
      JavacTask task =
          (JavacTask) compiler.getTask(null, files, null, List.of("-proc:none"), null, sources);
      for (var unit : task.parse()) {
        unit.getTypeDecls()
            .forEach(
                type ->
                    visit(new TreePath(new TreePath(unit), type), false, "", Trees.instance(task)));
      }
    }
    assertThat(documented).isNotEmpty();
    assertThat(bare).isEmpty();
  }

  private void visit(TreePath path, boolean inInterface, String owner, Trees trees) {
    List<String> tally = trees.getDocComment(path) == null ? bare : documented;
    if (path.getLeaf() instanceof ClassTree type && isNew(type.getModifiers(), inInterface)) {
      tally.add(owner + type.getSimpleName());
      for (Tree member : type.getMembers()) {
        visit(
            new TreePath(path, member),
            type.getKind() == Tree.Kind.INTERFACE,
            owner + type.getSimpleName() + ".",
            trees);
      }
    } else if (path.getLeaf() instanceof MethodTree method
        && isNew(method.getModifiers(), inInterface)) {
      tally.add(owner + method.getName());
    }
  }

  /** Whether it is visible outside, and inherits no comment. */
  private static boolean isNew(ModifiersTree modifiers, boolean inInterface) {
    Set<Modifier> flags = modifiers.getFlags();
    return !modifiers.toString().contains("@Override")
        && (inInterface
            ? !flags.contains(Modifier.PRIVATE)
            : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED));
  }
}

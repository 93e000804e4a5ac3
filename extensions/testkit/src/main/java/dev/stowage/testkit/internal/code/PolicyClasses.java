package dev.stowage.testkit.internal.code;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.stowage.spi.PlacementPolicy;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The classes that make up a policy: its own, and those that it uses from the same jar or folder
 * whose packages begin as its own does. That leaves out Stowage and any libraries shaded in.
 */
public final class PolicyClasses {
  private static final int MOST_CLASSES = 300;
  private static final Pattern ENGINE = Pattern.compile("dev/stowage/(spi|core)/.*");

  private final Class<?> type;
  private final ClassLoader loader;
  private final String packagePrefix;
  private final String location;
  private final Map<String, Optional<byte[]>> files = new ConcurrentHashMap<>();

  /** By internal name, such as {@code com/example/Policy}. */
  private final Map<String, ClassNode> used = new LinkedHashMap<>();

  /** There are none if the class has no file that this release can read. */
  public PolicyClasses(Class<?> type) {
    this.type = type;
    loader = requireNonNullElse(type.getClassLoader(), ClassLoader.getSystemClassLoader());
    packagePrefix =
        Stream.of(type.getPackageName().split("\\.", -1)).limit(2).collect(joining("/"));
    location = locationOf(Type.getInternalName(type));
    Deque<String> unread = new ArrayDeque<>(List.of(Type.getInternalName(type)));
    if (type.getEnclosingMethod() != null || type.isAnonymousClass()) {
      // The lambdas that it is given are methods of the class around it.
      unread.add(Type.getInternalName(type.getEnclosingClass()));
    }
    while (!unread.isEmpty() && used.size() < MOST_CLASSES) {
      String name = unread.remove();
      if (!used.containsKey(name)) {
        file(name)
            .flatMap(PolicyClasses::parse)
            .ifPresent(
                node -> {
                  used.put(name, node);
                  addReferences(node, unread);
                });
      }
    }
  }

  private static Optional<ClassNode> parse(byte[] file) {
    try {
      ClassNode node = new ClassNode();
      new ClassReader(file).accept(node, ClassReader.SKIP_FRAMES);
      return Optional.of(node);
    } catch (IllegalArgumentException forANewerJava) {
      return Optional.empty();
    }
  }

  private static void addReferences(ClassNode node, Deque<String> names) {
    Optional.ofNullable(node.superName).ifPresent(names::add);
    names.addAll(node.interfaces);
    for (MethodNode method : node.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof MethodInsnNode call) {
          names.add(call.owner);
        } else if (instruction instanceof FieldInsnNode field) {
          names.add(field.owner);
        } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
          Stream.of(lambda.bsmArgs)
              .filter(Handle.class::isInstance)
              .forEach(handle -> names.add(((Handle) handle).getOwner()));
        }
      }
    }
  }

  private String locationOf(String name) {
    String url = String.valueOf(loader.getResource(name + ".class"));
    return url.substring(0, Math.max(0, url.length() - (name + ".class").length()));
  }

  /** The file of a class that belongs with the policy, whether it uses it or not. */
  Optional<byte[]> file(String name) {
    return files.computeIfAbsent(name, this::read);
  }

  private Optional<byte[]> read(String name) {
    if (!name.startsWith(packagePrefix)
        || ENGINE.matcher(name).matches()
        || !locationOf(name).equals(location)) {
      return Optional.empty();
    }
    try (InputStream in = loader.getResourceAsStream(name + ".class")) {
      return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Collection<ClassNode> nodes() {
    return used.values();
  }

  Stream<MethodNode> methods() {
    return nodes().stream().flatMap(node -> node.methods.stream());
  }

  /** Whether it has a static field that could carry something from one instance to another. */
  public boolean hasStaticState() {
    return nodes().stream()
        .flatMap(node -> node.fields.stream())
        .filter(
            field ->
                (field.access & Opcodes.ACC_STATIC) != 0
                    && (field.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_ENUM)) == 0)
        .anyMatch(
            field ->
                (field.access & Opcodes.ACC_FINAL) == 0
                    || !field.desc.matches("[A-Z]|Ljava/lang/String;|Ldev/stowage/spi/.*"));
  }

  /** The methods that it calls or refers to, such as {@code java/lang/System.getenv}. */
  public Set<String> calls() {
    Set<String> calls = new TreeSet<>();
    for (MethodNode method : methods().toList()) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof MethodInsnNode call) {
          calls.add(call.owner + "." + call.name);
        } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
          Stream.of(lambda.bsmArgs)
              .filter(Handle.class::isInstance)
              .map(Handle.class::cast)
              .forEach(handle -> calls.add(handle.getOwner() + "." + handle.getName()));
        }
      }
    }
    return calls;
  }

  /**
   * A factory of the same policy in newly loaded classes; empty if it has no constructor without
   * arguments.
   */
  public Optional<Supplier<PlacementPolicy>> copy() {
    return copy(file -> file);
  }

  /**
   * @param rewrite changes the file of each class that the policy uses
   */
  Optional<Supplier<PlacementPolicy>> copy(UnaryOperator<byte[]> rewrite) {
    return used.isEmpty() ? Optional.empty() : factoryIn(new CopyLoader(rewrite));
  }

  /** The same in the classes that are loaded already. */
  public Optional<Supplier<PlacementPolicy>> original() {
    return factoryIn(loader);
  }

  private Optional<Supplier<PlacementPolicy>> factoryIn(ClassLoader classes) {
    try {
      Constructor<?> constructor = classes.loadClass(type.getName()).getDeclaredConstructor();
      constructor.setAccessible(true);
      PlacementPolicy unusedTrial = instantiate(constructor);
      return Optional.of(() -> instantiate(constructor));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError cannotBeCopied) {
      return Optional.empty();
    }
  }

  private static PlacementPolicy instantiate(Constructor<?> constructor) {
    try {
      return (PlacementPolicy) constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Defines all of the classes beside the policy too, since a package cannot span two loaders. */
  private final class CopyLoader extends ClassLoader {
    private final UnaryOperator<byte[]> rewrite;

    CopyLoader(UnaryOperator<byte[]> rewrite) {
      super(loader);
      this.rewrite = rewrite;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      synchronized (getClassLoadingLock(name)) {
        Class<?> known = findLoadedClass(name);
        String internalName = name.replace('.', '/');
        Optional<byte[]> own = file(internalName);
        if (known != null || own.isEmpty()) {
          return known != null ? known : super.loadClass(name, resolve);
        }
        byte[] file = used.containsKey(internalName) ? rewrite.apply(own.get()) : own.get();
        return defineClass(name, file, 0, file.length);
      }
    }
  }
}

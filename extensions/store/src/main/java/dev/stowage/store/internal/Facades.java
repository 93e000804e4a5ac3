package dev.stowage.store.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.reflect.Reflection;
import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Snapshot;
import dev.stowage.core.Subscription;
import dev.stowage.workloads.Provisioner;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the engine's interfaces so that every call, present or future, goes through {@link
 * Commits}. The engine itself uses the unwrapped objects, so one round of scheduling is one commit.
 */
final class Facades {
  /** The methods whose {@link Consumer} is a listener. */
  private static final Set<String> LISTENING = Set.of("listener", "addListener", "register");

  private final Commits commits;

  /** For each object that has one, the facade that is given out in its place. */
  private final IdentityHashMap<Object, Object> facades = new IdentityHashMap<>();

  /**
   * Hears nothing until the commit. Equal to another for the same listener, so that it can be
   * removed.
   */
  private record Deferred(Consumer<Object> listener, Commits commits) implements Consumer<Object> {
    @Override
    public void accept(Object news) {
      commits.afterCommit(() -> listener.accept(news));
    }
  }

  Facades(Commits commits) {
    this.commits = commits;
  }

  <T> T of(Class<T> type, T target) {
    T facade =
        Reflection.newProxy(
            type,
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class) {
                return method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : method.invoke(target);
              }

              return commits
                  .run(() -> Optional.ofNullable(invoke(target, method, arguments)))
                  .orElse(null);
            });
    facades.put(target, facade);
    return facade;
  }

  @SuppressWarnings("unchecked") // They are the arguments of that method.
  private @Nullable Object invoke(Object target, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (target instanceof Cluster cluster && method.getReturnType() == Subscription.class) {
      return new DeferredSubscription(
          cluster,
          commits,
          (Consumer<Snapshot>) requireNonNull(arguments)[0],
          (Consumer<List<Change>>) arguments[1]);
    }
    for (int i = 0; arguments != null && i < arguments.length; i++) {
      arguments[i] = wrap(method, arguments[i]);
    }
    try {
      Object result = method.invoke(target, arguments);
      return facades.getOrDefault(result, result);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  @SuppressWarnings("unchecked") // It is only passed what it would have been.
  private Object wrap(Method method, Object argument) {
    if (argument instanceof Consumer<?> listener
        && (LISTENING.contains(method.getName()) || method.getName().equals("removeListener"))) {
      return new Deferred((Consumer<Object>) listener, commits);
    }
    return argument instanceof Provisioner provisioner && method.getName().equals("autoscaler")
        ? committingFirst(Provisioner.class, provisioner)
        : argument;
  }

  /** For what acts in the world, and so must be told only of what is durable. */
  <T> T committingFirst(Class<T> type, T target) {
    return Reflection.newProxy(
        type,
        (proxy, method, arguments) -> {
          commits.commit();
          return invoke(target, method, arguments);
        });
  }
}

package dev.stowage.testkit.internal.history;

import static java.util.stream.Collectors.joining;

import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A machine, request or report taken apart into its <i>traits</i>: the calls that would build it.
 * That is how any of them, an author's own too, can be printed as Java and made plainer.
 *
 * @param <B> the builder
 * @param <T> what it builds
 */
final class Recipe<B, T> {
  private record Trait<V>(String code, UnaryOperator<V> apply) {}

  private final String type;
  private final String name;
  private final Object second;
  private final Function<Resources, B> start;
  private final Function<B, T> build;
  private final List<Trait<Resources>> ofResources = new ArrayList<>();
  private final List<Trait<B>> ofBuilder = new ArrayList<>();
  private final List<Trait<T>> ofResult = new ArrayList<>();

  /**
   * @param second what follows the name among the builder's arguments
   * @param start makes the builder, given the named resources to have
   */
  Recipe(
      String type, String name, Object second, Function<Resources, B> start, Function<B, T> build) {
    this.type = type;
    this.name = name;
    this.second = second;
    this.start = start;
    this.build = build;
  }

  void resource(String resource, long amount) {
    ofResources.add(
        new Trait<>(
            JavaSource.call("with", resource, amount), named -> named.with(resource, amount)));
  }

  void call(UnaryOperator<B> call, String method, Object... arguments) {
    ofBuilder.add(new Trait<>(JavaSource.call(method, arguments), call));
  }

  void callOnResult(UnaryOperator<T> call, String method, Object argument) {
    ofResult.add(new Trait<>(JavaSource.call(method, argument), call));
  }

  /** The source text of each trait. */
  List<String> traits() {
    return Stream.of(ofResources, ofBuilder, ofResult)
        .flatMap(List::stream)
        .map(Trait::code)
        .toList();
  }

  T without(Predicate<String> unwanted) {
    Resources named = applied(ofResources, Resources.NONE, unwanted);
    return applied(
        ofResult, build.apply(applied(ofBuilder, start.apply(named), unwanted)), unwanted);
  }

  private static <V> V applied(List<Trait<V>> traits, V value, Predicate<String> unwanted) {
    for (Trait<V> trait : traits) {
      value = unwanted.test(trait.code) ? value : trait.apply.apply(value);
    }
    return value;
  }

  String code() {
    String arguments =
        "(" + JavaSource.of(name) + ", " + JavaSource.of(second) + chain(ofResources) + ")";
    return (ofBuilder.isEmpty() && second instanceof Resources
            ? type + ".of" + arguments
            : type + ".builder" + arguments + chain(ofBuilder) + ".build()")
        + chain(ofResult);
  }

  private static String chain(List<? extends Trait<?>> traits) {
    return traits.stream().map(trait -> "." + trait.code()).collect(joining());
  }
}

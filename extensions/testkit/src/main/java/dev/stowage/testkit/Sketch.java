package dev.stowage.testkit;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A generated machine or request, in a form that can be made smaller and printed as Java. */
record Sketch<B>(String name, long milliCpu, long memoryMb, List<Trait<B>> traits) {
  /** One call on a builder, and its source text. */
  record Trait<B>(String code, Consumer<B> apply) {}

  static Machine machine(Sketch<Machine.Builder> sketch) {
    return sketch.dress(Machine.builder(sketch.name, sketch.resources())).build();
  }

  static Request request(Sketch<Request.Builder> sketch) {
    return sketch.dress(Request.builder(sketch.name, sketch.resources())).build();
  }

  private Resources resources() {
    return Resources.of(milliCpu, memoryMb * Resources.MB);
  }

  private B dress(B builder) {
    traits.forEach(trait -> trait.apply.accept(builder));
    return builder;
  }

  Sketch<B> named(String other) {
    return new Sketch<>(other, milliCpu, memoryMb, traits);
  }

  String code(String type) {
    String resources =
        milliCpu % 1000 == 0
            ? "Resources.ofUnits(%s, %s)".formatted(milliCpu / 1000, memoryMb)
            : "Resources.of(%sL, %s * Resources.MB)".formatted(milliCpu, memoryMb);
    String calls = traits.stream().map(trait -> "." + trait.code).collect(Collectors.joining());
    return (traits.isEmpty() ? "%s.of(\"%s\", %s)%s" : "%s.builder(\"%s\", %s)%s.build()")
        .formatted(type, name, resources, calls);
  }

  /** With one trait fewer. */
  Stream<Sketch<B>> plainer() {
    return Script.shorter(traits).map(fewer -> new Sketch<>(name, milliCpu, memoryMb, fewer));
  }

  /** With amounts over the limits lowered to them. */
  Sketch<B> capped(long maxMilliCpu, long maxMemoryMb) {
    return new Sketch<>(
        name, Math.min(milliCpu, maxMilliCpu), Math.min(memoryMb, maxMemoryMb), traits);
  }

  /** Falls whenever the sketch is made smaller. */
  long weight() {
    return traits.size() + milliCpu + memoryMb;
  }
}

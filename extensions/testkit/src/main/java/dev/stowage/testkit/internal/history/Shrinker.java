package dev.stowage.testkit.internal.history;

import com.google.common.collect.ImmutableList;
import com.google.common.math.LongMath;
import dev.stowage.core.Machine;
import dev.stowage.core.Measurements;
import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes a history smaller for as long as it still shows a fault. */
public final class Shrinker {
  /** Bounds the time that a fault which needs hundreds of machines or steps can take. */
  private static final int MOST_TRIES = 4000;

  /**
   * Each gives the smaller scripts of one kind, the boldest cuts first. They are made only when
   * tried.
   */
  private static final List<Function<Script, List<Supplier<Script>>>> PASSES =
      List.of(
          script -> shorter(script.steps(), script::withSteps),
          Shrinker::withMachinesAtTheStart,
          script -> shorter(script.machines(), script::withMachines),
          script ->
              script.setup().plainer().stream()
                  .<Supplier<Script>>map(setup -> () -> script.withSetup(setup))
                  .toList(),
          Shrinker::withoutTraitsAnywhere,
          Shrinker::withLowerAmounts,
          Shrinker::withoutOneTrait);

  private Shrinker() {}

  /** The last script that passed the test, or the one given. */
  public static Script shrink(Script script, Predicate<Script> stillFails) {
    int tries = 0;
    for (boolean shrunk = true; shrunk && tries < MOST_TRIES; ) {
      shrunk = false;
      for (Function<Script, List<Supplier<Script>>> pass : PASSES) {
        List<Supplier<Script>> candidates = pass.apply(script);
        // After a cut, what has moved up into its place is tried next.
        for (int next = 0; next < candidates.size() && tries++ < MOST_TRIES; ) {
          Script smaller = candidates.get(next).get();
          if (stillFails.test(smaller)) {
            script = smaller;
            candidates = pass.apply(script);
            shrunk = true;
          } else {
            next++;
          }
        }
      }
    }
    return script;
  }

  /** Every script that is one cut smaller. */
  public static Stream<Script> smaller(Script script) {
    return PASSES.stream().flatMap(pass -> pass.apply(script).stream()).map(Supplier::get);
  }

  /** Falls, compared in order, whenever the script is made smaller. */
  public static long[] size(Script script) {
    Contents contents = Contents.of(script);
    return new long[] {
      script.steps().size(),
      script.machines().size(),
      contents.traits.size() + script.setup().plainer().size(),
      contents.sizes.stream()
          .mapToLong(size -> size.milliCpu() + size.memoryBytes() / Resources.MB)
          .reduce(0, LongMath::saturatedAdd)
    };
  }

  /** The list without each run of its whole length, then of half that, and so on down to one. */
  private static <T> List<Supplier<Script>> shorter(List<T> list, Function<List<T>, Script> with) {
    List<Supplier<Script>> shorter = new ArrayList<>();
    for (int run = list.size(); run > 0; run /= 2) {
      for (int end = list.size(); end >= run; end -= run) {
        int from = end - run;
        int to = end;
        shorter.add(() -> with.apply(replaced(list, from, to, List.of())));
      }
    }
    return shorter;
  }

  private static <T> List<T> replaced(List<T> list, int from, int to, List<T> with) {
    return ImmutableList.<T>builder()
        .addAll(list.subList(0, from))
        .addAll(with)
        .addAll(list.subList(to, list.size()))
        .build();
  }

  /** A machine that is added or changed on the way is instead like that from the start. */
  private static List<Supplier<Script>> withMachinesAtTheStart(Script script) {
    List<Supplier<Script>> hoisted = new ArrayList<>();
    for (int i = 0; i < script.steps().size(); i++) {
      int index = i;
      Step step = script.steps().get(i);
      Machine machine =
          step instanceof Step.AddMachine add
              ? add.machine()
              : step instanceof Step.UpdateMachine update ? update.machine() : null;
      if (machine != null) {
        hoisted.add(
            () ->
                script
                    .withMachines(
                        Stream.concat(
                                script.machines().stream()
                                    .filter(each -> !each.id().equals(machine.id())),
                                Stream.of(machine))
                            .toList())
                    .withSteps(replaced(script.steps(), index, index + 1, List.of())));
      }
    }
    return hoisted;
  }

  /** Requests that must share a shape for the fault to show can lose a trait only together. */
  private static List<Supplier<Script>> withoutTraitsAnywhere(Script script) {
    List<String> traits = Contents.of(script).traits.stream().distinct().sorted().toList();
    return shorter(
        traits, kept -> script.edited(Edit.without(Predicate.not(Set.copyOf(kept)::contains))));
  }

  private static List<Supplier<Script>> withoutOneTrait(Script script) {
    List<Supplier<Script>> plainer = new ArrayList<>();
    for (int i = 0; i < script.machines().size(); i++) {
      int index = i;
      Recipe<?, Machine> recipe = Recipes.of(script.machines().get(i));
      for (String trait : recipe.traits()) {
        plainer.add(
            () ->
                script.withMachines(
                    replaced(
                        script.machines(),
                        index,
                        index + 1,
                        List.of(recipe.without(trait::equals)))));
      }
    }
    for (int i = 0; i < script.steps().size(); i++) {
      int index = i;
      Step step = script.steps().get(i);
      for (String trait :
          Contents.of(script.withMachines(List.of()).withSteps(List.of(step))).traits) {
        plainer.add(
            () ->
                script.withSteps(
                    replaced(
                        script.steps(),
                        index,
                        index + 1,
                        List.of(step.edited(Edit.without(trait::equals))))));
      }
    }
    return plainer;
  }

  /** All amounts are lowered together, which keeps exact fits and ties as they are. */
  private static List<Supplier<Script>> withLowerAmounts(Script script) {
    List<Cap> caps = new ArrayList<>(List.of(new Cap(Resources.CPU, 100)));
    for (long units : new long[] {1, 2, 4, 64, 4096}) {
      caps.add(new Cap(Resources.CPU, units * 1000));
      caps.add(new Cap(Resources.MEMORY, units * Resources.MB));
    }
    List<Resources> sizes = Contents.of(script).sizes;
    return caps.stream()
        .filter(cap -> sizes.stream().anyMatch(size -> size.get(cap.resource) > cap.most))
        .<Supplier<Script>>map(cap -> () -> script.edited(cap))
        .toList();
  }

  private record Cap(String resource, long most) implements Edit {
    @Override
    public Machine machine(Machine machine) {
      return machine.toBuilder().resources(lowered(machine.capacity())).build();
    }

    @Override
    public Request request(Request request) {
      return request.toBuilder().resources(lowered(request.resources())).build();
    }

    private Resources lowered(Resources amounts) {
      return amounts.with(Resources.GPU, 0).with(resource, Math.min(most, amounts.get(resource)));
    }
  }

  /** The sizes and the traits of all that is in a script. */
  private record Contents(List<Resources> sizes, List<String> traits) implements Edit {
    static Contents of(Script script) {
      Contents contents = new Contents(new ArrayList<>(), new ArrayList<>());
      Script unusedCopy = script.edited(contents);
      return contents;
    }

    @Override
    public Machine machine(Machine machine) {
      sizes.add(machine.capacity());
      traits.addAll(Recipes.of(machine).traits());
      return machine;
    }

    @Override
    public Request request(Request request) {
      sizes.add(request.resources());
      traits.addAll(Recipes.of(request).traits());
      return request;
    }

    @Override
    public Measurements report(Measurements report) {
      traits.addAll(Recipes.of(report).traits());
      return report;
    }
  }
}

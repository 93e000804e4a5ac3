package dev.stowage.testkit;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A generated history, in a form that can be made smaller and printed as Java. */
record Script(long seed, List<Sketch<Machine.Builder>> machines, List<Step> steps) {
  enum Verb {
    PLACE,
    STOP,
    ADOPT,
    ADD_MACHINE,
    UPDATE_MACHINE,
    DROP_MACHINE
  }

  /** Every step has both sketches, and its verb uses what it needs of them. */
  record Step(Verb verb, Sketch<Request.Builder> request, Sketch<Machine.Builder> machine) {
    History after(History history) {
      return switch (verb) {
        case PLACE -> history.place(Sketch.request(request));
        case STOP -> history.stop(request.name());
        case ADOPT -> history.adopt(Sketch.request(request), machine.name());
        case ADD_MACHINE -> history.addMachine(Sketch.machine(machine));
        case UPDATE_MACHINE -> history.updateMachine(Sketch.machine(machine));
        case DROP_MACHINE -> history.dropMachine(machine.name());
      };
    }

    String code() {
      return switch (verb) {
        case PLACE -> ".place(" + request.code("Request") + ")";
        case STOP -> ".stop(\"" + request.name() + "\")";
        case ADOPT -> ".adopt(" + request.code("Request") + ", \"" + machine.name() + "\")";
        case ADD_MACHINE -> ".addMachine(" + machine.code("Machine") + ")";
        case UPDATE_MACHINE -> ".updateMachine(" + machine.code("Machine") + ")";
        case DROP_MACHINE -> ".dropMachine(\"" + machine.name() + "\")";
      };
    }

    Stream<Step> plainer() {
      return Stream.concat(
          request.plainer().map(plain -> new Step(verb, plain, machine)),
          machine.plainer().map(plain -> new Step(verb, request, plain)));
    }
  }

  History history() {
    History history = History.on(machines.stream().map(Sketch::machine).toArray(Machine[]::new));
    for (Step step : steps) {
      history = step.after(history);
    }
    return history.from(this);
  }

  /** An expression that builds the history. */
  String code() {
    String start =
        machines.stream()
            .map(machine -> "\n        " + machine.code("Machine"))
            .collect(Collectors.joining(",", "History.on(", ")"));
    return start + steps.stream().map(step -> "\n    " + step.code()).collect(Collectors.joining());
  }

  /** Smaller scripts, the boldest cuts first. */
  List<Script> smaller() {
    List<Script> smaller = new ArrayList<>();
    shorter(steps).forEach(fewer -> smaller.add(new Script(seed, machines, fewer)));
    shorter(machines).forEach(fewer -> smaller.add(new Script(seed, fewer, steps)));
    for (int i = 0; i < steps.size(); i++) {
      if (steps.get(i).verb == Verb.ADD_MACHINE
          && machines.stream().map(Sketch::name).noneMatch(steps.get(i).machine.name()::equals)) {
        List<Sketch<Machine.Builder>> more = new ArrayList<>(machines);
        List<Step> fewer = new ArrayList<>(steps);
        more.add(fewer.remove(i).machine);
        smaller.add(new Script(seed, more, fewer));
      }
    }
    // All amounts are lowered together, which keeps exact fits and ties as they are.
    smaller.add(capped(100, Long.MAX_VALUE));
    for (long limit : new long[] {1, 2, 4, 64}) {
      smaller.add(capped(limit * 1000, Long.MAX_VALUE));
      smaller.add(capped(Long.MAX_VALUE, limit));
    }
    eachChanged(machines, Sketch::plainer)
        .forEach(plain -> smaller.add(new Script(seed, plain, steps)));
    eachChanged(steps, Step::plainer)
        .forEach(plain -> smaller.add(new Script(seed, machines, plain)));
    smaller.removeIf(this::equals);
    return smaller;
  }

  /** Falls, compared in order, whenever the script is made smaller. */
  long[] size() {
    long weight =
        machines.stream().mapToLong(Sketch::weight).sum()
            + steps.stream().mapToLong(step -> step.request.weight() + step.machine.weight()).sum();
    return new long[] {steps.size(), machines.size(), weight};
  }

  private Script capped(long milliCpu, long memoryMb) {
    return new Script(
        seed,
        machines.stream().map(machine -> machine.capped(milliCpu, memoryMb)).toList(),
        steps.stream()
            .map(
                step ->
                    new Step(
                        step.verb,
                        step.request.capped(milliCpu, memoryMb),
                        step.machine.capped(milliCpu, memoryMb)))
            .toList());
  }

  /** The list without each run of its whole length, then of half that, and so on down to one. */
  static <T> Stream<List<T>> shorter(List<T> list) {
    List<List<T>> shorter = new ArrayList<>();
    for (int run = list.size(); run > 0; run /= 2) {
      for (int end = list.size(); end >= run; end -= run) {
        List<T> rest = new ArrayList<>(list);
        rest.subList(end - run, end).clear();
        shorter.add(rest);
      }
    }
    return shorter.stream();
  }

  private static <T> List<List<T>> eachChanged(List<T> list, Function<T, Stream<T>> changes) {
    List<List<T>> changed = new ArrayList<>();
    for (int i = 0; i < list.size(); i++) {
      for (T replacement : changes.apply(list.get(i)).toList()) {
        List<T> copy = new ArrayList<>(list);
        copy.set(i, replacement);
        changed.add(copy);
      }
    }
    return changed;
  }
}

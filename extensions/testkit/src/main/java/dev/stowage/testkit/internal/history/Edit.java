package dev.stowage.testkit.internal.history;

import dev.stowage.core.Machine;
import dev.stowage.core.Measurements;
import dev.stowage.core.Request;
import java.util.Map;
import java.util.function.Predicate;

/** A change to the machines, requests and reports of a history. */
public interface Edit {
  default Machine machine(Machine machine) {
    return machine;
  }

  default Request request(Request request) {
    return request;
  }

  default Measurements report(Measurements report) {
    return report;
  }

  static Edit withoutLabel(Map.Entry<String, String> label) {
    return without(JavaSource.call("label", label.getKey(), label.getValue())::equals);
  }

  /** Leaves out each trait whose source text passes a test. */
  static Edit without(Predicate<String> unwanted) {
    return new Edit() {
      @Override
      public Machine machine(Machine machine) {
        return Recipes.of(machine).without(unwanted);
      }

      @Override
      public Request request(Request request) {
        return Recipes.of(request).without(unwanted);
      }

      @Override
      public Measurements report(Measurements report) {
        return Recipes.of(report).without(unwanted);
      }
    };
  }
}

package dev.stowage.testkit.internal.history;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Measurements;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import java.time.Instant;

/** One thing that happens in a history. Any step may be refused. */
public sealed interface Step {
  Outcome apply(Cluster cluster, String policy);

  /** In words. */
  String text();

  /** As a call on a {@code History}. */
  String code();

  /** The same step with its machine, request or report changed. */
  default Step edited(Edit edit) {
    return this;
  }

  /** For a step that is no plan, and changes nothing in the ledger. */
  private static Outcome done(Cluster cluster) {
    return cluster.commit(Plan.builder().build());
  }

  record Place(Request request) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      return cluster.place(request, policy);
    }

    @Override
    public String text() {
      return "place " + Prose.of(request);
    }

    @Override
    public String code() {
      return ".place(" + Recipes.of(request).code() + ")";
    }

    @Override
    public Step edited(Edit edit) {
      return new Place(edit.request(request));
    }
  }

  record Stop(String name) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      return cluster.stop(name);
    }

    @Override
    public String text() {
      return "stop " + name;
    }

    @Override
    public String code() {
      return "." + JavaSource.call("stop", name);
    }
  }

  record Adopt(Request request, String machineId) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      return cluster.adopt(request, machineId);
    }

    @Override
    public String text() {
      return "adopt " + Prose.of(request) + " on " + machineId;
    }

    @Override
    public String code() {
      return ".adopt(" + Recipes.of(request).code() + ", " + JavaSource.of(machineId) + ")";
    }

    @Override
    public Step edited(Edit edit) {
      return new Adopt(edit.request(request), machineId);
    }
  }

  record AddMachine(Machine machine) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      return cluster.addMachine(machine);
    }

    @Override
    public String text() {
      return "add " + Prose.of(machine);
    }

    @Override
    public String code() {
      return ".addMachine(" + Recipes.of(machine).code() + ")";
    }

    @Override
    public Step edited(Edit edit) {
      return new AddMachine(edit.machine(machine));
    }
  }

  record UpdateMachine(Machine machine) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      return cluster.updateMachine(machine);
    }

    @Override
    public String text() {
      return "change to " + Prose.of(machine);
    }

    @Override
    public String code() {
      return ".updateMachine(" + Recipes.of(machine).code() + ")";
    }

    @Override
    public Step edited(Edit edit) {
      return new UpdateMachine(edit.machine(machine));
    }
  }

  record DropMachine(String id) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      return cluster.dropMachine(id);
    }

    @Override
    public String text() {
      return "drop " + id;
    }

    @Override
    public String code() {
      return "." + JavaSource.call("dropMachine", id);
    }
  }

  record Report(Measurements measurements) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      cluster.report(measurements);
      return done(cluster);
    }

    @Override
    public String text() {
      return Prose.of(measurements);
    }

    @Override
    public String code() {
      return ".report(" + Recipes.of(measurements).code() + ")";
    }

    @Override
    public Step edited(Edit edit) {
      return new Report(edit.report(measurements));
    }
  }

  record SetTime(Instant now) implements Step {
    @Override
    public Outcome apply(Cluster cluster, String policy) {
      cluster.setTime(now);
      return done(cluster);
    }

    @Override
    public String text() {
      return "the time is " + now;
    }

    @Override
    public String code() {
      return "." + JavaSource.call("setTime", now);
    }
  }
}

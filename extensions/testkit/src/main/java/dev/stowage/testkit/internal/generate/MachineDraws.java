package dev.stowage.testkit.internal.generate;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Taint;

/** Draws machines. CPU and memory are never zero, as on a real one. */
record MachineDraws(Dice dice, Values values, Vocabulary vocabulary) {
  /** A kind of machine: its hardware alone. */
  Machine model(Resources size) {
    Machine.Builder machine = Machine.builder("model", values.withNamed(size, true));
    if (dice.has("gpus", values.readsGpus())
        || dice.has("gpus on any machine", values.readsGpus())) {
      machine.gpus(dice.oneOf(1, 2, 3, 4, 8, 8, 12, 16, 16), values.gpuModel());
    }
    return machine.build();
  }

  Machine dressed(Machine model, String id) {
    Machine.Builder machine = model.named(id).toBuilder();
    if (dice.has(
        "zone",
        vocabulary.reads(
            "RequestView.spreads", "RequestView.affinities", "RequestView.preferences"))) {
      machine.label("zone", dice.oneOf("a", "b", "c"));
    }
    values.labels(true, machine::label);
    values.metrics("described", machine::metric);
    if (dice.has("cached images", values.readsImages())) {
      dice.several(3, values::image)
          .forEach(image -> machine.image(image, dice.whole(0, 1L << 50, 5e8, 5e8, 0, 1000, 3e10)));
    }
    if (dice.has("price", vocabulary.reads("MachineView.pricePerHour"))) {
      machine.pricePerHour(
          dice.fromPalette(
              "price", 5, () -> dice.number(0, 1e6, 0, 0.004, 0.096, 0.5, 1, 2.5, 32.77)));
    }
    if (dice.has("taints", values.readsTaints())) {
      dice.several(values.readsTaints() ? 3 : 1, this::taint).stream()
          .distinct()
          .forEach(machine::taint);
    }
    if (dice.has("cap", false)) {
      machine.maxContainers(dice.oneOf(2, 5, 110, 110));
    }
    return machine
        .cordoned(dice.has("cordon", vocabulary.reads("MachineView.cordoned")) && dice.chance(0.3))
        .build();
  }

  private Taint taint() {
    return new Taint(
        values.taintKey(),
        dice.text(values.readsTaints(), "ml", ""),
        dice.oneOf(
            Taint.Effect.PREFER_NO_SCHEDULE,
            Taint.Effect.PREFER_NO_SCHEDULE,
            Taint.Effect.NO_SCHEDULE,
            Taint.Effect.NO_EXECUTE));
  }
}

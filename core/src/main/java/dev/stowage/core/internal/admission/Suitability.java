package dev.stowage.core.internal.admission;

import dev.stowage.core.Machine;
import dev.stowage.core.Reason;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Request;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Taint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The constraints that a machine's description settles: selector, taints and GPU model. */
final class Suitability {
  private Suitability() {}

  static boolean check(Request request, MachineState state, @Nullable List<Reason> why) {
    Machine machine = state.machine();
    boolean suits = true;
    if (!request.machineSelector().matches(state)) {
      if (why == null) {
        return false;
      }
      suits = false;
      why.add(
          Obstacle.lasting(
              ReasonCodes.SELECTOR_MISMATCH, () -> "does not match " + request.machineSelector()));
    }
    for (Taint taint : machine.taints()) {
      if (taint.forbids() && !request.tolerates(taint)) {
        if (why == null) {
          return false;
        }
        suits = false;
        why.add(Obstacle.lasting(ReasonCodes.UNTOLERATED_TAINT, () -> "has the taint " + taint));
      }
    }
    if (!request.gpus().accepts(machine.gpuModel()) && machine.gpuCount() > 0) {
      if (why == null) {
        return false;
      }
      suits = false;
      String model = machine.gpuModel().isEmpty() ? "an unknown model" : machine.gpuModel();
      why.add(
          Obstacle.lasting(
              ReasonCodes.GPU_MODEL_MISMATCH,
              () -> "needs " + String.join(" or ", request.gpus().models()) + ", has " + model));
    }
    return suits;
  }
}

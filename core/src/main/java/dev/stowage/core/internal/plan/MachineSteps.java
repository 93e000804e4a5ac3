package dev.stowage.core.internal.plan;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.internal.ledger.ContainerRecord;
import dev.stowage.core.internal.ledger.FrozenMachine;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.GpuRequest;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The steps that change the fleet. */
final class MachineSteps {
  private MachineSteps() {}

  record Add(Machine machine) implements Step {
    @Override
    public @Nullable Refused apply(Transaction transaction) {
      if (transaction.findMachine(machine.id()) != null) {
        return Refused.conflict(
            machine.id(), ReasonCodes.MACHINE_EXISTS, () -> "the machine id is already in use");
      }
      transaction.putMachine(machine.id(), null, machine);
      return null;
    }
  }

  record Update(String id, UnaryOperator<Machine> change) implements Step {
    @Override
    public @Nullable Refused apply(Transaction transaction) {
      MachineState state = transaction.findMachine(id);
      if (state == null) {
        return Refused.unknownMachine(id);
      }
      int gpusBefore = state.gpuCount();
      transaction.putMachine(id, state.machine(), change.apply(state.machine()));
      if (state.gpuCount() > gpusBefore) {
        giveMissingDevices(transaction, state);
      }
      return null;
    }

    /**
     * To containers that were adopted while the machine showed too few, as when a driver restarts.
     */
    private static void giveMissingDevices(Transaction transaction, MachineState machine) {
      for (Container each : machine.containers()) {
        GpuRequest gpus = each.request().gpus();
        if (each.devices().size() < gpus.devices()) {
          List<Integer> devices = Adopt.devicesFor(each.request(), each, transaction, machine);
          transaction.put(
              transaction.find(each.name()),
              new ContainerRecord(
                  each.request(), machine.id(), devices, each.state(), each.incarnation()),
              machine);
        }
      }
    }
  }

  record Remove(String id, boolean evenIfInUse) implements Step {
    @Override
    public @Nullable Refused apply(Transaction transaction) {
      MachineState state = transaction.findMachine(id);
      if (state == null) {
        return Refused.unknownMachine(id);
      }
      FrozenMachine last = state.freeze();
      if (!evenIfInUse && last.containerCount() > 0) {
        return Refused.conflict(
            id,
            ReasonCodes.MACHINE_IN_USE,
            () ->
                "still has "
                    + last.containers().get(0).name()
                    + (last.containerCount() > 1
                        ? " and " + (last.containerCount() - 1) + " more"
                        : ""));
      }
      if (!evenIfInUse) {
        last.revocable()
            .forEach(each -> transaction.revoke(each, "revoked: " + id + " is being removed"));
      }
      state
          .freeze()
          .records()
          .forEach(container -> transaction.forget((ContainerRecord) container));
      transaction.putMachine(id, last.machine(), null);
      return null;
    }
  }
}

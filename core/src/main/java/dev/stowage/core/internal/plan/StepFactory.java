package dev.stowage.core.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import dev.stowage.core.Operations;
import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.util.Collection;
import java.util.List;

/** Turns each operation into its step, for the cluster to commit or a plan to collect. */
public abstract class StepFactory<R> implements Operations<R> {
  protected abstract R accept(Step step);

  @Override
  public final R place(Request request, String policy) {
    return accept(new Place(request, policy, ContainerState.RUNNING, null));
  }

  @Override
  public final R placeAmong(Request request, String policy, Collection<String> machineIds) {
    return accept(new Place(request, policy, ContainerState.RUNNING, List.copyOf(machineIds)));
  }

  @Override
  public final R placeOn(Request request, String machineId) {
    return accept(new PlaceOn(request, machineId, ContainerState.RUNNING, null, null));
  }

  @Override
  public final R hold(Request request, String policy) {
    return accept(new Place(request, policy, ContainerState.HELD, null));
  }

  @Override
  public final R holdOn(Request request, String machineId) {
    return accept(new PlaceOn(request, machineId, ContainerState.HELD, null, null));
  }

  @Override
  public final R holdAhead(Request request, String machineId, List<Integer> devices) {
    return accept(new HoldAhead(request, machineId, checkedDevices(request, devices)));
  }

  @Override
  public final R adopt(Request request, String machineId, List<Integer> devices) {
    return accept(new Adopt(request, machineId, checkedDevices(request, devices)));
  }

  @Override
  public final R confirm(String name) {
    return accept(new Move(name, Transition.CONFIRM));
  }

  @Override
  public final R release(String name) {
    return accept(new Move(name, Transition.RELEASE));
  }

  @Override
  public final R pause(String name) {
    return accept(new Move(name, Transition.PAUSE));
  }

  @Override
  public final R resume(String name) {
    return accept(new Move(name, Transition.RESUME));
  }

  @Override
  public final R stop(String name) {
    return accept(new Move(name, Transition.STOP));
  }

  @Override
  public final R start(String name) {
    return accept(new Move(name, Transition.START));
  }

  @Override
  public final R remove(String name) {
    return accept(new Move(name, Transition.REMOVE));
  }

  @Override
  public final R resize(String name, Resources resources) {
    return accept(new Resize(Request.of(name, resources)));
  }

  @Override
  public final R addMachine(Machine machine) {
    return accept(new MachineSteps.Add(machine));
  }

  @Override
  public final R updateMachine(Machine machine) {
    return accept(new MachineSteps.Update(machine.id(), unused -> machine));
  }

  @Override
  public final R cordon(String machineId) {
    return accept(
        new MachineSteps.Update(machineId, machine -> machine.toBuilder().cordoned(true).build()));
  }

  @Override
  public final R uncordon(String machineId) {
    return accept(
        new MachineSteps.Update(machineId, machine -> machine.toBuilder().cordoned(false).build()));
  }

  @Override
  public final R removeMachine(String machineId) {
    return accept(new MachineSteps.Remove(machineId, false));
  }

  @Override
  public final R dropMachine(String machineId) {
    return accept(new MachineSteps.Remove(machineId, true));
  }

  private static List<Integer> checkedDevices(Request request, List<Integer> devices) {
    List<Integer> sorted = devices.stream().distinct().sorted().toList();
    checkArgument(
        devices.isEmpty()
            || (devices.size() == request.gpus().devices()
                && sorted.size() == devices.size()
                && sorted.stream().allMatch(device -> device >= 0 && device < Machine.MAX_GPUS)),
        "%s needs %s different GPU devices, but was given %s",
        request.name(),
        request.gpus().devices(),
        devices);
    return sorted;
  }
}

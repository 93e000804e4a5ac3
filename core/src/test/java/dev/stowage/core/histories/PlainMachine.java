package dev.stowage.core.histories;

import static com.google.common.base.Preconditions.checkState;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A machine's account, kept from the changes that a cluster tells of, with no index of any kind.
 */
final class PlainMachine implements MachineView {
  private final List<Container> containers = new ArrayList<>();
  private Machine machine;
  private Resources free;
  private Resources estimatedUse = Resources.NONE;

  // Copied from the description, as a long run spends most of its time reading them.
  private String id;
  private List<Taint> taints;
  private boolean cordoned;
  private int maxContainers;
  private Map<String, String> labels;
  private String zone;
  private String rack;
  private String host;

  PlainMachine(Machine machine) {
    free = machine.capacity();
    copy(machine);
  }

  void describe(Machine next) {
    free = next.capacity().minus(reserved());
    copy(next);
  }

  private void copy(Machine next) {
    machine = next;
    id = next.id();
    taints = next.taints();
    cordoned = next.cordoned();
    maxContainers = next.maxContainers();
    labels = next.labels();
    zone = labels.get("zone");
    rack = labels.get("rack");
    host = labels.get("host");
  }

  Machine machine() {
    return machine;
  }

  int maxContainers() {
    return maxContainers;
  }

  @Override
  public String label(String key) {
    return switch (key) {
      case ID_KEY -> id;
      case "zone" -> zone;
      case "rack" -> rack;
      case "host" -> host;
      default -> labels.get(key);
    };
  }

  void add(Container container) {
    containers.add(container);
    free = free.minus(container.request().resources());
    estimatedUse = estimatedUse.plus(container.request().estimatedUse());
  }

  void remove(Container container) {
    checkState(containers.remove(container), "%s was never added", container);
    free = free.plus(container.request().resources());
    estimatedUse = estimatedUse.minus(container.request().estimatedUse());
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public Resources capacity() {
    return machine.capacity();
  }

  @Override
  public Resources free() {
    return free;
  }

  @Override
  public Resources estimatedUse() {
    return estimatedUse;
  }

  @Override
  public Map<String, String> labels() {
    return labels;
  }

  @Override
  public List<Taint> taints() {
    return taints;
  }

  @Override
  public boolean cordoned() {
    return cordoned;
  }

  @Override
  public Map<String, Long> images() {
    return machine.images();
  }

  @Override
  public String gpuModel() {
    return machine.gpuModel();
  }

  @Override
  public int gpuCount() {
    return machine.gpuCount();
  }

  @Override
  public long freeMilliGpu(int device) {
    long left = GpuRequest.WHOLE;
    for (Container each : containers) {
      left -= each.devices().contains(device) ? each.request().gpus().milliPerDevice() : 0;
    }
    return left;
  }

  @Override
  public int containerCount() {
    return containers.size();
  }

  @Override
  public List<Container> containers() {
    return containers;
  }
}

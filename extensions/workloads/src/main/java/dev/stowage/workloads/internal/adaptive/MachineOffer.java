package dev.stowage.workloads.internal.adaptive;

import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.internal.runtime.Shares;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one machine, as it was seen, offers a pallet. */
final class MachineOffer {
  /** So much that a nearer machine always comes first. */
  private static final double DEAR = 1e6;

  /** A container's new number of slots; the worker is null for one that is yet to be made. */
  record Allotment(MachineOffer offer, @Nullable Worker worker, long slots) {}

  final MachineStatus machine;
  final int ring;
  final List<Worker> workers;
  private final boolean takesNewOnes;
  private final AdaptiveApplication application;
  private final Sizing sizing;
  private final double need;

  /**
   * @param workers the pallet's own that stay there, the largest first
   */
  MachineOffer(
      MachineStatus machine,
      int ring,
      List<Worker> workers,
      boolean takesNewOnes,
      AdaptiveApplication application,
      Sizing sizing,
      double need) {
    this.machine = machine;
    this.ring = ring;
    this.workers = workers;
    this.takesNewOnes = takesNewOnes;
    this.application = application;
    this.sizing = sizing;
    this.need = need;
  }

  long slots() {
    return workers.stream().mapToLong(worker -> worker.slots).sum();
  }

  /**
   * Finds room for up to so many more slots: in the containers that are there, and then, if
   * allowed, in new ones.
   */
  List<Allotment> allot(long more, boolean inNewOnes) {
    List<Allotment> allotments = new ArrayList<>();
    Resources free = machine.free();
    // An overcommitted resource matters only if it is asked for.
    for (String resource : free.names()) {
      free = free.get(resource) < 0 ? free.with(resource, 0) : free;
    }
    long left = more;
    for (Worker worker : workers) {
      long growth =
          worker.isResizable()
              ? Math.min(left, sizing.slotsOf(free.plus(worker.size()), worker.need) - worker.slots)
              : 0;
      if (growth > 0) {
        allotments.add(new Allotment(this, worker, worker.slots + growth));
        free = free.plus(worker.size()).minus(sizing.sizeOf(worker.slots + growth, worker.need));
        left -= growth;
      }
    }
    int room =
        inNewOnes && takesNewOnes
            ? machine.machine().maxContainers() - machine.containerCount()
            : 0;
    for (long slots;
        room-- > 0 && (slots = Math.min(left, sizing.slotsOf(free, need))) > 0;
        left -= slots) {
      allotments.add(new Allotment(this, null, slots));
      free = free.minus(sizing.sizeOf(slots, need));
    }
    return allotments;
  }

  /** How many more slots it has room for, up to a number. */
  long room(long upTo, boolean inNewOnes) {
    return allot(upTo, inNewOnes).stream()
        .mapToLong(
            allotment -> allotment.slots - (allotment.worker == null ? 0 : allotment.worker.slots))
        .sum();
  }

  /** For more slots than it has. What is there already is paid for. */
  Split.Offer offerOfMore(long upTo, boolean inNewOnes) {
    double image = workers.isEmpty() ? imageCost() : 0;
    return new Split.Offer(
        (machine.containerCount() == 0 ? wakeCost() : 0) + image,
        perSlot(),
        room(upTo, false),
        room(upTo, inNewOnes));
  }

  /** For all that is to stay, in the containers that it has. */
  Split.Offer offerToStay(long upTo) {
    return new Split.Offer(
        machine.containerCount() == workers.size() ? wakeCost() : 0,
        perSlot(),
        0,
        slots() + room(upTo, false));
  }

  private double wakeCost() {
    return application.aim() == AdaptiveApplication.Aim.COST
        ? application.price(AdaptiveApplication.Cost.WAKE)
        : 0;
  }

  private double imageCost() {
    long missing = 0;
    for (Map.Entry<String, Long> layer : application.layers().entrySet()) {
      missing += machine.images().containsKey(layer.getKey()) ? 0 : layer.getValue();
    }
    return application.price(AdaptiveApplication.Cost.IMAGE) * missing / (1 << 30);
  }

  private double perSlot() {
    return application.aim() == AdaptiveApplication.Aim.BALANCE
        ? DEAR * Shares.reserved(machine)
        : perSlotIn(ring, application, sizing);
  }

  static double perSlotIn(int ring, AdaptiveApplication application, Sizing sizing) {
    return ring
        * (application.aim() == AdaptiveApplication.Aim.LATENCY
            ? DEAR
            : application.price(AdaptiveApplication.Cost.DISTANCE) * sizing.expected / 1000);
  }
}

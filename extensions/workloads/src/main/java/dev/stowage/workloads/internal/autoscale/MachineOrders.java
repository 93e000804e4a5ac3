package dev.stowage.workloads.internal.autoscale;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Snapshot;
import dev.stowage.planner.Buyable;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Provisioner;
import dev.stowage.workloads.internal.records.WorkloadRecords.Booting;
import dev.stowage.workloads.internal.records.WorkloadRecords.Releasing;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.Outbox;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The machines that are paid for: which are booting, and how many more of each type may be had. */
public final class MachineOrders {
  private final Cluster cluster;
  private final Agenda agenda;
  private final Outbox outbox;
  private final DirtyRecords records;

  /** How long past its boot time a machine is waited for. */
  private static final long BOOT_PATIENCE = 900_000;

  /** How long a type is not ordered after a failure, and a release is put off. */
  private static final long PAUSE = 300_000;

  private static final int MOST_DOUBLINGS = 6;

  private final Provisioner provisioner;
  private final Map<String, MachineType> types = new LinkedHashMap<>();

  /** By a type's name, where it is no longer the type's own. */
  private final Map<String, Double> prices = new HashMap<>();

  private final Map<String, MachineType> owned = new HashMap<>();
  private final Multiset<MachineType> counts = HashMultiset.create();
  private final Map<String, Agenda.Alarm> booting = new LinkedHashMap<>();
  private final Set<MachineType> paused = new HashSet<>();
  private final Multiset<MachineType> letDowns = HashMultiset.create();
  private List<String> arrivals = new ArrayList<>();

  public MachineOrders(
      Cluster cluster,
      Agenda agenda,
      Outbox outbox,
      DirtyRecords records,
      Provisioner provisioner,
      List<MachineType> types) {
    this.cluster = cluster;
    this.agenda = agenda;
    this.outbox = outbox;
    this.records = records;

    this.provisioner = provisioner;
    types.stream()
        .sorted(comparingDouble(MachineType::pricePerHour).thenComparing(MachineType::bootTime))
        .forEach(type -> this.types.put(type.name(), type));
  }

  /** Called before it is told of any machine. */
  public void restore(List<Releasing> releasing, List<Booting> ordered) {
    releasing.stream()
        .sorted(comparing(Releasing::name))
        .forEach(each -> outbox.post(() -> giveBack(each.name(), each.why())));
    ordered.stream()
        .sorted(comparing(Booting::name))
        .filter(each -> types.containsKey(each.type()))
        .forEach(each -> await(each.name(), requireNonNull(types.get(each.type()))));
  }

  /** The cheapest first, and among equals the quickest to boot. */
  Collection<MachineType> types() {
    return types.values();
  }

  @Nullable MachineType typeOf(String id) {
    return owned.get(id);
  }

  /** By its label, so that it also holds for a machine that is yet to be bought. */
  @Nullable MachineType typeOf(Machine machine) {
    return types.get(machine.labels().get(MachineType.LABEL));
  }

  MachineType typeNamed(String name) {
    MachineType type = types.get(name);
    if (type == null) {
      throw new IllegalArgumentException("there is no machine type " + name);
    }
    return type;
  }

  double priceOf(MachineType type) {
    return prices.getOrDefault(type.name(), type.pricePerHour());
  }

  double priceOf(String ownedId) {
    return priceOf(requireNonNull(owned.get(ownedId)));
  }

  /** Gives the machines whose worth this changes, which is all of them. */
  Set<String> setPrice(String name, double price) {
    prices.put(typeNamed(name).name(), price);
    Set<String> ids = new TreeSet<>(owned.keySet());
    ids.forEach(this::showPrice);
    return ids;
  }

  /** For the policies that go by price. */
  private void showPrice(String id) {
    Double price = prices.get(requireNonNull(owned.get(id)).name());
    if (price != null) {
      cluster
          .machine(id)
          .map(MachineStatus::machine)
          .filter(machine -> !machine.pricePerHour().equals(OptionalDouble.of(price)))
          .ifPresent(machine -> cluster.updateMachine(priced(machine, price)));
    }
  }

  private static Machine priced(Machine machine, double price) {
    return machine.toBuilder().pricePerHour(price).build();
  }

  Buyable buyableOf(MachineType type) {
    return Buyable.of(type.name(), id -> priced(type.machine(id), priceOf(type)))
        .withMax(available(type));
  }

  int available(MachineType type) {
    return paused.contains(type) ? 0 : Math.max(0, type.max() - counts.count(type));
  }

  boolean isBooting(String id) {
    return booting.containsKey(id);
  }

  List<Machine> booting() {
    return booting.keySet().stream().map(id -> requireNonNull(owned.get(id)).machine(id)).toList();
  }

  List<String> takeArrivals() {
    List<String> taken = arrivals;
    arrivals = new ArrayList<>();
    return taken;
  }

  /** The id of each new machine, or empty where it could not be had. */
  List<Optional<String>> order(Collection<MachineType> wanted) {
    if (wanted.isEmpty()) {
      return List.of();
    }
    // The provisioner may add a machine before it answers.
    Snapshot before = cluster.snapshot();
    return wanted.stream().map(type -> order(type, before)).toList();
  }

  private Optional<String> order(MachineType type, Snapshot before) {
    if (available(type) == 0) {
      return Optional.empty();
    }
    String id;
    try {
      id =
          provisioner
              .order(type)
              .orElseThrow(() -> new IllegalStateException("none can be had now"));
      checkState(!owned.containsKey(id) && before.machine(id).isEmpty(), "the id %s is in use", id);
    } catch (RuntimeException e) {
      pause(type, String.valueOf(e.getMessage()));
      return Optional.empty();
    }
    await(id, type);
    outbox.notice(Notice.Kind.ORDERED, id, type.name());
    return Optional.of(id);
  }

  private void await(String id, MachineType type) {
    own(id, type);
    records.put(new Booting(id, type.name()));
    Agenda.Alarm overdue =
        agenda.alarm(
            () -> {
              pause(type, id + " did not boot");
              release(id, "it did not boot");
            });
    overdue.setIn(type.bootTime().toMillis() + BOOT_PATIENCE);
    booting.put(id, overdue);
  }

  private void own(String id, MachineType type) {
    owned.put(id, type);
    counts.add(type);
  }

  private void pause(MachineType type, String why) {
    outbox.notice(Notice.Kind.PROVISIONING_FAILED, type.name(), why);
    if (paused.add(type)) {
      agenda
          .alarm(() -> paused.remove(type))
          .setIn(PAUSE << Math.min(MOST_DOUBLINGS, letDowns.count(type)));
    }
  }

  /**
   * Pauses a type, for ever longer, whose machines are not as it says and so cannot take their
   * work.
   */
  void judge(String id, boolean tookItsWork) {
    MachineType type = owned.get(id);
    Machine real = cluster.machine(id).map(MachineStatus::machine).orElse(null);
    if (type == null || real == null) {
      return;
    }
    Machine promised = type.machine(id);
    if (tookItsWork) {
      letDowns.setCount(type, 0);
    } else if (!priced(real, 0).equals(priced(promised, 0)) && !paused.contains(type)) {
      pause(
          type,
          real + " is not as its type says, and could not take the work that it was ordered for");
      letDowns.add(type);
    }
  }

  void machineChanged(String id, @Nullable Machine machine) {
    if (machine == null) {
      if (owned.containsKey(id) && !isBooting(id)) {
        release(id, "it left the cluster");
      }
    } else if (isBooting(id)) {
      requireNonNull(booting.remove(id)).clear();
      records.delete(Booting.class, id);
      arrivals.add(id);
      showPrice(id);
    } else if (!owned.containsKey(id)) {
      MachineType type = typeOf(machine);
      if (type != null) {
        own(id, type);
        showPrice(id);
      }
    }
  }

  /** For a machine that is not in the cluster. */
  void release(String id, String why) {
    counts.remove(owned.remove(id));
    booting.remove(id);
    records.delete(Booting.class, id);
    records.put(new Releasing(id, why));
    // After the runtime has been told to stop what ran there.
    outbox.post(() -> giveBack(id, why));
  }

  private void giveBack(String id, String why) {
    try {
      provisioner.release(id);
      records.delete(Releasing.class, id);
      outbox.notice(Notice.Kind.RELEASED, id, why);
    } catch (RuntimeException e) {
      outbox.notice(Notice.Kind.PROVISIONING_FAILED, id, String.valueOf(e.getMessage()));
      agenda
          .alarm(
              () -> {
                if (owned.containsKey(id)) {
                  records.delete(Releasing.class, id);
                } else {
                  giveBack(id, why);
                }
              })
          .setIn(PAUSE);
    }
  }
}

package dev.stowage.planner.internal.model;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.spi.HostPort;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Where each item is, with what that costs and which rules it breaks. One attempt at a time can be
 * undone.
 */
public final class Layout {
  private static final double TIE = 1e-9;

  /** An item that has moved in the present attempt. */
  public record Change(Item item, Spot from, Spot to) {}

  private record Touched(Item item, Spot from) {}

  public final Problem problem;
  private final double[] costs;
  private final List<Bin> staleCosts = new ArrayList<>();
  private final List<Rule> changedRules = new ArrayList<>();
  private final List<Touched> touched = new ArrayList<>();
  private int attempt;
  private int violations;
  private int unplaced;
  private int moved;

  /** Starts with each item at its home, if it has one. */
  public Layout(Problem problem) {
    this.problem = problem;
    costs = new double[problem.goals.size()];
    unplaced = problem.items.size();
    problem.bins.forEach(this::markStale);
    problem.items.forEach(item -> move(item, item.start()));
    begin();
  }

  public static boolean fits(long[] size, long[] room) {
    for (int d = 0; d < size.length; d++) {
      if (size[d] > room[d]) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether the ledger would take an item that is in no bin, so far as is known without asking for
   * a veto.
   */
  public boolean admits(Item item, Bin bin) {
    return fits(item.size, bin.room) && allows(item, bin, true);
  }

  /**
   * The same, but for the amounts.
   *
   * @param withSpreads false for a search that only looks at a spread when all of its items are in
   */
  public boolean allows(Item item, Bin bin, boolean withSpreads) {
    Profile profile = item.kind.profile;
    if (!suits(item, bin)
        || (usesDevices(item) && Devices.pick(item.kind.gpus, bin.devices) == null)) {
      return false;
    }
    for (int i = 0; i < profile.roles.size(); i++) {
      Profile.Role role = profile.roles.get(i);
      if ((withSpreads || !(role.rule() instanceof Rule.Even)) && !role.rule().admits(role, bin)) {
        return false;
      }
    }
    return profile.ports.isEmpty()
        || bin.items.stream().noneMatch(other -> conflict(profile.ports, other.kind.profile.ports));
  }

  /** Whether nothing is against it that taking other items out could mend. */
  public boolean suits(Item item, Bin bin) {
    return bin == item.home
        || (problem.judge.suits(item.kind.profile, bin.type)
            && !problem.judge.isKnownToRefuse(item, bin));
  }

  /**
   * Whether it has the devices for an item, and the caller allows it. The ledger is left to judge
   * the rest.
   */
  public boolean mayTake(Item item, Bin bin) {
    return problem.task.allows().test(item.request, bin.machine())
        && (!usesDevices(item) || Devices.pick(item.kind.gpus, bin.devices) != null);
  }

  private static boolean conflict(List<HostPort> ports, List<HostPort> others) {
    return !others.isEmpty()
        && ports.stream().anyMatch(port -> others.stream().anyMatch(port::conflictsWith));
  }

  public boolean usesDevices(Item item) {
    return problem.tracksDevices && item.kind.gpus.devices() > 0;
  }

  /** Whether an item that is in no bin could take just this spot. */
  public boolean admits(Item item, Spot spot) {
    Bin bin = requireNonNull(spot.bin());
    return admits(item, bin) && Devices.haveRoom(item.kind.gpus, bin.devices, spot.devices());
  }

  /** Each spot in a bin that admits an item, of those that leave its devices differently filled. */
  public List<Spot> spots(Item item, Bin bin) {
    Spot usual = usualSpot(item, bin);
    return bin == item.home || !usesDevices(item) || item.kind.gpus.devices() > 1
        ? List.of(usual)
        : Devices.choices(item.kind.gpus, bin.devices).stream()
            .map(devices -> new Spot(bin, devices))
            .toList();
  }

  private Spot usualSpot(Item item, Bin bin) {
    return new Spot(bin, usualDevices(item, bin));
  }

  private int[] usualDevices(Item item, Bin bin) {
    if (!usesDevices(item)) {
      return Item.NO_DEVICES;
    }
    return bin == item.home && Devices.haveRoom(item.kind.gpus, bin.devices, item.homeDevices)
        ? item.homeDevices
        : requireNonNull(Devices.pick(item.kind.gpus, bin.devices));
  }

  /** Asks for a veto, which {@link #admits} then knows of. */
  public boolean isVetoed(Item item, Bin bin) {
    return bin != item.home && problem.judge.refuses(item, bin);
  }

  /** Puts an item in a bin that admits it, unless it is vetoed there. */
  public boolean tryPut(Item item, Bin bin) {
    boolean allowed = !isVetoed(item, bin);
    if (allowed) {
      put(item, bin, usualDevices(item, bin));
    }
    return allowed;
  }

  /** Puts an item at a spot with no check, from wherever it is. */
  public void move(Item item, Spot spot) {
    take(item);
    if (spot.bin() != null) {
      put(item, spot.bin(), spot.devices());
    }
  }

  private void put(Item item, Bin bin, int[] devices) {
    touch(item);
    item.bin = bin;
    item.devices = devices;
    item.slot = bin.items.size();
    bin.items.add(item);
    count(item, bin, 1);
  }

  /** Takes an item out of its bin, if it is in one. */
  public void take(Item item) {
    Bin bin = item.bin;
    if (bin == null) {
      return;
    }
    touch(item);
    Item last = bin.items.remove(bin.items.size() - 1);
    if (last != item) {
      last.slot = item.slot;
      bin.items.set(item.slot, last);
    }
    count(item, bin, -1);
    item.bin = null;
    item.devices = Item.NO_DEVICES;
  }

  private void count(Item item, Bin bin, int sign) {
    for (int d = 0; d < item.size.length; d++) {
      bin.room[d] -= sign * item.size[d];
    }
    for (int device : item.devices) {
      bin.devices[device] -= sign * item.kind.gpus.milliPerDevice();
    }
    bin.milliCpuLoad += sign * item.load.milliCpu();
    bin.memoryLoad += sign * item.load.memoryBytes();
    if (item.home != null && (item.home != bin || !Arrays.equals(item.devices, item.homeDevices))) {
      bin.movedIn += sign;
      moved += sign;
    }
    unplaced -= sign;
    markStale(bin);
    List<Profile.Role> roles = item.kind.profile.roles;
    for (int i = 0; i < roles.size(); i++) {
      Rule rule = roles.get(i).rule();
      rule.count(roles.get(i), bin, sign);
      if (!rule.changed) {
        rule.changed = true;
        changedRules.add(rule);
      }
    }
  }

  private void markStale(Bin bin) {
    if (!bin.costsAreStale) {
      bin.costsAreStale = true;
      staleCosts.add(bin);
    }
  }

  private void touch(Item item) {
    if (item.touchedIn != attempt) {
      item.touchedIn = attempt;
      touched.add(new Touched(item, item.spot()));
    }
  }

  /** Keeps what has been done, and begins an attempt. */
  public void begin() {
    attempt++;
    touched.clear();
  }

  /** Takes back the present attempt. */
  public void undo() {
    touched.forEach(each -> take(each.item));
    touched.forEach(each -> move(each.item, each.from));
    begin();
  }

  /** What the present attempt has changed. */
  public List<Change> changes() {
    return touched.stream()
        .map(each -> new Change(each.item, each.from, each.item.spot()))
        .filter(change -> !change.from.isSameAs(change.to))
        .toList();
  }

  public int unplaced() {
    return unplaced;
  }

  /** How many items are away from their homes. */
  public int moved() {
    return moved;
  }

  public int violations() {
    for (Rule rule : changedRules) {
      violations -= rule.knownViolations;
      rule.knownViolations = rule.violations();
      rule.changed = false;
      violations += rule.knownViolations;
    }
    changedRules.clear();
    return violations;
  }

  /** The sum of each goal. The array is its own, and changes. */
  public double[] costs() {
    for (Bin bin : staleCosts) {
      bin.costs = bin.costs.length == costs.length ? bin.costs : new double[costs.length];
      for (int g = 0; g < costs.length; g++) {
        double cost = costOf(g, bin);
        costs[g] += cost - bin.costs[g];
        bin.costs[g] = cost;
      }
      bin.costsAreStale = false;
    }
    staleCosts.clear();
    return costs;
  }

  /** The sum of one goal, with none of the rounding that a long search gathers. */
  public double exactCost(int goal) {
    return problem.bins.stream().mapToDouble(bin -> costOf(goal, bin)).sum();
  }

  private double costOf(int goal, Bin bin) {
    double cost = bin.isNew() && bin.items.isEmpty() ? 0 : problem.goals.get(goal).cost(bin);
    checkArgument(Double.isFinite(cost), "a goal's cost must be finite, not %s", cost);
    return cost;
  }

  /** Compares two sets of sums, goal by goal. */
  public static int compare(double[] one, double[] other) {
    for (int g = 0; g < one.length; g++) {
      int order = compare(one[g], other[g]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  public static int compare(double one, double other) {
    return Math.abs(one - other) <= TIE * Math.max(1, Math.abs(other))
        ? 0
        : Double.compare(one, other);
  }
}

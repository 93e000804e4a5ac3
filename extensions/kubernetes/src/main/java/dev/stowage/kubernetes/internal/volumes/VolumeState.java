package dev.stowage.kubernetes.internal.volumes;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.stowage.core.Machine;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.translate.Nodes;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which claims are bound and which disks are attached, as pods are given nodes. */
public final class VolumeState {
  final Storage storage;
  private final Supplier<Map<String, Map<String, String>>> nodes;
  private final Map<String, Claim> claims;
  final FreeVolumes free;
  final AttachedDisks attached;

  /**
   * The nodes that can serve some claims, by what those ask for. It holds until a volume is taken.
   */
  final Map<List<Claim>, Selector> serving = new HashMap<>();

  final Set<String> claimsInUse = new HashSet<>();

  /** One that a bound pod has and the input lacks, so that its node's disks cannot be counted. */
  @Nullable String uncounted;

  /** No pod has a volume yet; see {@link #use}. */
  public VolumeState(Storage storage, Collection<Machine> machines) {
    this.storage = storage;
    claims = new HashMap<>(storage.claims);
    free = new FreeVolumes(storage.volumes.values(), claims);
    attached = new AttachedDisks(storage.attachLimits);
    nodes =
        Suppliers.memoize(
            () -> new TreeMap<>(machines.stream().collect(toMap(Machine::id, Nodes::labelsOf))));
    for (StorageObject.Attachment each : storage.attachments.values()) {
      Optional.ofNullable(storage.volumes.get(each.volume()))
          .map(StoredVolume::disk)
          .ifPresent(disk -> attached.attach(disk, each.node()));
    }
  }

  /** Each node's labels, by its name. */
  Map<String, Map<String, String>> nodes() {
    return nodes.get();
  }

  /** No volume can be made for a node that has gone, so such a claim may choose another. */
  public void forgetSelectedNodesBut(Set<String> existing) {
    claims.replaceAll(
        (name, claim) ->
            claim.node().isEmpty() || existing.contains(claim.node()) ? claim : claim.madeFor(""));
  }

  @Nullable Claim claimOf(Mount.OfClaim mount) {
    PersistentVolumeClaimSpec template = mount.template();
    return claims.containsKey(mount.name()) || template == null
        ? claims.get(mount.name())
        : Claim.fromTemplate(mount.name(), template);
  }

  String classNameOf(Claim claim) {
    VolumeClass of = storage.classOf(claim);
    return of != null ? of.name() : requireNonNullElse(claim.className(), "");
  }

  boolean waitsForItsPod(Claim claim) {
    VolumeClass of = storage.classOf(claim);
    return claim.state() == Claim.State.UNBOUND
        && claim.volume().isEmpty()
        && of != null
        && of.waits();
  }

  /** The claims among some that get their volumes only once a pod has a node. */
  public Stream<String> unboundAmong(List<Mount> mounts) {
    return Streams.stream(Iterables.filter(mounts, Mount.OfClaim.class))
        .map(this::claimOf)
        .filter(claim -> claim != null && waitsForItsPod(claim))
        .map(claim -> requireNonNull(claim).name());
  }

  /** The volume that a controller would bind a new claim to, before its pod is scheduled. */
  Optional<StoredVolume> boundAtOnce(Claim claim, Collection<StoredVolume> taken) {
    return claim.state() == Claim.State.UNBOUND
            && !claim.stored()
            && !waitsForItsPod(claim)
            && free.anyOf(classNameOf(claim))
        ? free.bestFor(claim, classNameOf(claim), taken)
        : Optional.empty();
  }

  boolean mayMatchAFreeVolume(Claim claim) {
    return claim.node().isEmpty() && free.anyOf(classNameOf(claim));
  }

  /** The smallest claim chooses first, as in kube-scheduler. */
  Map<Claim, StoredVolume> match(List<Claim> some, Map<String, String> node) {
    Map<Claim, StoredVolume> matched = new HashMap<>();
    some.stream()
        .sorted(comparingLong(Claim::bytes))
        .forEachOrdered(
            claim ->
                free.bestFor(claim, classNameOf(claim), node, matched.values())
                    .ifPresent(volume -> matched.put(claim, volume)));
    return matched;
  }

  /** A claim with no volume yet counts as one disk of its class's driver. */
  Optional<StoredVolume.Disk> diskOf(Claim claim) {
    StoredVolume volume = storage.volumes.get(claim.volume());
    return volume != null
        ? Optional.ofNullable(volume.disk())
        : Optional.ofNullable(storage.classOf(claim))
            .filter(of -> !of.driver().isEmpty())
            .map(of -> new StoredVolume.Disk(of.driver(), claim.name()));
  }

  /** Binds a waiting pod's claims as they would be bound on its node. */
  public void place(List<Mount> mounts, Machine machine) {
    List<Claim> waiting = new ArrayList<>();
    for (Mount.OfClaim mount : Iterables.filter(mounts, Mount.OfClaim.class)) {
      Claim claim = requireNonNull(claimOf(mount));
      claims.put(claim.name(), claim);
      boundAtOnce(claim, List.of()).ifPresent(volume -> bind(claim, volume));
      if (waitsForItsPod(claim)) {
        waiting.add(claim);
      }
    }
    Map<Claim, StoredVolume> matched =
        match(waiting.stream().filter(this::mayMatchAFreeVolume).toList(), Nodes.labelsOf(machine));
    waiting.stream()
        .filter(claim -> !claim.isForManyNodes())
        .forEach(claim -> claims.put(claim.name(), claim.madeFor(machine.id())));
    matched.forEach(this::bind);
    use(mounts, machine.id());
  }

  /** Places a pod whose claims all exist, and says what must be asked for them. */
  public ClaimPlan plan(List<Mount> mounts, Machine machine) {
    place(mounts, machine);
    List<ClaimPlan.Step> steps = new ArrayList<>();
    for (Mount.OfClaim mount : Iterables.filter(mounts, Mount.OfClaim.class)) {
      Claim seen = requireNonNull(storage.claims.get(mount.name()));
      StoredVolume volume = storage.volumes.get(requireNonNull(claimOf(mount)).volume());
      String uid = seen.revision().uid();
      if (seen.state() == Claim.State.UNBOUND) {
        steps.add(
            volume == null
                ? new ClaimPlan.Step(
                    seen.name(),
                    uid,
                    "",
                    seen.revision().version(),
                    seen.node().equals(machine.id()))
                : new ClaimPlan.Step(
                    seen.name(),
                    uid,
                    volume.name(),
                    volume.revision().version(),
                    volume.isKeptFor(seen)));
      }
    }
    ClaimPlan plan = new ClaimPlan(mounts, machine.id(), steps);
    // Even a claim for many nodes has one selected node until its volume is made.
    assume(plan);
    return plan;
  }

  /** Takes an earlier plan as carried out. */
  public void assume(ClaimPlan plan) {
    for (ClaimPlan.Step step : plan.steps()) {
      Claim claim = claims.get(step.claim());
      StoredVolume volume = storage.volumes.get(step.volume());
      if (claim != null && claim.state() == Claim.State.UNBOUND) {
        if (volume != null) {
          bind(claim, volume);
        } else {
          claims.put(claim.name(), claim.madeFor(plan.node()));
        }
      }
    }
    use(plan.mounts(), plan.node());
  }

  private void bind(Claim claim, StoredVolume volume) {
    claims.put(claim.name(), claim.boundTo(volume.name()));
    free.take(volume);
    serving.clear();
  }

  /** Takes in a pod that has its node. */
  public void use(List<Mount> mounts, String node) {
    for (Mount mount : mounts) {
      if (mount instanceof Mount.OfDisk disk) {
        attached.attach(disk, node);
      } else if (mount instanceof Mount.OfClaim named) {
        claimsInUse.add(named.name());
        Claim claim = claimOf(named);
        if (claim == null) {
          uncounted = named.name();
        } else {
          diskOf(claim).ifPresent(disk -> attached.attach(disk, node));
        }
      }
    }
  }
}

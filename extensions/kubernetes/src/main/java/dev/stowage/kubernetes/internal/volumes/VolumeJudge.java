package dev.stowage.kubernetes.internal.volumes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Machine;
import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.Caveat;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.translate.Nodes;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Says which nodes a pod's volumes allow. */
public final class VolumeJudge {
  /** Each of its reason codes begins with this. */
  public static final String CODE_PREFIX = "volume-";

  /** What a pod's volumes ask of its node, and what could not be judged of them. */
  public record Judgement(List<Requirement> requirements, List<Caveat> caveats) {
    private void require(Selector nodes, String code, String message) {
      if (!nodes.equals(Selector.ALL)) {
        requirements.add(new Requirement(nodes, CODE_PREFIX + code, message, true));
      }
    }

    private void forNowNot(Selector nodes, String code, String message) {
      requirements.add(new Requirement(nodes.negate(), CODE_PREFIX + code, message, false));
    }

    private void forNowNot(List<String> nodes, String code, String message) {
      if (!nodes.isEmpty()) {
        forNowNot(Selector.in(MachineView.ID_KEY, nodes), code, message);
      }
    }

    private void doubt(String code, String message) {
      caveats.add(new Caveat(code, message));
    }
  }

  private final Storage storage;
  private final VolumeState state;

  public VolumeJudge(VolumeState state) {
    this.storage = state.storage;
    this.state = state;
  }

  /** Without a look at the other nodes. */
  public boolean allows(List<Mount> mounts, Machine node) {
    Map<String, String> labels = Nodes.labelsOf(node);
    return judge(mounts, claims -> servedAmong(claims, Map.of(node.id(), labels)))
        .requirements()
        .stream()
        .allMatch(each -> each.machines().matches(labels));
  }

  public Judgement judge(List<Mount> mounts) {
    return judge(mounts, this::served);
  }

  private Judgement judge(List<Mount> mounts, Function<List<Claim>, Selector> served) {
    Judgement judgement = new Judgement(new ArrayList<>(), new ArrayList<>());
    List<Claim> waiting = new ArrayList<>();
    List<StoredVolume> taken = new ArrayList<>();
    SetMultimap<String, String> disks = LinkedHashMultimap.create();
    for (Mount mount : mounts) {
      if (mount instanceof Mount.OfDisk disk) {
        judgement.forNowNot(
            state.attached.inConflictWith(disk), "conflict", "has another pod with the " + disk);
        disks.put(disk.driver(), disk.id());
      } else if (mount instanceof Mount.OfClaim named) {
        Claim found = state.claimOf(named);
        if (found == null) {
          judgement.forNowNot(Selector.ALL, "claim-missing", "there is no claim " + named.name());
          judgement.doubt(
              "claim-missing",
              "its claim "
                  + named.name()
                  + " is not in the input; if it exists, include persistentvolumeclaims, persistentvolumes and storageclasses in the dump");
          continue;
        }
        Optional<StoredVolume> atOnce = state.boundAtOnce(found, taken);
        atOnce.ifPresent(taken::add);
        Claim claim = atOnce.map(volume -> found.boundTo(volume.name())).orElse(found);
        state.diskOf(claim).ifPresent(disk -> disks.put(disk.driver(), disk.handle()));
        if (claim.modes().contains("ReadWriteOncePod")
            && state.claimsInUse.contains(claim.name())) {
          judgement.forNowNot(
              Selector.ALL,
              "in-use",
              "the claim " + claim.name() + " is for one pod, and another has it");
        }
        if (state.waitsForItsPod(claim)) {
          waiting.add(claim);
        } else {
          judgeSettled(claim, judgement);
        }
      }
    }
    judgeWaiting(waiting, served, judgement);
    Multimaps.asMap(disks).forEach((driver, handles) -> judgeLimit(driver, handles, judgement));
    return judgement;
  }

  /** A claim whose volume does not depend on where its pod goes. */
  private void judgeSettled(Claim claim, Judgement judgement) {
    StoredVolume volume = storage.volumes.get(claim.volume());
    VolumeClass of = storage.classOf(claim);
    if (claim.state() == Claim.State.UNUSABLE) {
      judgement.require(
          Selector.NONE,
          "claim-unusable",
          "the claim " + claim.name() + " is being deleted, or has lost its volume");
    } else if (volume != null && !claim.stored() && !volume.suits(claim)) {
      judgement.forNowNot(
          Selector.ALL,
          "claim-unbound",
          "the claim "
              + claim.name()
              + " cannot be bound to "
              + volume.name()
              + ", which is taken or does not suit it");
    } else if (claim.state() == Claim.State.BOUND && volume != null) {
      judgement.require(
          volume.reach(),
          "node-affinity",
          "cannot reach the volume " + volume.name() + ", which needs " + volume.reach());
      judgement.require(
          volume.zones(), "zone", "is not in the zone of the volume " + volume.name());
    } else if (claim.state() == Claim.State.BOUND) {
      judgement.require(Selector.NONE, "missing", "there is no volume " + claim.volume());
      judgement.doubt(
          "volume-missing",
          "its volume "
              + claim.volume()
              + " is not in the input; if it exists, include persistentvolumes in the dump");
    } else if (!claim.stored() && of != null && !of.driver().isEmpty()) {
      judgement.require(
          of.reach(), "topology", "is outside the topologies of the storage class " + of.name());
      judgement.doubt(
          "volume-not-made",
          "the storage class "
              + of.name()
              + " makes the volume for "
              + claim.name()
              + " before the pod is placed, perhaps where only some nodes reach it");
    } else {
      boolean classUnknown =
          of == null && !storage.hasClustersClasses && !"".equals(claim.className());
      if (claim.stored() || !classUnknown) {
        judgement.forNowNot(
            Selector.ALL,
            "claim-unbound",
            "the claim "
                + claim.name()
                + " must be bound first, and is not"
                + (of == null
                        && storage.hasClustersClasses
                        && !Absent.orEmpty(claim.className()).isEmpty()
                    ? "; there is no storage class " + claim.className()
                    : ""));
      }
      if (classUnknown) {
        judgement.doubt(
            "storage-class-missing",
            "the input has no storage class for "
                + claim.name()
                + "; include storageclasses and persistentvolumes in the dump");
      }
    }
  }

  /** The claims that get their volumes once the pod has a node. */
  private void judgeWaiting(
      List<Claim> waiting, Function<List<Claim>, Selector> served, Judgement judgement) {
    List<Claim> mayMatch = waiting.stream().filter(state::mayMatchAFreeVolume).toList();
    for (Claim claim : waiting) {
      VolumeClass of = requireNonNull(storage.classOf(claim));
      if (!claim.node().isEmpty()) {
        judgement.require(
            Selector.is(MachineView.ID_KEY, claim.node()),
            "node-affinity",
            "is not "
                + claim.node()
                + ", for which the claim "
                + claim.name()
                + " has its volume made");
      }
      if (!mayMatch.contains(claim)) {
        judgement.require(
            of.driver().isEmpty() ? Selector.NONE : Selector.ALL,
            "unavailable",
            "has no free volume for the claim " + claim.name());
        judgement.require(
            of.reach(), "topology", "is outside the topologies of the storage class " + of.name());
        judgement.require(
            storage.withCapacityFor(claim, of),
            "capacity",
            "has too little storage for the claim " + claim.name());
      }
    }
    if (!mayMatch.isEmpty()) {
      judgement.require(
          served.apply(mayMatch),
          "unavailable",
          "has no free volume for "
              + mayMatch.stream().map(Claim::name).collect(joining(" and "))
              + ", and none can be made there");
    }
  }

  private Selector served(List<Claim> claims) {
    return claims.stream().map(Claim::name).anyMatch(state.free.promised::contains)
        ? servedAmong(claims, state.nodes())
        : state.serving.computeIfAbsent(
            claims.stream().map(Claim::anonymous).toList(),
            alike -> servedAmong(claims, state.nodes()));
  }

  /** The nodes on which each claim finds a free volume, or can have one made. */
  private Selector servedAmong(List<Claim> claims, Map<String, Map<String, String>> nodes) {
    Map<Claim, Selector> made = Maps.toMap(claims, this::provisionable);
    // By their labels, so that it holds for nodes that are yet to be bought too.
    Selector wide =
        claims.stream()
            .flatMap(claim -> state.free.wideReaches(state.classNameOf(claim)))
            .distinct()
            .map(reach -> servedWithin(reach, claims))
            .reduce(made.values().stream().reduce(Selector.ALL, Selector::and), Selector::or);
    return wide.equals(Selector.ALL)
        ? wide
        : wide.or(
            Selector.in(
                MachineView.ID_KEY,
                Maps.filterValues(nodes, node -> !wide.matches(node) && isServed(made, node))
                    .keySet()));
  }

  private Selector provisionable(Claim claim) {
    VolumeClass of = requireNonNull(storage.classOf(claim));
    return of.driver().isEmpty()
        ? Selector.NONE
        : of.reach().and(storage.withCapacityFor(claim, of));
  }

  private Selector servedWithin(Selector reach, List<Claim> some) {
    List<StoredVolume> taken = new ArrayList<>();
    Selector served = reach;
    for (Claim claim : some) {
      Optional<StoredVolume> volume =
          state.free.bestWithin(claim, state.classNameOf(claim), reach, taken);
      volume.ifPresent(taken::add);
      served = volume.isPresent() ? served : served.and(provisionable(claim));
    }
    return served;
  }

  private boolean isServed(Map<Claim, Selector> made, Map<String, String> node) {
    Map<Claim, StoredVolume> matched = state.match(List.copyOf(made.keySet()), node);
    return made.entrySet().stream()
        .allMatch(each -> matched.containsKey(each.getKey()) || each.getValue().matches(node));
  }

  private void judgeLimit(String driver, Set<String> handles, Judgement judgement) {
    judgement.forNowNot(
        state.attached.tooFullFor(driver, handles),
        "attach-limit",
        "cannot attach any more disks of " + driver);
    if (state.uncounted != null && storage.attachLimits.containsRow(driver)) {
      judgement.doubt(
          "attach-limit",
          "the disks on each node cannot all be counted, as the claim "
              + state.uncounted
              + " is not in the input");
    }
  }
}

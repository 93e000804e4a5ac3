package dev.stowage.kubernetes.internal.volumes;

import static java.util.Comparator.comparing;

import dev.stowage.core.Machine;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.translate.Nodes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a pod's unbound claims get their volumes on its node. The scheduler only asks. Kubernetes'
 * volume controller and the provisioners do the rest, and how far they are is read off the objects.
 */
public record ClaimPlan(List<Mount> mounts, String node, List<Step> steps) {
  /**
   * What is asked for one claim: a write to the free volume, or else to the claim.
   *
   * @param volume the free volume that it takes; empty if one is to be made
   * @param version that of the object to write, which must not have changed
   * @param asked whether the object already says so
   */
  public record Step(String claim, String claimUid, String volume, String version, boolean asked) {}

  public enum State {
    BOUND,
    /** The object to write is still as it was. */
    UNWRITTEN,
    UNDER_WAY,
    FAILED
  }

  /** The message is about the claim that is furthest from being bound. */
  public record Progress(State state, String message) {
    private static final Progress BOUND = new Progress(State.BOUND, "");
  }

  /** With null the node has gone. */
  public Progress progress(Storage storage, @Nullable Machine machine) {
    if (machine == null) {
      return new Progress(State.FAILED, "the node " + node + " has gone");
    }
    return steps.stream()
        .map(step -> progress(step, storage, machine))
        .max(comparing(Progress::state))
        .orElse(Progress.BOUND);
  }

  public boolean isUnwritten(Step step, Storage storage, Machine machine) {
    return progress(step, storage, machine).state == State.UNWRITTEN;
  }

  private Progress progress(Step step, Storage storage, Machine machine) {
    String its = "its claim " + step.claim;
    Claim claim = storage.claims.get(step.claim);
    if (claim == null
        || !claim.revision().uid().equals(step.claimUid)
        || claim.state() == Claim.State.UNUSABLE) {
      return new Progress(State.FAILED, its + " was deleted");
    }
    if (claim.state() == Claim.State.BOUND) {
      StoredVolume volume = storage.volumes.get(claim.volume());
      if (volume == null) {
        return new Progress(State.UNDER_WAY, its + " is bound to a volume that has not been seen");
      }
      return volume.reach().and(volume.zones()).matches(Nodes.labelsOf(machine))
          ? Progress.BOUND
          : new Progress(
              State.FAILED, its + " was bound to a volume that " + node + " cannot reach");
    }
    if (step.volume.isEmpty()) {
      return progress(
          claim.node().equals(node),
          claim.revision().version().equals(step.version),
          its + " waits for a volume to be made for " + node,
          its + " got no volume for " + node + ", as its provisioner gave up or it was changed");
    }
    StoredVolume volume = storage.volumes.get(step.volume);
    return progress(
        volume != null && volume.isKeptFor(claim),
        volume != null && volume.revision().version().equals(step.version),
        its + " waits to be bound to " + step.volume,
        its + " did not get " + step.volume + ", which was taken or changed");
  }

  private static Progress progress(
      boolean asked, boolean unchanged, String waiting, String failure) {
    return asked || unchanged
        ? new Progress(asked ? State.UNDER_WAY : State.UNWRITTEN, waiting)
        : new Progress(State.FAILED, failure);
  }
}

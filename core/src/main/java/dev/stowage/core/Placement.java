package dev.stowage.core;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a request may go, and whether it runs at once or is held. Immutable. Start with {@link #by}
 * or {@link #on}, add options in any order, and give it to {@link Operations#place(Request,
 * Placement)}.
 *
 * <pre>{@code
 * cluster.place(request, Placement.by("binpack").among(rack).held());
 * }</pre>
 */
public final class Placement {
  private final @Nullable String policy;
  private final @Nullable String machineId;
  private final @Nullable List<String> among;
  private final List<Integer> devices;
  private final ContainerState state;

  private Placement(
      @Nullable String policy,
      @Nullable String machineId,
      @Nullable List<String> among,
      List<Integer> devices,
      ContainerState state) {
    this.policy = policy;
    this.machineId = machineId;
    this.among = among;
    this.devices = devices;
    this.state = state;
  }

  /** On the machine that a policy prefers. The policy is named by its name or its id. */
  public static Placement by(String policy) {
    return new Placement(
        requireNonNull(policy, "policy"), null, null, List.of(), ContainerState.RUNNING);
  }

  /** On one machine, if room and constraints allow. A refusal has every reason against it. */
  public static Placement on(String machineId) {
    return new Placement(
        null, requireNonNull(machineId, "machineId"), null, List.of(), ContainerState.RUNNING);
  }

  /**
   * A copy whose policy chooses among these machines, in place of any given before. It takes time
   * in their number, not the cluster's size. Unknown ids are passed over.
   *
   * @throws IllegalStateException if the placement is {@link #on} one machine
   */
  public Placement among(Collection<String> machineIds) {
    checkState(
        machineId == null, "a placement on %s has no choice of machines to narrow", machineId);
    return new Placement(policy, null, List.copyOf(machineIds), devices, state);
  }

  /**
   * A copy with this policy. {@link #on} one machine, the policy may veto it, picks the GPU devices
   * unless they are given, and learns of the request if it is placed.
   */
  public Placement withPolicy(String policy) {
    return new Placement(requireNonNull(policy, "policy"), machineId, among, devices, state);
  }

  /**
   * A copy that takes these GPU devices, which must be as many as the request needs; or with none,
   * has them picked.
   *
   * @throws IllegalStateException unless the placement is {@link #on} one machine
   */
  public Placement withDevices(List<Integer> devices) {
    checkState(machineId != null, "GPU devices are one machine's, so start with Placement.on");
    return new Placement(policy, machineId, among, List.copyOf(devices), state);
  }

  /**
   * A copy that only keeps the room, until {@link Operations#confirm} or {@link
   * Operations#release}.
   */
  public Placement held() {
    return new Placement(policy, machineId, among, devices, ContainerState.HELD);
  }

  /**
   * A copy that claims room which running containers may still be using, as {@link
   * Operations#holdAhead} does. A policy sees each machine that it may choose with nothing but its
   * holds, which takes time in the number of containers on them; so name them with {@link
   * #among(Collection)}. Unless they are given, the emptiest GPU devices are awaited.
   */
  public Placement heldAhead() {
    return new Placement(policy, machineId, among, devices, ContainerState.HELD_AHEAD);
  }

  /** The policy, if one is asked. */
  public Optional<String> policy() {
    return Optional.ofNullable(policy);
  }

  /** The one machine, if it is {@link #on} one. */
  public Optional<String> machineId() {
    return Optional.ofNullable(machineId);
  }

  /**
   * The machines that the policy chooses {@linkplain #among(Collection) among}, unless it may
   * choose any.
   */
  public Optional<List<String>> among() {
    return Optional.ofNullable(among);
  }

  /** The GPU devices that were given; empty if they are to be picked. */
  public List<Integer> devices() {
    return devices;
  }

  /** The state that the container starts in: running, held or held ahead. */
  public ContainerState state() {
    return state;
  }

  private List<Object> fields() {
    return List.of(policy(), machineId(), among(), devices, state);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Placement that && fields().equals(that.fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  @Override
  public String toString() {
    return state
        + (machineId == null ? "" : " on " + machineId)
        + (devices.isEmpty() ? "" : " " + devices)
        + (policy == null ? "" : " by " + policy)
        + (among == null ? "" : " among " + among);
  }
}

package dev.stowage.core;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Places containers by criteria id, in whole CPU units and MB: the smallest face on a {@link
 * Cluster}.
 *
 * <p>Thread-safe. Bad input throws {@link IllegalArgumentException} and a broken policy {@link
 * PolicyException}, with nothing changed.
 */
public final class ContainerManager {
  /** Spares each call the making and hashing of a string. */
  private static final String[] SMALL_IDS =
      IntStream.range(0, 256).mapToObj(Integer::toString).toArray(String[]::new);

  private final Cluster cluster;

  /** Takes one row for each machine: {@code machineId,totalCpuUnits,totalMemoryInMB}. */
  public ContainerManager(List<String> machines) {
    cluster = Cluster.of(machines.stream().map(ContainerManager::parseRow).toList());
  }

  private ContainerManager(Cluster cluster) {
    this.cluster = cluster;
  }

  /** The same face on a cluster that was built with its own policies, settings or journal. */
  public static ContainerManager on(Cluster cluster) {
    return new ContainerManager(cluster);
  }

  /** The cluster underneath. */
  public Cluster cluster() {
    return cluster;
  }

  /**
   * Runs a container on the best machine with enough free CPU and memory. Ties go to the
   * lexicographically smallest id.
   *
   * @param criteria 0 for the most free CPU, 1 for the most free memory, or another policy's id
   * @param containerName not that of a running or paused container
   * @return the machine's id, or {@code ""} if none has room, which leaves the name unused
   */
  public String assignMachine(
      int criteria, String containerName, String imageUrl, int cpuUnits, int memMb) {
    return assign(criteria, request(containerName, imageUrl, cpuUnits, memMb));
  }

  /** The same, on a machine where these host ports are free too. */
  public String assignMachine(
      int criteria,
      String containerName,
      String imageUrl,
      int cpuUnits,
      int memMb,
      List<HostPort> ports) {
    Request.Builder request = request(containerName, imageUrl, cpuUnits, memMb).toBuilder();
    ports.forEach(request::port);
    return assign(criteria, request.build());
  }

  /** Frees a container's CPU, memory and ports. False unless it was running or paused. */
  public boolean stop(String name) {
    return cluster.stop(name).isAccepted();
  }

  /** Pauses a container, which keeps its room. False unless it was running. */
  public boolean pause(String name) {
    return cluster.pause(name).isAccepted();
  }

  /** Resumes a container. False unless it was paused. */
  public boolean resume(String name) {
    return cluster.resume(name).isAccepted();
  }

  /** Starts a container again on its machine. False unless it was stopped and still fits there. */
  public boolean start(String name) {
    return cluster.start(name).isAccepted();
  }

  /** Forgets a container, whose record otherwise stays in memory. False unless it was stopped. */
  public boolean remove(String name) {
    return cluster.remove(name).isAccepted();
  }

  /** A container's state; empty if it is unknown. */
  public Optional<ContainerState> state(String name) {
    return cluster.container(name).map(Container::state);
  }

  private String assign(int criteria, Request request) {
    String policy =
        criteria >= 0 && criteria < SMALL_IDS.length
            ? SMALL_IDS[criteria]
            : Integer.toString(criteria);
    Outcome outcome = cluster.place(request, policy);
    if (outcome instanceof Accepted accepted) {
      return accepted.container().machineId();
    }
    Refusal refusal = (Refusal) outcome;
    if (refusal.kind() == Refusal.Kind.CONFLICT) {
      throw new IllegalArgumentException(refusal.message());
    }
    return "";
  }

  private static Request request(String name, String imageUrl, int cpuUnits, int memMb) {
    checkArgument(name != null, "a container's name is null");
    checkArgument(imageUrl != null, "%s: imageUrl is null", name);
    checkArgument(cpuUnits > 0, "%s: cpuUnits must be positive, not %s", name, cpuUnits);
    checkArgument(memMb > 0, "%s: memMb must be positive, not %s", name, memMb);
    return Request.of(
        name,
        Resources.ofUnits(cpuUnits, memMb),
        imageUrl.isEmpty() ? List.of() : List.of(imageUrl));
  }

  private static Machine parseRow(String row) {
    checkArgument(row != null, "a machine row is null");
    String[] fields = row.split(",", -1);
    checkArgument(
        fields.length == 3 && !fields[0].isBlank(),
        "machine row '%s' is not machineId,totalCpuUnits,totalMemoryInMB",
        row);
    return Machine.of(
        fields[0].strip(),
        Resources.ofUnits(
            positive(row, "totalCpuUnits", fields[1]),
            positive(row, "totalMemoryInMB", fields[2])));
  }

  private static int positive(String row, String field, String text) {
    Integer amount = Ints.tryParse(text.strip());
    if (amount == null || amount <= 0) {
      throw new IllegalArgumentException(
          "machine row '%s': %s must be a whole number from 1 to %s, not '%s'"
              .formatted(row, field, Integer.MAX_VALUE, text.strip()));
    }
    return amount;
  }
}

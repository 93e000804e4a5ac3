package dev.stowage.kubernetes.internal.volumes;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import dev.stowage.kubernetes.internal.translate.Mount;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The disks that each node has attached, and the nodes that can therefore take no more. */
final class AttachedDisks {
  private final Table<String, String, Integer> limits;

  /** By driver and node. */
  private final SetMultimap<List<String>, String> handles = HashMultimap.create();

  /** By disk and node, how the pods that name it in their own specs have it. */
  private final Table<StoredVolume.Disk, String, Mount.Sharing> inline = HashBasedTable.create();

  /** By driver and by a number of new disks, the nodes that cannot take so many. */
  private final Table<String, Integer, List<String>> nearlyFull = HashBasedTable.create();

  AttachedDisks(Table<String, String, Integer> limits) {
    this.limits = limits;
  }

  void attach(StoredVolume.Disk disk, String node) {
    handles.put(List.of(disk.driver(), node), disk.handle());
    nearlyFull.clear();
  }

  void attach(Mount.OfDisk mount, String node) {
    StoredVolume.Disk disk = diskOf(mount);
    attach(disk, node);
    inline.row(disk).merge(node, mount.sharing(), Comparators::max);
  }

  static StoredVolume.Disk diskOf(Mount.OfDisk mount) {
    return new StoredVolume.Disk(mount.driver(), mount.id());
  }

  /** The nodes on which another pod has a disk that the two cannot share. */
  List<String> inConflictWith(Mount.OfDisk mount) {
    return inline.row(diskOf(mount)).entrySet().stream()
        .filter(other -> Comparators.max(other.getValue(), mount.sharing()) == Mount.Sharing.NONE)
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }

  /** The nodes that these disks of one driver would take over their limits. */
  List<String> tooFullFor(String driver, Set<String> wanted) {
    return nearlyFull
        .row(driver)
        .computeIfAbsent(
            wanted.size(),
            count ->
                limits.row(driver).keySet().stream()
                    .filter(node -> slack(driver, node) < count)
                    .sorted()
                    .toList())
        .stream()
        .filter(
            node ->
                Sets.difference(wanted, handles.get(List.of(driver, node))).size()
                    > Math.max(0, slack(driver, node)))
        .toList();
  }

  private int slack(String driver, String node) {
    return requireNonNull(limits.get(driver, node)) - handles.get(List.of(driver, node)).size();
  }
}

package dev.stowage.scheduler.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.internal.shared.Siblings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The queues, and how to find one by name. */
final class QueueTree {
  static final String DEFAULT = "default";
  static final String ROOT = "root";

  final QueueNode root = new QueueNode(ROOT, null, QueueSpec.builder("all").build());
  final Account masters = new Account(null);

  private final Fleet fleet;
  private final double mastersShare;
  private Map<String, QueueNode> byPath = Map.of();
  private ListMultimap<String, QueueNode> leavesByName = ImmutableListMultimap.of();
  private List<QueueNode> leaves = List.of();

  private long version;

  QueueTree(Fleet fleet, double mastersShare) {
    this.fleet = fleet;
    this.mastersShare = mastersShare;
  }

  /** Parents before children, the root first. */
  Collection<QueueNode> all() {
    return byPath.values();
  }

  /** Rises when the queues or their amounts change. */
  long version() {
    return version;
  }

  List<QueueNode> leaves() {
    return leaves;
  }

  /** The paths of the leaves that a tree would have. */
  static Set<String> leafPaths(List<QueueSpec> queues) {
    checkArgument(!queues.isEmpty(), "a scheduler needs at least one queue");
    Siblings.check(queues);
    Set<String> paths = new HashSet<>();
    addLeafPaths("", queues, paths);
    return paths;
  }

  private static void addLeafPaths(String prefix, List<QueueSpec> queues, Set<String> paths) {
    for (QueueSpec queue : queues) {
      if (queue.children().isEmpty()) {
        paths.add(prefix + queue.name());
      }
      addLeafPaths(prefix + queue.name() + ".", queue.children(), paths);
    }
  }

  /** Takes on a tree, keeping the queues whose paths are in it. */
  void configure(List<QueueSpec> queues) {
    Map<String, QueueNode> next = new LinkedHashMap<>(Map.of(ROOT, root));
    adopt(root, queues, next);
    byPath = next;
    leaves = next.values().stream().filter(QueueNode::isLeaf).toList();
    leavesByName = Multimaps.index(leaves, leaf -> leaf.spec.name());
    resize();
  }

  private void adopt(QueueNode parent, List<QueueSpec> specs, Map<String, QueueNode> next) {
    List<QueueNode> children = new ArrayList<>();
    for (QueueSpec spec : specs) {
      String path = parent == root ? spec.name() : parent.path + "." + spec.name();
      QueueNode child =
          byPath.containsKey(path) ? byPath.get(path) : new QueueNode(path, parent, spec);
      child.spec = spec;
      child.shapes = spec.maxShapes() == Integer.MAX_VALUE ? null : HashMultiset.create();
      children.add(child);
      next.put(path, child);
      adopt(child, spec.children(), next);
    }
    parent.children = children;
  }

  /** Works out guarantees and ceilings for the cluster's present capacity. */
  void resize() {
    version++;
    Quotas.resolve(root, fleet.capacity());
    masters.ceiling = Dimension.each(each -> Math.round(each.of(fleet.capacity()) * mastersShare));
  }

  /** By path, with or without the root, or else by a name that just one leaf has. */
  @Nullable QueueNode find(String name) {
    QueueNode queue = byPath.get(name);
    if (queue == null && name.startsWith(ROOT + ".")) {
      queue = byPath.get(name.substring(ROOT.length() + 1));
    }
    List<QueueNode> named = leavesByName.get(name);
    return (queue == null || !queue.isLeaf()) && named.size() == 1 ? named.get(0) : queue;
  }

  /** The leaf for work that names this queue, or none. */
  QueueNode leafFor(@Nullable String name) throws Rejected {
    if (name == null && leaves.size() == 1) {
      return leaves.get(0);
    }
    QueueNode queue = find(name == null ? DEFAULT : name);
    if (queue != null && queue.isLeaf()) {
      return queue;
    }
    String problem;
    if (name == null) {
      problem = "it names no queue, and no one leaf is named " + DEFAULT;
    } else if (queue != null) {
      problem = "queue " + name + " has queues under it, and work goes to leaves";
    } else if (leavesByName.containsKey(name)) {
      problem =
          name
              + " could be any of "
              + leavesByName.get(name).stream().map(leaf -> leaf.path).toList();
    } else {
      problem = "there is no queue " + name;
    }
    throw new Rejected("unknown-queue", problem);
  }
}

package dev.stowage.scheduler.internal.queue;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.internal.model.ApplicationState;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Rejected;
import dev.stowage.scheduler.internal.shared.Siblings;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queues, and how to find one by name. */
public final class QueueTree {
  public static final String DEFAULT = "default";
  public static final String ROOT = "root";

  public final QueueNode root = new QueueNode(ROOT, null, QueueSpec.builder("all").build());
  public final Account masters = new Account(null);

  private final List<Consumer<QueueNode>> watchers = new ArrayList<>();
  private final double mastersShare;

  /** Null unless this tree counts revocable work. */
  private final @Nullable QueueTree firm;

  private Map<String, QueueNode> byPath = Map.of();
  private ListMultimap<String, QueueNode> leavesByName = ImmutableListMultimap.of();
  private List<QueueNode> leaves = List.of();

  private List<QueueSpec> specs = List.of();
  private Charges charges = Charges.PLAIN;
  private Resources capacity = Resources.NONE;
  private long version;
  private BiPredicate<QueueNode, Job> calendar = (queue, job) -> true;

  public QueueTree(double mastersShare) {
    this(mastersShare, null);
  }

  private QueueTree(double mastersShare, @Nullable QueueTree firm) {
    this.mastersShare = mastersShare;
    this.firm = firm;
  }

  /**
   * A tree with no guarantees, whose ceilings count this one's use too. Configure it after this
   * one.
   */
  public QueueTree forRevocableWork() {
    return new QueueTree(mastersShare, this);
  }

  public boolean isForRevocableWork() {
    return firm != null;
  }

  public QueueNode leafOf(Job job) {
    return leafOf(job.app);
  }

  public QueueNode leafOf(ApplicationState app) {
    return leafAt(app.queue);
  }

  public QueueNode leafAt(String path) {
    return requireNonNull(byPath.get(path));
  }

  /** What a job counts against: its queue and those above, and for a master the masters' share. */
  public List<Account> accountsOf(Job job) {
    List<Account> accounts = leafOf(job).accounts;
    return job.master ? Stream.concat(Stream.of(masters), accounts.stream()).toList() : accounts;
  }

  /** Has a ceiling admit a job only if that leaves the room which is booked under it for later. */
  public void consult(BiPredicate<QueueNode, Job> calendar) {
    this.calendar = calendar;
  }

  /**
   * Whether a job could evict another that waits, if that one ran: by its priority, or by its
   * queue's guarantee.
   */
  public boolean goesBefore(Job job, Job other) {
    QueueNode theirs = leafOf(other);
    return couldGoBefore(job, other)
        && (leafOf(job) == theirs || isCovered(leafOf(job).branchApartFrom(theirs), job));
  }

  /** The same, once the rest of its queue's work has made way for it. */
  public boolean couldGoBefore(Job job, Job other) {
    QueueNode leaf = leafOf(job);
    QueueNode theirs = leafOf(other);
    return leaf == theirs
        ? job.priority() > other.priority()
        : couldBeOwedBy(job, theirs)
            && theirs.lineage.stream()
                .noneMatch(queue -> !leaf.isUnder(queue) && isCovered(queue, other));
  }

  /** Whether a job alone is within the guarantee of its branch, as against another leaf. */
  public boolean couldBeOwedBy(Job job, QueueNode other) {
    return leafOf(job).branchApartFrom(other).covers(job.charge(), job.charge());
  }

  private static boolean isCovered(QueueNode queue, Job job) {
    return queue.covers(job.charge(), queue.account.use().plus(job.charge()));
  }

  /** The first of a job's accounts that does not admit it. */
  public @Nullable Account ceilingAgainst(Job job) {
    for (Account account : accountsOf(job)) {
      if (!account.admits(job)
          || (account.queue != null && account.isLimited() && !calendar.test(account.queue, job))) {
        return account;
      }
    }
    return null;
  }

  /** Tells a watcher of each leaf whose account is about to change. */
  public void watchUse(Consumer<QueueNode> watcher) {
    watchers.add(watcher);
  }

  void useChanged(QueueNode leaf) {
    for (int i = 0; i < watchers.size(); i++) {
      watchers.get(i).accept(leaf);
    }
  }

  /** Parents before children, the root first. */
  public Collection<QueueNode> all() {
    return byPath.values();
  }

  /** Rises when the queues or their amounts change. */
  public long version() {
    return version;
  }

  public List<QueueNode> leaves() {
    return leaves;
  }

  /** The paths of the leaves that a tree would have. */
  public static Set<String> leafPaths(List<QueueSpec> queues) {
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
  public void configure(List<QueueSpec> queues) {
    Map<String, QueueNode> next = new LinkedHashMap<>(Map.of(ROOT, root));
    addChildren(root, queues, next);
    byPath = next;
    leaves = next.values().stream().filter(QueueNode::isLeaf).toList();
    leavesByName = Multimaps.index(leaves, leaf -> leaf.spec.name());
    specs = queues;
    charges = Charges.of(next.values().stream().map(QueueNode::spec).toList());
    resize(capacity);
  }

  Charges charges() {
    return charges;
  }

  public List<QueueSpec> specs() {
    return specs;
  }

  /** The same queues, with no work, on a cluster that has some amount of each resource. */
  public QueueTree on(ToLongFunction<String> amountOf) {
    QueueTree other = new QueueTree(mastersShare);
    charges
        .shared()
        .forEach(
            resource ->
                other.capacity = other.capacity.with(resource, amountOf.applyAsLong(resource)));
    other.configure(specs);
    return other;
  }

  /** This tree's queue with the path of another tree's. */
  public QueueNode sameAs(QueueNode other) {
    return requireNonNull(byPath.get(other.path));
  }

  /** Whether a job may be safe from eviction, by its own terms or its queue's. */
  public boolean isProtected(Job job) {
    return firm == null && (job.isProtectedByTerms() || leafOf(job).safeFromPreemption());
  }

  /** What a container of a job is {@linkplain Charges charged} beyond its CPU, memory and GPUs. */
  public Resources extraCharge(Job job, Resources requested) {
    return charges.isPlain() ? Resources.NONE : charges.extra(requested, isProtected(job));
  }

  /** What the cluster was last said to have. */
  public Resources capacity() {
    return capacity;
  }

  private void addChildren(QueueNode parent, List<QueueSpec> specs, Map<String, QueueNode> next) {
    List<QueueNode> children = new ArrayList<>();
    for (QueueSpec spec : specs) {
      String path = parent == root ? spec.name() : parent.path + "." + spec.name();
      QueueNode child =
          byPath.containsKey(path) ? byPath.get(path) : new QueueNode(path, parent, spec);
      child.spec = spec;
      child.account.firm = firm == null ? null : firm.sameAs(child).account;
      child.shapes = spec.maxShapes() == Integer.MAX_VALUE ? null : HashMultiset.create();
      children.add(child);
      child.index = next.size();
      next.put(path, child);
      addChildren(child, spec.children(), next);
    }
    parent.children = children;
  }

  /** Works out guarantees and ceilings for a capacity, which is the root's guarantee. */
  public void resize(Resources capacity) {
    version++;
    this.capacity = capacity;
    Quotas.resolve(root, all(), charges, capacity);
    if (firm != null) {
      all().stream().skip(1).forEach(queue -> queue.guarantee = Resources.NONE);
    }
    masters.ceiling = Dimension.each(each -> Math.round(each.of(capacity) * mastersShare));
  }

  /** By path, with or without the root, or else by a name that just one leaf has. */
  public @Nullable QueueNode find(String name) {
    QueueNode queue = byPath.get(name);
    if (queue == null && name.startsWith(ROOT + ".")) {
      queue = byPath.get(name.substring(ROOT.length() + 1));
    }
    List<QueueNode> named = leavesByName.get(name);
    return (queue == null || !queue.isLeaf()) && named.size() == 1 ? named.get(0) : queue;
  }

  /** The leaf for work that names this queue, or none. */
  public QueueNode leafFor(@Nullable String name) throws Rejected {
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

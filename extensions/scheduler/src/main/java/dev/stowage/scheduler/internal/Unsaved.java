package dev.stowage.scheduler.internal;

import java.util.LinkedHashSet;
import java.util.Set;

/** The keys of the memos that have changed. Without a store it keeps none. */
final class Unsaved {
  static final String QUEUES = "queues";
  static final String ROUND = "round";
  static final String APPLICATION = "application/";
  static final String WORK = "work/";
  static final String MACHINE = "heartbeats/";

  private boolean kept;
  private Set<String> keys = new LinkedHashSet<>();

  /** Apart, so that a gang that changes often is walked once. */
  private Set<Job> jobs = new LinkedHashSet<>();

  Unsaved(boolean kept) {
    this.kept = kept;
  }

  static String kindOf(String key) {
    return key.contains("/") ? key.substring(0, key.indexOf('/') + 1) : key;
  }

  /** While what was saved is put back. */
  void suspend() {
    kept = false;
  }

  void resume() {
    kept = true;
  }

  private void add(String kind, String name) {
    if (kept) {
      keys.add(kind + name);
    }
  }

  void queues() {
    add(QUEUES, "");
  }

  void round() {
    add(ROUND, "");
  }

  void application(String id) {
    add(APPLICATION, id);
  }

  void machine(String id) {
    add(MACHINE, id);
  }

  void task(Task task) {
    add(WORK, task.name());
  }

  void job(Job job) {
    if (kept) {
      jobs.add(job);
    }
  }

  Set<String> take() {
    jobs.forEach(job -> job.tasks.forEach(this::task));
    Set<String> taken = keys;
    keys = new LinkedHashSet<>();
    jobs = new LinkedHashSet<>();
    return taken;
  }
}

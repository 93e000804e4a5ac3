package dev.stowage.scheduler.internal;

import java.util.NavigableSet;
import java.util.TreeSet;

/** The jobs of a group that keep their order: one application's in a fair queue, and else all. */
final class Lane extends Ranked {
  final Group group;
  final App app;
  final NavigableSet<Job> jobs = new TreeSet<>(JOBS);

  Lane(Group group, App app, Job head) {
    super(head);
    this.group = group;
    this.app = app;
  }
}

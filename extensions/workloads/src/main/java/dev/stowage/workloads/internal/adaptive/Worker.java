package dev.stowage.workloads.internal.adaptive;

import dev.stowage.spi.Resources;
import dev.stowage.workloads.internal.runtime.Member;

/** An execution container, as its pallet sees it. */
final class Worker {
  final Member member;
  long slots;
  double need;

  /** The slots that it had before it fell behind; 0 unless it awaits a remedy. */
  long lostFrom;

  /** Whether it goes once others can do its tasks. */
  boolean leaving;

  /**
   * Whether it leaves because the application has changed, and so goes even if there is no other
   * room.
   */
  boolean outdated;

  Worker(Member member, long slots, double need) {
    this.member = member;
    this.slots = slots;
    this.need = need;
  }

  Resources size() {
    return member.work.request().resources();
  }

  boolean isPlaced() {
    return member.container != null;
  }

  boolean isReady() {
    return member.state == Member.State.READY;
  }

  /** Whether its slots can be counted on. */
  boolean stays() {
    return isPlaced() && !leaving && !member.warned;
  }

  /** A successor has the size that it had when the move began. */
  boolean isResizable() {
    return stays() && member.successor == null;
  }
}

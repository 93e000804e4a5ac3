package dev.stowage.scheduler.internal.calendar;

import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.spi.Resources;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which a job may be placed beside the calendar's bookings.
 *
 * @param from when it would start
 * @param until how long it must be able to stay
 * @param lifted the machines on which it may use the room that the ledger holds for the job that is
 *     next in line
 * @param quotas the only machines that it may use, each with the most that it may take there; null
 *     for any
 */
public record Clearance(
    Outlook outlook,
    long from,
    long until,
    Predicate<String> lifted,
    @Nullable Map<String, Resources> quotas) {
  /** For a start now. */
  public static Clearance of(Outlook outlook, long until, Predicate<String> lifted) {
    return new Clearance(outlook, outlook.now(), until, lifted, null);
  }

  /** Whether a machine may refuse what the ledger has accepted. */
  public boolean restricts(String machineId) {
    return quotas != null || !outlook.on(machineId).isEmpty();
  }

  /**
   * Whether a job may keep what a what-if has placed of it on one machine, which comes to these
   * amounts.
   */
  public boolean allows(WhatIf whatIf, String machineId, Resources placed) {
    return isWithinQuota(machineId, placed)
        && new Projection(outlook, whatIf).firstConflictOn(machineId, from, until) == null;
  }

  public boolean isWithinQuota(String machineId, Resources placed) {
    Resources quota = quotas == null ? placed : quotas.get(machineId);
    return quota != null && Dimension.fits(placed, quota);
  }

  /**
   * The first booking that a job would delay until some time, once a what-if has placed all of it.
   */
  public Projection.@Nullable Conflict conflict(
      WhatIf whatIf, Job job, Set<String> machineIds, long until) {
    boolean everywhere =
        job.reachesOtherMachines()
            || (outlook.calendar.bookings.anyReachOtherMachines()
                && outlook
                    .bookings()
                    .anyMatch(
                        booking ->
                            outlook.startOf(booking) < until && booking.reachesOtherMachines));
    return new Projection(outlook, whatIf)
        .firstConflict(everywhere ? null : machineIds, from, until);
  }
}

package dev.stowage.offers;

import com.google.errorprone.annotations.CheckReturnValue;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How one framework answers its offers. Thread-safe. Only Stowage implements this. */
public interface Registration extends AutoCloseable {
  /** The offers that it has not answered, oldest first. */
  List<Offer> offers();

  /** {@link #accept(List, Map, Duration)} with a pause of five seconds. */
  @CheckReturnValue
  default Optional<Rejection> accept(List<Offer> offers, Map<Work, String> machineIds) {
    return accept(offers, machineIds, Allocator.USUAL_PAUSE);
  }

  /**
   * Starts tasks on the machines of some offers, all or none, and declines the rest of those offers
   * for a time. The tasks become work of the framework's application.
   *
   * <p>A rejection changes nothing. Its code is {@code stale-offer} if an offer has been used or
   * rescinded, {@code beyond-offer} if the tasks need more than was offered, or one of {@link
   * dev.stowage.scheduler.Control#start}'s.
   */
  @CheckReturnValue
  Optional<Rejection> accept(List<Offer> offers, Map<Work, String> machineIds, Duration pause);

  /**
   * Lets a placement policy choose among some offers for each task in turn. It changes nothing, and
   * its answer is for {@link #accept}. A task that does not fit is left out, and so is all of its
   * gang.
   *
   * @param policy the id or name of one of the cluster's, for the tasks that name none
   */
  Map<Work, String> plan(List<Offer> offers, List<Work> tasks, String policy);

  /** {@link #decline(Offer, Duration)} with a pause of five seconds. */
  default void decline(Offer offer) {
    decline(offer, Allocator.USUAL_PAUSE);
  }

  /**
   * Gives an offer back. For a time, its machine is offered to this framework again only if it has
   * more room. A year or more means until it {@linkplain #revive revives}. A stale offer is passed
   * over.
   */
  void decline(Offer offer, Duration pause);

  /**
   * Has it offered only some machines, and only room of at least some size. If it waits long for
   * that size while others have more than it, room is gathered for it.
   */
  void filter(Selector machines, Resources leastSize);

  /**
   * Stops new offers until it {@linkplain #revive revives}. A framework with no work should do
   * this.
   */
  void suppress();

  /** Undoes {@link #suppress}, and ends the pauses of all that it has declined. */
  void revive();

  /**
   * Gives its offers back, and cancels its tasks. Later calls throw {@link IllegalStateException}.
   */
  @Override
  void close();
}

package dev.stowage.workloads;

import dev.stowage.scheduler.ContainerId;
import java.util.List;
import java.util.Map;

/** Moves that would reach a goal, as the cluster stood at one moment. */
public interface MovePlan {
  /** One container's move. */
  interface Move {
    /** The run that is to end. */
    ContainerId container();

    /** Its machine. */
    String from();

    /** Where it goes. */
    String to();

    /** Whether a replacement is ready before it stops. If not, it stops and starts afresh. */
    boolean startsFirst();
  }

  /** The moves, in order. */
  List<Move> moves();

  /** The containers that should move but cannot, by name, each with the reason. */
  Map<String, String> staying();

  /** The machines that applying it cordons. */
  List<String> cordons();
}

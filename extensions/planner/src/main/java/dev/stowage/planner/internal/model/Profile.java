package dev.stowage.planner.internal.model;

import dev.stowage.core.Request;
import dev.stowage.spi.HostPort;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The constraints of some requests, apart from their sizes. */
public final class Profile {
  /** The part that its items play in one rule. */
  public record Role(Rule rule, boolean holds, boolean matches) {}

  final Request example;

  /** Asks for nothing, and has only the constraints that no other item can change. */
  final Request probe;

  final List<HostPort> ports;
  public final List<Role> roles = new ArrayList<>(0);

  // By the index of a bin class.
  final BitSet asked = new BitSet(0);
  final BitSet suited = new BitSet(0);

  Profile(Request example, Request probe) {
    this.example = example;
    this.probe = probe;
    this.ports = example.ports();
  }

  /** Whether anything but their sizes decides which items can be with it. */
  public boolean hasNeighbourRules() {
    return !roles.isEmpty() || !ports.isEmpty();
  }
}

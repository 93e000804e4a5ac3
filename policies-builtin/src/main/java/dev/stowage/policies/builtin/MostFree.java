package dev.stowage.policies.builtin;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;
import java.util.List;

/** One of the most-free policies, when it is set to go by another resource than its own. */
final class MostFree extends BuiltinPolicy {
  private final String resource;

  private MostFree(BuiltinPolicy usual, String resource) {
    super(usual.id(), usual.name(), "the most spare " + resource, ScoreScope.MACHINE);
    this.resource = resource;
  }

  static PlacementPolicy configure(BuiltinPolicy usual, String itsOwn, Settings settings) {
    List<String> named = resources(settings, itsOwn);
    if (named.size() != 1) {
      throw new IllegalArgumentException("the setting resource must name one resource");
    }
    return named.get(0).equals(itsOwn) ? usual : new MostFree(usual, named.get(0));
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return machine.free().get(resource);
  }
}

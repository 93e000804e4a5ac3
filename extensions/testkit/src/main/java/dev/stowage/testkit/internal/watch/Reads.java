package dev.stowage.testkit.internal.watch;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.LinkedHashSet;
import java.util.Set;

/** What a policy has been seen to ask about, in the order in which it first did. */
public final class Reads {
  /** Stands among the {@link #calls} for a walk over all of a machine's labels, and so on. */
  public static final String ALL_MACHINE_LABELS = "all machine labels";

  public static final String ALL_REQUEST_LABELS = "all request labels";
  public static final String ALL_METRICS = "all metrics";

  /** The methods of the views, such as {@code MachineView.images}. */
  public final Set<String> calls = new LinkedHashSet<>();

  public final Set<LabelKey> labels = new LinkedHashSet<>();
  public final Set<String> metrics = new LinkedHashSet<>();

  /** The values that the selectors look for with which it counts containers. */
  public final SetMultimap<LabelKey, String> selected = LinkedHashMultimap.create();
}

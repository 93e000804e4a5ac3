package dev.stowage.testkit.internal.generate;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.testkit.internal.watch.LabelKey;
import java.util.List;

/** An author's own machines and requests. Either may be empty. */
public record OwnCluster(List<Machine> machines, List<Request> requests) {
  public static final OwnCluster NONE = new OwnCluster(List.of(), List.of());

  /** The values that they have of each label. */
  public SetMultimap<LabelKey, String> labels() {
    SetMultimap<LabelKey, String> values = LinkedHashMultimap.create();
    machines.forEach(
        machine ->
            machine.labels().forEach((key, value) -> values.put(new LabelKey(true, key), value)));
    requests.forEach(
        request ->
            request.labels().forEach((key, value) -> values.put(new LabelKey(false, key), value)));
    return values;
  }
}

package dev.stowage.core;

import dev.stowage.core.internal.ledger.DescribedMachine;
import dev.stowage.core.internal.ledger.Readings;
import dev.stowage.spi.Resources;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A machine's view, worked out from its containers each time that it is asked. */
record ModelMachine(Machine machine, List<Model.Placed> containers) implements DescribedMachine {
  @Override
  public Resources free() {
    return containers.stream()
        .map(each -> each.request().resources())
        .reduce(capacity(), Resources::minus);
  }

  @Override
  public Resources estimatedUse() {
    return containers.stream()
        .map(each -> each.request().estimatedUse())
        .reduce(Resources.NONE, Resources::plus);
  }

  @Override
  public long freeMilliGpu(int device) {
    return 1000
        - containers.stream()
            .filter(each -> each.devices().contains(device))
            .mapToLong(each -> each.request().gpus().milliPerDevice())
            .sum();
  }

  @Override
  public int containerCount() {
    return containers.size();
  }

  /** The devices with room for the request, fullest first. */
  List<Integer> fitting(Request request) {
    return IntStream.range(0, gpuCount())
        .boxed()
        .filter(device -> freeMilliGpu(device) >= request.gpus().milliPerDevice())
        .sorted(Comparator.comparingLong(this::freeMilliGpu))
        .toList();
  }

  List<Integer> emptiestFirst() {
    return IntStream.range(0, gpuCount())
        .boxed()
        .sorted(Comparator.comparingLong(device -> -freeMilliGpu(device)))
        .toList();
  }

  @Override
  public Readings readings() {
    return new Readings();
  }
}

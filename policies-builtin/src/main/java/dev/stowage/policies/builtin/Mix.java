package dev.stowage.policies.builtin;

import static java.util.Comparator.comparingLong;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** How often each kind of request comes. It keeps no order. */
final class Mix {
  /** Kinds beyond these are not counted, which bounds memory and the time to save. */
  private static final int MAX_KINDS = 10_000;

  private static final byte FORMAT = 1;

  record Kind(long milliCpu, GpuRequest gpus) {}

  /**
   * @param memoryBytes the sum over its requests
   */
  record Entry(Kind kind, long count, double memoryBytes) {}

  private static final Comparator<Kind> LARGEST_FIRST =
      comparingLong(Kind::milliCpu)
          .thenComparingLong(kind -> kind.gpus.milliGpu())
          .thenComparing(kind -> kind.gpus.models().toString())
          .reversed();

  private final Map<Kind, Entry> entries = new HashMap<>();
  private long size;

  static Mix of(List<? extends RequestView> requests) {
    Mix mix = new Mix();
    requests.forEach(mix::add);
    return mix;
  }

  void add(RequestView request) {
    Resources amounts = request.resources();
    add(new Entry(new Kind(amounts.milliCpu(), request.gpus()), 1, (double) amounts.memoryBytes()));
  }

  private void add(Entry more) {
    if (entries.size() < MAX_KINDS || entries.containsKey(more.kind)) {
      entries.merge(
          more.kind,
          more,
          (a, b) -> new Entry(a.kind, a.count + b.count, a.memoryBytes + b.memoryBytes));
      size += more.count;
    }
  }

  /** How many requests it has counted. */
  long size() {
    return size;
  }

  /** The most common first, and then the largest. */
  List<Entry> entries() {
    return entries.values().stream()
        .sorted(comparingLong(Entry::count).reversed().thenComparing(Entry::kind, LARGEST_FIRST))
        .toList();
  }

  Mix copy() {
    Mix copy = new Mix();
    entries.values().forEach(copy::add);
    return copy;
  }

  static byte[] save(List<Mix> mixes) {
    int length = 1;
    for (Mix mix : mixes) {
      length += 4;
      for (Kind kind : mix.entries.keySet()) {
        length += 36 + kind.gpus.models().stream().mapToInt(model -> 4 + 2 * model.length()).sum();
      }
    }
    ByteBuffer bytes = ByteBuffer.allocate(length).put(FORMAT);
    for (Mix mix : mixes) {
      bytes.putInt(mix.entries.size());
      for (Entry entry : mix.entries()) {
        GpuRequest gpus = entry.kind.gpus;
        bytes.putLong(entry.count).putDouble(entry.memoryBytes).putLong(entry.kind.milliCpu);
        bytes.putInt(gpus.devices()).putInt(gpus.milliPerDevice()).putInt(gpus.models().size());
        for (String model : gpus.models()) {
          bytes.putInt(model.length());
          model.chars().forEach(unit -> bytes.putChar((char) unit));
        }
      }
    }
    return bytes.array();
  }

  static List<Mix> restore(byte[] state, int count) {
    ByteBuffer bytes = ByteBuffer.wrap(state);
    try {
      if (bytes.get() == FORMAT) {
        List<Mix> mixes = IntStream.range(0, count).mapToObj(i -> read(bytes)).toList();
        if (!bytes.hasRemaining()) {
          return mixes;
        }
      }
    } catch (BufferUnderflowException cutShort) {
      throw new IllegalArgumentException("the saved mix is cut short", cutShort);
    }
    throw new IllegalArgumentException("this is not a mix that this release saved");
  }

  private static Mix read(ByteBuffer bytes) {
    Mix mix = new Mix();
    for (int kinds = bytes.getInt(); kinds > 0; kinds--) {
      long count = bytes.getLong();
      double memory = bytes.getDouble();
      long milliCpu = bytes.getLong();
      int devices = bytes.getInt();
      int milliPerDevice = bytes.getInt();
      List<String> models = new ArrayList<>();
      for (int left = bytes.getInt(); left > 0; left--) {
        StringBuilder model = new StringBuilder();
        for (int units = bytes.getInt(); units > 0; units--) {
          model.append(bytes.getChar());
        }
        models.add(model.toString());
      }
      GpuRequest gpus = devices == 1 ? GpuRequest.share(milliPerDevice) : GpuRequest.whole(devices);
      mix.add(new Entry(new Kind(milliCpu, gpus.ofModels(models)), count, memory));
    }
    return mix;
  }
}

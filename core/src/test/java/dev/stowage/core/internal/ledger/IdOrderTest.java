package dev.stowage.core.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class IdOrderTest {
  private static final int ADDED = 20_000;

  static Stream<Named<IntFunction<String>>> orders() {
    return Stream.of(
        Named.of("ascending", i -> "m%06d".formatted(i)),
        Named.of("descending", i -> "m%06d".formatted(ADDED - i)),
        Named.of("not padded", i -> "m" + i),
        Named.of("two ascending runs", i -> "m%d-%06d".formatted(i % 2, i)),
        Named.of("closing in", i -> "m%06d".formatted(i % 2 == 0 ? i : 2 * ADDED - i)),
        Named.of("scattered", i -> "m" + i * 0x9e3779b9));
  }

  @ParameterizedTest
  @MethodSource("orders")
  void ranksFollowIdsAndFewAreMoved(IntFunction<String> idOf) {
    AtomicInteger moved = new AtomicInteger();
    IdOrder order = new IdOrder(machine -> moved.incrementAndGet());
    List<MachineState> machines =
        Stream.concat(Stream.of("a", "z"), IntStream.range(0, ADDED).mapToObj(idOf))
            .map(id -> new MachineState(Machine.of(id, Resources.NONE), () -> {}))
            .toList();

    machines.forEach(order::add);

    assertThat(
            machines.stream()
                .sorted(Comparator.comparing(MachineState::id))
                .map(MachineState::idRank)
                .toList())
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(moved.get()).isLessThan(15 * ADDED);
  }
}

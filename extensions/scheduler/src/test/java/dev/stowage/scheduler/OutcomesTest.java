package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Host.at;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.queue;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutcomesTest {
  private final Host host =
      new Host(options -> options.keepEnded(3, ofSeconds(100)).preemptionRate(1000), cpus("m", 4));

  private void exit(String name, Exit exit) {
    assertThat(host.scheduler.finish(host.id(name), exit)).isTrue();
    host.scheduler.schedule();
  }

  private WorkSummary find(String name) {
    return host.scheduler.find(name).orElseThrow();
  }

  @Test
  void endedWorkSaysHowItEnded() {
    host.submit(cpu("good", 1), cpu("bad", 1), cpu("unsaid", 1));
    host.passTo(5);
    exit("good", Exit.success("12 rows"));
    exit("bad", Exit.failure("exit 3"));
    host.finish("unsaid");

    assertThat(Stream.of("good", "bad", "unsaid").map(this::find))
        .extracting(WorkSummary::state, WorkSummary::detail, WorkSummary::attempts)
        .containsExactly(
            tuple(WorkState.SUCCEEDED, "12 rows", 1),
            tuple(WorkState.FAILED, "exit 3", 1),
            tuple(WorkState.FINISHED, "", 1));
    assertThat(find("bad").lastExit()).contains(Exit.failure("exit 3"));
    assertThat(List.of(find("bad").submitTime(), find("bad").endTime().orElseThrow()))
        .containsExactly(at(0), at(5));
    assertThat(host.scheduler.status("bad")).isEmpty();
  }

  @Test
  void endedWorkIsKeptForACountAndATimeAndWakesNobody() {
    host.submit(4, cpu("job", 1));
    host.finish("job-0", "job-1");
    host.passTo(50);
    host.finish("job-2", "job-3");
    assertThat(host.scheduler.listAll(WorkQuery.ALL).map(each -> each.work().name()))
        .containsExactly("job-1", "job-2", "job-3");
    assertThat(host.scheduler.nextWake()).isEmpty();

    host.passTo(100);

    assertThat(host.scheduler.listAll(WorkQuery.ALL).map(each -> each.work().name()))
        .containsExactly("job-2", "job-3");
  }

  @Test
  void aFailedRunIsTriedAgainUpToItsCapWithItsPayloadEachTime() {
    host.submit(cpu("job", 1).maxAttempts(3).payload("make all"));
    exit("job", Exit.failure("first"));
    assertThat(host.status("job").attempts()).isEqualTo(2);
    assertThat(host.status("job").lastExit()).contains(Exit.failure("first"));
    exit("job", Exit.failure("second"));
    exit("job", Exit.failure("third"));

    assertThat(host.events)
        .map(Event::kind)
        .containsExactly(
            STARTED, Event.Kind.RETRYING, STARTED, Event.Kind.RETRYING, STARTED, Event.Kind.FAILED);
    assertThat(host.events)
        .map(event -> event.work().orElseThrow().payload())
        .containsOnly("make all");
    assertThat(find("job").attempts()).isEqualTo(3);
  }

  @Test
  void workThatKillsItsMachinesStopsComingBackOnlyIfItHasACap() {
    host.submit(cpu("capped", 1).maxAttempts(2), cpu("uncapped", 1));
    for (int i = 0; i < 3; i++) {
      host.cluster.dropMachine("m").orThrow();
      host.cluster.addMachine(cpus("m", 4)).orThrow();
      host.scheduler.schedule();
    }

    assertThat(find("capped"))
        .extracting(WorkSummary::state, WorkSummary::attempts, WorkSummary::detail)
        .containsExactly(WorkState.FAILED, 2, "machine m is gone");
    assertThat(find("uncapped"))
        .extracting(WorkSummary::state, WorkSummary::attempts)
        .containsExactly(WorkState.RUNNING, 4);
  }

  @Test
  void anEvictionOrAMoveIsNoAttempt() {
    host.submit(cpu("low", 4).maxAttempts(1));
    host.submit(cpu("high", 4).priority(1));
    host.passTo(30);
    host.finish("high");
    assertThat(host.scheduler.control().move(host.id("low"), "m")).isEmpty();

    assertThat(find("low"))
        .extracting(WorkSummary::state, WorkSummary::attempts)
        .containsExactly(WorkState.RUNNING, 1);
  }

  @Test
  void aGangIsTriedAgainAndFailsWhole() {
    host.submit(
        cpu("a", 1).gang("g", 3).maxAttempts(2),
        cpu("b", 1).gang("g", 3),
        cpu("c", 1).gang("g", 3));
    exit("c", Exit.success(""));
    exit("b", Exit.failure("crash"));
    assertThat(host.subjects(STARTED)).containsExactly("a", "b", "c", "a", "b");

    exit("b", Exit.failure("again"));

    assertThat(Stream.of("a", "b", "c").map(name -> find(name).state() + " " + find(name).detail()))
        .containsExactly("FAILED its gang lost b", "FAILED again", "SUCCEEDED ");
    assertThat(host.cluster.snapshot().containers()).isEmpty();
  }

  @Test
  void aPayloadIsBoundedAndIsNoPartOfTheShape() {
    Host capped = new Host(List.of(queue("q").maxShapes(1)));
    capped.submit(cpu("a", 1).payload("x".repeat(65_536)), cpu("b", 1).payload("y"));

    assertThat(capped.rejection(cpu("b", 1).payload("z"))).isEqualTo("name-in-use");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cpu("c", 1).payload("x".repeat(65_536 + 1)))
        .withMessageContaining("65536");
  }

  @Test
  void aGangAnApplicationOrOneRunIsCancelled() {
    assertThat(host.scheduler.register(Application.of("app"), event -> {})).isEmpty();
    host.submit(2, cpu("member", 1).gang("g", 3));
    host.submit(5, cpu("task", 1).application("app").maxAttempts(2));
    ContainerId first = host.id("task-0");
    exit("task-0", Exit.failure(""));

    assertThat(host.scheduler.cancelRun(first)).isFalse();
    assertThat(host.scheduler.cancelRun(host.id("task-0"))).isTrue();
    assertThat(host.scheduler.cancelGang("g")).isEqualTo(2);
    assertThat(host.scheduler.cancelApplication("app")).isEqualTo(4);

    assertThat(host.scheduler.listAll(WorkQuery.ALL).map(WorkSummary::state))
        .containsOnly(WorkState.CANCELLED);
    assertThat(host.cluster.snapshot().containers()).isEmpty();
    host.submit(cpu("later", 1).application("app"));
  }
}

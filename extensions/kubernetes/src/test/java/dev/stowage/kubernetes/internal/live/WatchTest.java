package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class WatchTest implements Watch.Listener {
  private final BlockingQueue<String> told = new LinkedBlockingQueue<>();

  @Override
  public void seen(String key, JsonNode object) {
    told.add((object == null ? "-" : "+") + key);
  }

  @Override
  public void inSight() {
    told.add("in sight");
  }

  @Override
  public void outOfSight(String cause) {
    told.add("blind");
  }

  private static String list(String name, String next) {
    return "{'metadata': {'resourceVersion': '1', 'continue': '%s'}, 'items': [{'metadata': {'name': '%s'}}]}"
        .formatted(next, name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"expired", "cut", "silent"})
  void afterABreakItListsAgainAndTellsWhatWentMeanwhile(String trouble) throws Exception {
    AtomicInteger watches = new AtomicInteger();
    ScriptedServer.Script script =
        exchange -> {
          String query = exchange.getRequestURI().getQuery();
          if (!query.contains("watch=true")) {
            ScriptedServer.reply(
                exchange,
                200,
                watches.get() > 0
                    ? list("b", "")
                    : query.contains("continue=more") ? list("b", "") : list("a", "more"));
            return;
          }
          watches.incrementAndGet();
          String added =
              "{'type': 'ADDED', 'object': {'metadata': {'name': 'c', 'resourceVersion': '2'}}}\n";
          ScriptedServer.reply(
              exchange,
              200,
              added
                  + Map.of(
                          "expired",
                          "{'type': 'ERROR', 'object': {'code': 410}}\n",
                          "cut",
                          "{'type': 'ADD",
                          "silent",
                          "")
                      .get(trouble));
          Thread.sleep(trouble.equals("silent") ? 60_000 : 0);
        };
    try (ScriptedServer server = new ScriptedServer(script)) {
      Thread thread =
          new Threads(failure -> told.add(failure.toString()))
              .start(
                  "watch", new Watch(server.api, Resource.NODES, "", ofSeconds(1), this)::follow);
      List<String> first = new ArrayList<>();
      while (first.size() < 9) {
        first.add(requireNonNull(told.poll(30, TimeUnit.SECONDS), first.toString()));
      }
      thread.interrupt();
      thread.join();

      assertThat(first)
          .containsExactly("+a", "+b", "in sight", "+c", "blind", "+b", "-a", "-c", "in sight");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWatchThatIsThrottledGoesOnFromWhereItWas(boolean inTheStream) throws Exception {
    List<String> asked = new CopyOnWriteArrayList<>();
    ScriptedServer.Script script =
        exchange -> {
          String query = exchange.getRequestURI().getQuery();
          asked.add(
              query.contains("watch=true") ? query.replaceFirst(".*resourceVersion=", "") : "list");
          String added =
              "{'type': 'ADDED', 'object': {'metadata': {'name': 'p%s', 'resourceVersion': '%1$s'}}}"
                  .formatted(asked.size());
          switch (asked.size()) {
            case 1 -> ScriptedServer.reply(exchange, 200, list("a", ""));
            case 3 ->
                ScriptedServer.reply(
                    exchange,
                    inTheStream ? 200 : 429,
                    "{'type': 'ERROR', 'object': {'code': 429}}");
            default -> {
              ScriptedServer.reply(exchange, 200, added);
              Thread.sleep(400);
            }
          }
        };
    try (ScriptedServer server = new ScriptedServer(script)) {
      Thread thread =
          new Threads(failure -> told.add(failure.toString()))
              .start(
                  "watch", new Watch(server.api, Resource.NODES, "", ofSeconds(30), this)::follow);
      List<String> first = new ArrayList<>();
      while (!first.contains("+p5")) {
        first.add(requireNonNull(told.poll(30, TimeUnit.SECONDS), first.toString()));
      }
      thread.interrupt();
      thread.join();
      assertThat(first).containsSubsequence("+a", "+p2", "blind", "+p4", "in sight");
      assertThat(asked).startsWith("list", "1", "2", "2");
    }
  }
}

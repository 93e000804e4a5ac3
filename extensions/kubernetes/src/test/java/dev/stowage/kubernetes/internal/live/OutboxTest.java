package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.kubernetes.internal.control.Reply;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboxTest {

  private final AtomicInteger requests = new AtomicInteger();

  private CompletableFuture<Reply> post(Outbox outbox) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    outbox.post(
        new Outbox.Letter(
            Outbox.Urgency.ACTION, "bind", "POST", "/x", Map::of, answer -> "", reply::complete));
    return reply;
  }

  private Outbox outbox(ScriptedServer server, BooleanSupplier leads) {
    return new Outbox(
        server.api,
        ScriptedServer.setup(),
        new WriteTimeout(ofSeconds(60), System::nanoTime),
        leads,
        new Metrics(),
        new Threads(Throwable::printStackTrace));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "201 | {} | DONE",
        "404 | {} | GONE",
        "409 | {} | REFUSED",
        "429 | Too many requests | BUSY",
        "429 | {'details': {'causes': [{'reason': 'DisruptionBudget'}]}} | REFUSED",
        "429 | {'message': 'admission webhook x denied the request'} | REFUSED",
        "500 | {'message': 'This pod has more than one PodDisruptionBudget, which'} | REFUSED",
        "500 | {'message': 'Internal error occurred: failed calling webhook x'} | REFUSED",
        "500 | {'message': 'etcdserver: request timed out'} | UNKNOWN",
        "503 | <html> | UNKNOWN",
        "0 | hang up | UNKNOWN"
      })
  void aRequestIsSentOnceAndOnlyACertainOutcomeSettlesIt(int code, String body, Reply.Kind kind)
      throws Exception {
    try (ScriptedServer server =
        new ScriptedServer(
            exchange -> {
              requests.incrementAndGet();
              if (code > 0) {
                ScriptedServer.reply(exchange, code, body);
              }
            })) {
      Outbox outbox = outbox(server, () -> true);

      assertThat(post(outbox).get().kind()).isEqualTo(kind);
      assertThat(outbox.close()).isEqualTo(kind != Reply.Kind.UNKNOWN);
      assertThat(requests).hasValue(1);
    }
  }

  @Test
  void whatWaitsIsNotSentOnceTheLeaseIsLost() throws Exception {
    CountDownLatch asked = new CountDownLatch(1);
    try (ScriptedServer server = new ScriptedServer(exchange -> requests.incrementAndGet())) {
      Outbox outbox =
          outbox(
              server,
              () -> {
                asked.countDown();
                return false;
              });

      CompletableFuture<Reply> reply = post(outbox);
      asked.await();
      outbox.close();

      assertThat(reply).isNotDone();
      assertThat(requests).hasValue(0);
    }
  }

  @Test
  void anActionThatWaitedOutAPauseGoesBackUnsent() throws Exception {
    try (ScriptedServer server =
        new ScriptedServer(
            exchange -> {
              requests.incrementAndGet();
              exchange.getResponseHeaders().add("Retry-After", "2");
              ScriptedServer.reply(exchange, 429, "{}");
            })) {
      Outbox outbox = outbox(server, () -> true);
      post(outbox).get();
      assertThat(post(outbox).get().kind()).isEqualTo(Reply.Kind.BUSY);
      outbox.close();
      assertThat(requests).hasValue(1);
    }
  }
}

package dev.stowage.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashTest {
  private static final int KILLS =
      Integer.getInteger("stowage.kills", 1 + Integer.getInteger("stowage.scale", 1));

  @TempDir Path folder;

  @Test
  void nothingAcknowledgedIsLostWheneverItIsKilled() throws IOException, InterruptedException {
    String database = folder.resolve("s.db").toString();
    Random random = new Random(1);
    List<Leader> leaders = new ArrayList<>();
    for (int kill = 0; kill < KILLS; kill++) {
      try (Leader leader = new Leader(database, folder)) {
        leaders.add(leader);
        // Some die while they open the store.
        leader.awaitAny(kill % 3 == 0 ? "standing by" : "STARTED");
        Thread.sleep(random.nextInt(600));
      }
      assertThat(leaders.get(kill).said("ended")).isEmpty();
      // Not every time, so that some leaders find what a crash left.
      if (kill % 2 == 0 || kill == KILLS - 1) {
        Leader.assertNothingLostOrCountedTwice(database, leaders);
      }
    }
    assertThat(Store.read(database).containers()).isNotEmpty();
  }
}

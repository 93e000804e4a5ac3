package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreSheet;
import java.util.List;

/**
 * kube-scheduler's score for images that a machine already has. An image counts by its size times
 * the share of machines that have it, so that a rare image does not draw everything to one machine.
 */
final class ImageScores {
  private static final long WORTHLESS_BELOW = 23 * Resources.MB;
  private static final long FULL_SCORE_PER_IMAGE = 1000 * Resources.MB;

  private ImageScores() {}

  static void addTo(ScoreSheet sheet) {
    List<String> images = sheet.request().images();

    List<MachineView> machines = sheet.machines();
    long full = FULL_SCORE_PER_IMAGE * images.size();
    long[] scores = null;
    for (String image : images) {
      String tagged = image.lastIndexOf(':') > image.lastIndexOf('/') ? image : image + ":latest";
      int holders = sheet.cluster().machinesWithImage(tagged);
      if (holders == 0) {
        continue;
      }
      scores = scores == null ? new long[machines.size()] : scores;
      double share = (double) holders / sheet.cluster().machines().size();
      for (int i = 0; i < scores.length; i++) {
        scores[i] +=
            Math.min(full, (long) (machines.get(i).images().getOrDefault(tagged, 0L) * share));
      }
    }
    if (scores != null) {
      for (int i = 0; i < scores.length; i++) {
        scores[i] =
            TOP
                * Math.max(0, Math.min(full, scores[i]) - WORTHLESS_BELOW)
                / (full - WORTHLESS_BELOW);
      }
      sheet.add("ImageLocality", 1, scores);
    }
  }
}

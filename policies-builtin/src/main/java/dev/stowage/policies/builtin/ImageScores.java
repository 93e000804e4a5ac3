package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.ClusterView;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreSheet;
import java.util.List;

/**
 * kube-scheduler's score for images that a machine already has. An image counts by its size times
 * the share of machines that have it, so that a rare image does not draw everything to one machine.
 */
final class ImageScores {
  private ImageScores() {}

  private static final long WORTHLESS_BELOW = 23 * Resources.MB;
  private static final long FULL_SCORE_PER_IMAGE = 1000 * Resources.MB;

  static ScorePart part(long weight) {
    return ScorePart.ofAll("ImageLocality", weight, ImageScores::scores)
        .when(ImageScores::anyIsPresent);
  }

  private static boolean anyIsPresent(RequestView request, ClusterView cluster) {
    for (String image : request.images()) {
      if (cluster.machinesWithImage(tagged(image)) > 0) {
        return true;
      }
    }
    return false;
  }

  private static long[] scores(ScoreSheet sheet) {
    List<String> images = sheet.request().images();
    List<MachineView> machines = sheet.machines();
    long full = FULL_SCORE_PER_IMAGE * images.size();
    long[] scores = new long[machines.size()];
    for (String image : images) {
      String tagged = tagged(image);
      double share =
          (double) sheet.cluster().machinesWithImage(tagged) / sheet.cluster().machines().size();
      for (int i = 0; share > 0 && i < scores.length; i++) {
        scores[i] +=
            Math.min(full, (long) (machines.get(i).images().getOrDefault(tagged, 0L) * share));
      }
    }
    for (int i = 0; i < scores.length; i++) {
      scores[i] =
          scores[i] <= WORTHLESS_BELOW
              ? 0
              : TOP * (Math.min(full, scores[i]) - WORTHLESS_BELOW) / (full - WORTHLESS_BELOW);
    }
    return scores;
  }

  private static String tagged(String image) {
    return image.lastIndexOf(':') > image.lastIndexOf('/') ? image : image + ":latest";
  }
}

package dev.stowage.kubernetes.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;

/** Why a pod waits: a stable code, and words for people. */
public record Why(String code, String message) {
  static final String UNSUPPORTED = "unsupported";
  static final String POLICY_FAILED = "policy-failed";
  static final String BIND_FAILED = "bind-failed";
  static final String VOLUME_BINDING = "volume-binding";
  static final String VOLUME_FAILED = "volume-failed";
  static final String VOLUME_LATE = "volume-late";

  /** Events allow 1,024 bytes, and a character takes up to three. */
  private static final int LONGEST = 1000;

  /** As it stands in the pod's condition. */
  public String text() {
    return shortened(code + ": " + message);
  }

  public static String shortened(String text) {
    return text.getBytes(UTF_8).length <= LONGEST ? text : Ascii.truncate(text, LONGEST / 3, "...");
  }

  boolean lacksRoom() {
    return code.equals("no-room") || code.equals("never-fits");
  }

  /** The condition's reason. Autoscalers add nodes for {@code Unschedulable}, and only for that. */
  public String reason() {
    if (lacksRoom()) {
      return "Unschedulable";
    }
    return code.equals(POLICY_FAILED) || code.equals(BIND_FAILED) || code.equals(VOLUME_FAILED)
        ? "SchedulerError"
        : "Waiting";
  }
}

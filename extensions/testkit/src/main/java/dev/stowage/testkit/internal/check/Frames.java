package dev.stowage.testkit.internal.check;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Finds a policy's own frames in a stack trace. */
final class Frames {
  private static final Pattern NOT_ITS_OWN =
      Pattern.compile(
          "(java|jdk|sun|com\\.google\\.common|dev\\.stowage\\.(spi|core|testkit\\.internal\\.watch))\\..*");

  private Frames() {}

  /** From the innermost out, as far as the call that was made on it. */
  static List<String> own(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .takeWhile(frame -> !frame.getClassName().startsWith(Frames.class.getPackageName()))
        .filter(frame -> !NOT_ITS_OWN.matcher(frame.getClassName()).matches())
        .map(
            frame ->
                "%s.%s(%s:%s)"
                    .formatted(
                        frame.getClassName(),
                        frame.getMethodName(),
                        frame.getFileName(),
                        frame.getLineNumber()))
        .toList();
  }

  /** A line for the innermost, if there is one. */
  static String where(StackTraceElement[] stack) {
    return own(stack).stream().findFirst().map(frame -> "\nat " + frame).orElse("");
  }
}

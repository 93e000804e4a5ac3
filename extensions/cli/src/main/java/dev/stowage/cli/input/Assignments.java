package dev.stowage.cli.input;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the values of {@code --set}. */
public final class Assignments {
  private Assignments() {}

  public static Map<String, String> parse(List<String> assignments) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String assignment : assignments) {
      String[] sides = assignment.split("=", 2);
      checkArgument(sides.length == 2, "--set needs KEY=VALUE, not '%s'", assignment);
      checkArgument(
          settings.put(sides[0], sides[1]) == null,
          "--set gives %s twice; a run has one value for each setting",
          sides[0]);
    }
    return settings;
  }
}

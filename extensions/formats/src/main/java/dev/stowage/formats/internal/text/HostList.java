package dev.stowage.formats.internal.text;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Slurm's way to name many nodes, such as {@code cn[01-04,07],gpu1}. */
public final class HostList {
  private static final Pattern PIECE = Pattern.compile("\\[([^\\[\\]]++)]|[^\\[\\],]{1,255}+|,");
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");
  private static final int LONGEST_NAME = 255;
  private static final String FORM = "must be nodes such as cn[01-04,07],gpu1";

  private HostList() {}

  /**
   * The names, in order.
   *
   * @throws IllegalArgumentException with the end of a sentence about the list
   */
  public static List<String> expand(String list, int most) {
    List<String> all = new ArrayList<>();
    List<String> names = List.of("");
    Matcher piece = PIECE.matcher(list + ",");
    for (int at = 0; at <= list.length(); at = piece.end()) {
      checkArgument(piece.region(at, list.length() + 1).lookingAt(), FORM);
      if (piece.group().equals(",")) {
        all.addAll(names);
        names = List.of("");
        continue;
      }
      int room = (most - all.size()) / names.size();
      List<String> endings =
          piece.group(1) == null ? List.of(piece.group()) : numbers(piece.group(1), room);
      checkArgument(endings.size() <= room, "names too many nodes");
      checkArgument(names.get(0).length() < LONGEST_NAME, FORM);
      names = names.stream().flatMap(name -> endings.stream().map(name::concat)).toList();
    }
    return all;
  }

  /** Stops at one more than the most. */
  private static List<String> numbers(String ranges, int most) {
    List<String> numbers = new ArrayList<>();
    for (String text : ranges.split(",", -1)) {
      Matcher range = RANGE.matcher(text);
      checkArgument(range.matches(), FORM);
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      checkArgument(first <= last, FORM);
      for (int number = first; number <= last && numbers.size() <= most; number++) {
        numbers.add(Strings.padStart(Integer.toString(number), range.group(1).length(), '0'));
      }
    }
    return numbers;
  }
}

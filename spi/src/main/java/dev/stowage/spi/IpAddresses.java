package dev.stowage.spi;

import static java.util.Collections.indexOfSubList;
import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Gives each IP address one spelling, since addresses are compared as text. */
final class IpAddresses {
  /** With no leading zero, which some read as octal. */
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

  private static final Pattern V4 = Pattern.compile(String.join("\\.", nCopies(4, OCTET)));
  private static final Pattern ZONED = Pattern.compile("([^%]+)(%[^%\\[\\]]+|)");
  private static final Pattern GROUP = Pattern.compile("\\p{XDigit}{1,4}");
  private static final List<Integer> V4_IN_V6 = List.of(0, 0, 0, 0, 0, 0xffff);

  private IpAddresses() {}

  static Optional<String> spelling(String text) {
    if (V4.matcher(text).matches()) {
      return Optional.of(text);
    }
    Matcher zoned = ZONED.matcher(text);
    return zoned.matches()
        ? groups(zoned.group(1)).map(groups -> shortest(groups) + zoned.group(2))
        : Optional.empty();
  }

  /** The eight groups of an IPv6 address. */
  private static Optional<List<Integer>> groups(String text) {
    String[] halves = withHexTail(text).split("::", -1);
    List<String> groups = new ArrayList<>(split(halves[0]));
    if (halves.length == 2) {
      List<String> tail = split(halves[1]);
      groups.addAll(nCopies(Math.max(1, 8 - groups.size() - tail.size()), "0"));
      groups.addAll(tail);
    }
    return halves.length <= 2
            && groups.size() == 8
            && groups.stream().allMatch(GROUP.asMatchPredicate())
        ? Optional.of(groups.stream().map(group -> Integer.parseInt(group, 16)).toList())
        : Optional.empty();
  }

  private static List<String> split(String half) {
    return half.isEmpty() ? List.of() : List.of(half.split(":", -1));
  }

  /** The last two groups may be written as an IPv4 address. */
  private static String withHexTail(String text) {
    int start = text.lastIndexOf(':') + 1;
    Matcher tail = V4.matcher(text.substring(start));
    if (!tail.matches()) {
      return text;
    }
    int[] octets = IntStream.rangeClosed(1, 4).map(i -> Integer.parseInt(tail.group(i))).toArray();
    return text.substring(0, start)
        + "%02x%02x:%02x%02x".formatted(octets[0], octets[1], octets[2], octets[3]);
  }

  /** The first of the longest runs of two or more zeros is left out. */
  private static String shortest(List<Integer> groups) {
    if (groups.subList(0, 6).equals(V4_IN_V6)) {
      return groups.subList(6, 8).stream()
          .map(group -> group / 256 + "." + group % 256)
          .collect(joining("."));
    }
    for (int zeros = 8; zeros >= 2; zeros--) {
      int start = indexOfSubList(groups, nCopies(zeros, 0));
      if (start >= 0) {
        return hex(groups.subList(0, start)) + "::" + hex(groups.subList(start + zeros, 8));
      }
    }
    return hex(groups);
  }

  private static String hex(List<Integer> groups) {
    return groups.stream().map(Integer::toHexString).collect(joining(":"));
  }
}

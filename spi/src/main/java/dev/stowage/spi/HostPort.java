package dev.stowage.spi;

import static java.util.Collections.indexOfSubList;
import static java.util.Collections.nCopies;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A port bound on a machine.
 *
 * @param address compared as text, with {@link #EVERY_ADDRESS} as the only wildcard
 * @param number 1 to 65535
 */
public record HostPort(Protocol protocol, String address, int number) {
  /** The address that overlaps all others. */
  public static final String EVERY_ADDRESS = "0.0.0.0";

  /** Ports of different protocols never conflict. */
  public enum Protocol {
    TCP,
    UDP,
    SCTP
  }

  /** Throws {@link IllegalArgumentException} for a blank address, or a number out of range. */
  public HostPort {
    requireNonNull(protocol, "protocol");
    if (address.isBlank()) {
      throw new IllegalArgumentException("the address of port " + number + " is blank");
    }
    if (number < 1 || number > 65_535) {
      throw new IllegalArgumentException("port " + number + " is not between 1 and 65535");
    }
  }

  /** A TCP port on every address. */
  public static HostPort tcp(int number) {
    return new HostPort(Protocol.TCP, EVERY_ADDRESS, number);
  }

  /**
   * Reads one port, in any form of {@link #parseAll}.
   *
   * @throws IllegalArgumentException also if the text binds several ports, or no fixed one
   */
  public static HostPort parse(String text) {
    List<HostPort> ports = parseAll(text);
    if (ports.size() != 1) {
      throw new IllegalArgumentException(
          "'%s' binds %s, not one; read it with parseAll"
              .formatted(text, ports.isEmpty() ? "no fixed host port" : ports.size() + " ports"));
    }
    return ports.get(0);
  }

  /**
   * Reads the host ports that one binding takes. It is the host's side alone ({@code 8080}, {@code
   * 53/udp}, {@code [::1]:80}, {@code 8000-8009}), or a mapping as Docker takes or prints it
   * ({@code 8080:80}, {@code 10.0.0.1:8080:80/tcp}, {@code 0.0.0.0:8080->80/tcp}). A mapping that
   * leaves the choice to Docker, such as {@code 0:80} or {@code 127.0.0.1::80}, takes none.
   *
   * <p>An address is an IP address, {@code localhost} for 127.0.0.1, or {@code *} for {@link
   * #EVERY_ADDRESS}. It comes out in one spelling, which for IPv6 is the shortest, in lower case.
   *
   * @throws IllegalArgumentException for any other text, such as a host's name
   */
  public static List<HostPort> parseAll(String text) {
    return new Binding(text).ports();
  }

  /** Whether one machine cannot have both bound. */
  public boolean conflictsWith(HostPort that) {
    return number == that.number
        && protocol == that.protocol
        && (address.equals(that.address)
            || address.equals(EVERY_ADDRESS)
            || that.address.equals(EVERY_ADDRESS));
  }

  /** The form that {@link #parse} reads, if the address is an IP address. */
  @Override
  public String toString() {
    String host = address.contains(":") ? "[" + address + "]:" : address + ":";
    return (address.equals(EVERY_ADDRESS) ? "" : host)
        + number
        + "/"
        + protocol.name().toLowerCase(Locale.ROOT);
  }

  /** The text of one binding. */
  private record Binding(String text) {
    private static final String RANGE = "\\d{1,9}(?:-\\d{1,9})?";
    private static final String PROTOCOL = "(?:/(?<protocol>(?i:tcp|udp|sctp)))?";

    /** As in Docker, the last two fields are the ports, so IPv6 needs no brackets here. */
    private static final Pattern MAPPING =
        Pattern.compile(
            "(?:(?<address>\\S*):)?(?<host>%s|(?<=:))(?::|->)(?<container>%s)%s"
                .formatted(RANGE, RANGE, PROTOCOL));

    private static final Pattern HOST_SIDE =
        Pattern.compile("(?:(?<address>\\S+):)?(?<host>%s)%s".formatted(RANGE, PROTOCOL));

    private record Range(int first, int last) {
      int size() {
        return last - first + 1;
      }
    }

    List<HostPort> ports() {
      Matcher parts = MAPPING.matcher(text.strip());
      boolean mapped = parts.matches();
      if (!mapped && !parts.usePattern(HOST_SIDE).matches()) {
        throw error("is not a port such as 8080, 53/udp, 8080:80 or 10.0.0.1:8080:80");
      }
      String address = address(requireNonNullElse(parts.group("address"), ""), mapped);
      String protocol = requireNonNullElse(parts.group("protocol"), "tcp").toUpperCase(Locale.ROOT);
      String host = parts.group("host");
      if (mapped) {
        int inside = range(parts.group("container")).size();
        if (host.matches("0*")) {
          return List.of();
        }
        checkPaired(range(host), inside);
      }
      Range numbers = range(host);
      return IntStream.rangeClosed(numbers.first, numbers.last)
          .mapToObj(number -> new HostPort(Protocol.valueOf(protocol), address, number))
          .toList();
    }

    private void checkPaired(Range host, int inside) {
      if (host.size() != inside) {
        throw error(
            inside == 1
                ? "takes any one port of a range, which cannot be judged; name one, such as "
                    + host.first
                : "has host and container ranges of different lengths; make them the same");
      }
    }

    private Range range(String digits) {
      int[] ends = Stream.of(digits.split("-", -1)).mapToInt(Integer::parseInt).toArray();
      Range range = new Range(tcp(ends[0]).number, tcp(ends[ends.length - 1]).number);
      if (range.size() < 1) {
        throw error("has a range that runs backwards; put the lower port first");
      }
      return range;
    }

    private String address(String given, boolean mapped) {
      boolean bracketed = given.length() > 2 && given.startsWith("[") && given.endsWith("]");
      String bare = bracketed ? given.substring(1, given.length() - 1) : given;
      if (bare.isEmpty() || bare.equals("*")) {
        return EVERY_ADDRESS;
      }
      if (bare.equalsIgnoreCase("localhost")) {
        return "127.0.0.1";
      }
      return Addresses.spelling(bare)
          .filter(unused -> bracketed || mapped || !bare.contains(":"))
          .orElseThrow(
              () ->
                  error(
                      "has '%s' where an IP address belongs; write one, as in 10.0.0.1:80 or [::1]:80, or leave it out"
                          .formatted(given)));
    }

    private IllegalArgumentException error(String problem) {
      return new IllegalArgumentException("'" + text + "' " + problem);
    }
  }

  /** Gives each IP address one spelling, since addresses are compared as text. */
  private static final class Addresses {
    /** With no leading zero, which some read as octal. */
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

    private static final Pattern V4 = Pattern.compile(String.join("\\.", nCopies(4, OCTET)));
    private static final Pattern ZONED = Pattern.compile("([^%]+)(%[^%\\[\\]]+|)");
    private static final Pattern GROUP = Pattern.compile("\\p{XDigit}{1,4}");
    private static final List<Integer> V4_IN_V6 = List.of(0, 0, 0, 0, 0, 0xffff);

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
      int[] octets =
          IntStream.rangeClosed(1, 4).map(i -> Integer.parseInt(tail.group(i))).toArray();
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
}

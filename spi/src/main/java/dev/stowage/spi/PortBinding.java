package dev.stowage.spi;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The text of one binding, which {@link HostPort#parseAll} describes. */
record PortBinding(String text) {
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
        .mapToObj(number -> new HostPort(HostPort.Protocol.valueOf(protocol), address, number))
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
    Range range =
        new Range(HostPort.tcp(ends[0]).number(), HostPort.tcp(ends[ends.length - 1]).number());
    if (range.size() < 1) {
      throw error("has a range that runs backwards; put the lower port first");
    }
    return range;
  }

  private String address(String given, boolean mapped) {
    boolean bracketed = given.length() > 2 && given.startsWith("[") && given.endsWith("]");
    String bare = bracketed ? given.substring(1, given.length() - 1) : given;
    if (bare.isEmpty() || bare.equals("*")) {
      return HostPort.EVERY_ADDRESS;
    }
    if (bare.equalsIgnoreCase("localhost")) {
      return "127.0.0.1";
    }
    return IpAddresses.spelling(bare)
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

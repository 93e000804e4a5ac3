package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;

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
    return new PortBinding(text).ports();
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
}

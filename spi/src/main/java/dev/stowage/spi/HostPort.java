package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A port bound on a machine.
 *
 * @param address compared as text, with {@link #EVERY_ADDRESS} as the only wildcard
 * @param number 1 to 65535
 */
public record HostPort(Protocol protocol, String address, int number) {
  /** The address that overlaps all others. */
  public static final String EVERY_ADDRESS = "0.0.0.0";

  private static final Pattern TEXT =
      Pattern.compile(
          "(?:\\[([^\\]\\s]+)\\]:|([^:\\[\\]\\s]+):)?(\\d{1,9})(?:/(tcp|udp|sctp))?",
          Pattern.CASE_INSENSITIVE);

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

  /** Reads {@code 8080}, {@code 53/udp}, {@code 10.0.0.1:80} or {@code [::1]:80/tcp}. */
  public static HostPort parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a port such as 8080, 53/udp or 10.0.0.1:80");
    }
    String address = parts.group(1) != null ? parts.group(1) : parts.group(2);
    String protocol = parts.group(4);
    return new HostPort(
        protocol == null ? Protocol.TCP : Protocol.valueOf(protocol.toUpperCase(Locale.ROOT)),
        address == null ? EVERY_ADDRESS : address,
        Integer.parseInt(parts.group(3)));
  }

  /** Whether one machine cannot have both bound. */
  public boolean conflictsWith(HostPort that) {
    return number == that.number
        && protocol == that.protocol
        && (address.equals(that.address)
            || address.equals(EVERY_ADDRESS)
            || that.address.equals(EVERY_ADDRESS));
  }

  /** The form that {@link #parse} reads. */
  @Override
  public String toString() {
    String host = address.contains(":") ? "[" + address + "]:" : address + ":";
    return (address.equals(EVERY_ADDRESS) ? "" : host)
        + number
        + "/"
        + protocol.name().toLowerCase(Locale.ROOT);
  }
}

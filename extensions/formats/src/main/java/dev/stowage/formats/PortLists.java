package dev.stowage.formats;

import dev.stowage.spi.HostPort;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a container's host ports, from bindings or from the lists that docker ps prints. */
final class PortLists {
  /** With its space, as 9,200 may be one number. */
  private static final Pattern COMMA = Pattern.compile(",\\h+");

  /** Where a colon or a slash shows that the text is no number. */
  private static final Pattern COMMA_OR_SPACE = Pattern.compile("[,\\h]+");

  /** The brackets and quotes of a list in a Compose file. */
  private static final Pattern COMPOSE =
      Pattern.compile("^\\[\\h*(?=[\"'])|(?<=[\"'])\\h*\\]$|[\"']");

  private static final Pattern UNPUBLISHED = Pattern.compile("[\\d-]+/(?:tcp|udp|sctp)");

  private PortLists() {}

  static List<HostPort> read(List<String> items) {
    List<HostPort> ports = new ArrayList<>();
    for (String item : items) {
      boolean printed = item.contains("->");
      Pattern separator = item.contains(":") || item.contains("/") ? COMMA_OR_SPACE : COMMA;
      for (String binding : separator.split(COMPOSE.matcher(item).replaceAll(""), -1)) {
        if (!(printed && UNPUBLISHED.matcher(binding).matches())) {
          ports.addAll(HostPort.parseAll(binding));
        }
      }
    }
    // Docker lists a port on every address twice, once for each version of IP.
    Set<HostPort> all = new HashSet<>(ports);
    ports.removeIf(port -> port.address().equals("::") && all.contains(onEveryAddress(port)));
    return ports;
  }

  private static HostPort onEveryAddress(HostPort port) {
    return new HostPort(port.protocol(), HostPort.EVERY_ADDRESS, port.number());
  }
}

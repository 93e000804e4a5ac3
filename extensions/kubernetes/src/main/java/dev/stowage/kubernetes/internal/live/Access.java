package dev.stowage.kubernetes.internal.live;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import io.fabric8.kubernetes.client.Config;

/**
 * The way to an API server.
 *
 * @param source where it was read, for messages
 * @param headers those that each request carries, to act as another user
 * @param serverName what the server's certificate is checked for; empty for its address
 */
record Access(
    String source, Config config, ListMultimap<String, String> headers, String serverName) {
  Access(String source, Config config) {
    this(source, config, ImmutableListMultimap.of(), "");
  }

  String namespace() {
    return requireNonNullElse(Strings.emptyToNull(config.getNamespace()), "default");
  }
}

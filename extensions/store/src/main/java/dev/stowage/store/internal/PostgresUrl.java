package dev.stowage.store.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Properties;

/**
 * A JDBC URL, taken apart. The driver quotes URLs in its errors and logs, so it is given the
 * options apart.
 */
final class PostgresUrl {
  /** With no options. */
  final String address;

  final Properties options = new Properties();

  PostgresUrl(String url) {
    int query = url.indexOf('?');
    address = query < 0 ? url : url.substring(0, query);
    checkArgument(
        !url.matches("(?s)jdbc:postgresql://[^/]*@.*")
            && address.matches(
                "jdbc:postgresql:(//([\\w.,-]|\\[[\\p{XDigit}:.]+]|:\\d{1,5}(?=[,/]))*+/)?[^/@=:;&]*"),
        "write a PostgreSQL store as jdbc:postgresql://HOST:PORT/DATABASE?user=NAME&password=SECRET");
    for (String option :
        Splitter.on('&').omitEmptyStrings().split(query < 0 ? "" : url.substring(query + 1))) {
      int equals = option.indexOf('=');
      String value = equals < 0 ? "" : option.substring(equals + 1);
      checkArgument(
          value.matches("([^%]|%\\p{XDigit}{2})*+"), "in a JDBC URL, write a percent sign as %25");
      options.setProperty(
          equals < 0 ? option : option.substring(0, equals), URLDecoder.decode(value, UTF_8));
      checkArgument(
          !value.matches("(?is).*[;?, ]password=.*"), "in a JDBC URL, put & between the options");
    }
  }

  /** A server's or a driver's message, in case it quotes a secret. */
  String withoutSecrets(String message) {
    String safe = message;
    for (String key : options.stringPropertyNames()) {
      if (key.toLowerCase(Locale.ROOT).contains("password")
          && !options.getProperty(key).isEmpty()) {
        safe = safe.replace(options.getProperty(key), "***");
      }
    }
    return safe;
  }
}

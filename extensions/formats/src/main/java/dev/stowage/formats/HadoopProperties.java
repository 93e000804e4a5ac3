package dev.stowage.formats;

import java.io.StringReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Reads Hadoop's XML settings as Hadoop does: the last of a repeated key wins, unless one is final.
 */
final class HadoopProperties {
  record Property(String name, String value, long line) {}

  private static final Set<String> FIELDS = Set.of("name", "value", "final");

  private final Path file;
  private final long linesSkipped;
  private final Map<String, Property> properties = new LinkedHashMap<>();
  private final Set<String> finals = new HashSet<>();

  private HadoopProperties(Path file, long linesSkipped) {
    this.file = file;
    this.linesSkipped = linesSkipped;
  }

  static Map<String, Property> parse(Path file, String text) {
    String xml = text.stripLeading();
    HadoopProperties parser =
        new HadoopProperties(
            file,
            text.substring(0, text.length() - xml.length()).chars().filter(c -> c == '\n').count());
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    try {
      parser.read(factory.createXMLStreamReader(new StringReader(xml)));
    } catch (XMLStreamException e) {
      String cause =
          "this is not valid XML: "
              + String.valueOf(e.getMessage()).replaceFirst("(?s)^.*?Message: ", "");
      throw e.getLocation() == null
          ? new InputException(file, cause)
          : new InputException(file, parser.linesSkipped + e.getLocation().getLineNumber(), cause);
    }
    return parser.properties;
  }

  private void read(XMLStreamReader xml) throws XMLStreamException {
    Map<String, String> fields = new HashMap<>();
    long start = 0;
    boolean first = true;
    while (xml.hasNext()) {
      int event = xml.next();
      long line = linesSkipped + xml.getLocation().getLineNumber();
      if (event == XMLStreamConstants.DTD) {
        throw new InputException(
            file, line, "a DOCTYPE is not allowed, since its entities could read other files");
      } else if (event == XMLStreamConstants.START_ELEMENT) {
        String element = xml.getLocalName();
        if (first && !element.equals("configuration")) {
          throw new InputException(
              file,
              line,
              "expected YARN's capacity-scheduler.xml, which starts with <configuration>, not <"
                  + element
                  + ">");
        }
        first = false;
        if (element.equals("include")) {
          throw new InputException(
              file, line, "other files are not included; copy their properties into this one");
        } else if (element.equals("property")) {
          start = line;
          FIELDS.forEach(
              field ->
                  fields.put(
                      field,
                      Objects.requireNonNullElse(xml.getAttributeValue(null, field), "").strip()));
        } else if (FIELDS.contains(element)) {
          fields.put(element, xml.getElementText().strip());
        }
      } else if (event == XMLStreamConstants.END_ELEMENT && xml.getLocalName().equals("property")) {
        add(fields, start);
      }
    }
  }

  private void add(Map<String, String> fields, long line) {
    String name = fields.getOrDefault("name", "");
    String value = fields.getOrDefault("value", "");
    if (!name.isEmpty() && !value.isEmpty() && !finals.contains(name)) {
      properties.put(name, new Property(name, value, line));
    }
    if ("true".equals(fields.get("final"))) {
      finals.add(name);
    }
  }
}

package dev.stowage.reports.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.html.HtmlEscapers;
import com.google.common.io.Resources;
import dev.stowage.core.Machine;
import dev.stowage.reports.internal.shared.SafeText;
import dev.stowage.reports.internal.shared.Words;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes a report: one file with its scripts and data. The page sets every name as text, so the
 * only things to guard here are the title and the end of the data's own element.
 */
public final class Page {
  private static final String CHARTS =
      "META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  /** What {@code report.js} draws. The first row of a table is its header. */
  public record Content(
      String kind,
      String method,
      List<String> inputs,
      List<List<String>> table,
      List<Section> sections) {}

  /** Charts of one kind, side by side. */
  record Section(String title, String note, List<Chart> charts) {}

  /**
   * @param type {@code lines}, {@code bars}, {@code spans} or {@code heat}
   * @param labels the rows of bars or spans, or the machines of a heat map
   * @param x for lines, what the x axis is: a name, or {@code time} for seconds
   * @param y the same for the values
   */
  record Chart(
      String type, String title, String x, String y, List<String> labels, List<Series> series) {}

  /**
   * @param colour which of the page's colours, or -1 for a dashed line to compare with
   * @param xs for a line; or where spans begin, which end at the ys
   */
  record Series(String name, int colour, List<? extends Number> xs, List<? extends Number> ys) {}

  private Page() {}

  public static void write(Writer out, String answer, Content content) throws IOException {
    String data =
        JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .build()
            .writeValueAsString(content);
    Map<String, String> slots =
        Map.of(
            "answer",
            HtmlEscapers.htmlEscaper().escape(SafeText.forTerminal(answer)),
            "data",
            data.replace("<", "\\u003c"),
            "style",
            read("report.css"),
            "charts", // Through the class loader, as it is in another jar.
            Resources.toString(
                requireNonNull(Page.class.getClassLoader().getResource(CHARTS), CHARTS),
                StandardCharsets.UTF_8),
            "script",
            read("report.js"));
    out.write(
        SLOT.matcher(read("report.html"))
            .replaceAll(
                slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1))))));
  }

  /** A heat map of the machines that have a resource, from an amount of it for each. */
  static Chart heat(
      String title,
      String unit,
      int colour,
      List<Machine> machines,
      String resource,
      ToDoubleFunction<Machine> amountOf) {
    List<Machine> shown =
        machines.stream().filter(machine -> machine.capacity().get(resource) > 0).toList();
    List<BigDecimal> percents =
        shown.stream()
            .map(
                machine ->
                    Words.rounded(
                        100 * amountOf.applyAsDouble(machine) / machine.capacity().get(resource),
                        0))
            .toList();
    return new Chart(
        "heat",
        title,
        "",
        unit,
        shown.stream().map(Machine::id).toList(),
        List.of(new Series("", colour, List.of(), percents)));
  }

  private static String read(String name) throws IOException {
    return Resources.toString(
        requireNonNull(Page.class.getResource(name), name), StandardCharsets.UTF_8);
  }
}

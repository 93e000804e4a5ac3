package dev.stowage.kubernetes;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** One profile of a KubeSchedulerConfiguration, as settings of the {@code kubernetes} policy. */
record SchedulerProfile(String name, Map<String, String> settings, List<Caveat> caveats) {
  static final String KIND = "KubeSchedulerConfiguration";
  static final String DEFAULT = "default-scheduler";
  static final SchedulerProfile NONE = new SchedulerProfile(DEFAULT, Map.of(), List.of());

  private static final List<String> SCORES =
      List.of(
          "NodeResourcesFit",
          "NodeResourcesBalancedAllocation",
          "TaintToleration",
          "NodeAffinity",
          "PodTopologySpread",
          "InterPodAffinity",
          "ImageLocality");

  /** The arguments that are modelled, or have no bearing on a pod's place. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "\\w+\\.(kind|apiVersion)=.*|DefaultPreemption\\..*|DynamicResources\\..*|VolumeBinding\\.bindTimeoutSeconds=.*"
              + "|NodeResourcesFit\\.scoringStrategy=.*|InterPodAffinity\\.hardPodAffinityWeight=1|.*=(false|null|\\[]|\\{})"
              + "|PodTopologySpread\\.defaultingType=\"System\"");

  /** The default scheduler's profile, or else the first. */
  static SchedulerProfile of(JsonNode configuration) {
    JsonNode profile =
        configuration
            .path("profiles")
            .valueStream()
            .filter(each -> nameOf(each).equals(DEFAULT))
            .findFirst()
            .orElse(configuration.path("profiles").path(0));
    Map<String, String> settings = new TreeMap<>();
    Set<String> unmodelled = new TreeSet<>();
    readPlugins(profile.path("plugins"), settings, unmodelled);
    for (JsonNode plugin : profile.path("pluginConfig")) {
      String name = plugin.path("name").asString("");
      plugin
          .path("args")
          .forEachEntry(
              (key, value) -> {
                if (!HARMLESS.matcher(name + "." + key + "=" + value).matches()
                    && !isCpuAndMemory(key, value)) {
                  unmodelled.add(name + "'s " + key);
                }
              });
      if (name.equals("NodeResourcesFit")) {
        readStrategy(plugin.path("args").path("scoringStrategy"), settings);
      }
    }
    if (!configuration.path("extenders").isEmpty()) {
      unmodelled.add("extenders");
    }
    return new SchedulerProfile(
        nameOf(profile),
        settings,
        unmodelled.stream()
            .map(
                what ->
                    new Caveat(
                        "scheduler-config",
                        "in the scheduler's configuration, " + what + " is not modelled"))
            .toList());
  }

  private static String nameOf(JsonNode profile) {
    return profile.path("schedulerName").asString(DEFAULT);
  }

  private static boolean isCpuAndMemory(String key, JsonNode resources) {
    return key.equals("resources")
        && resources.findValuesAsString("name").stream()
            .sorted()
            .toList()
            .equals(List.of("cpu", "memory"));
  }

  /** A plug-in that is enabled with no weight gets 1, whatever it had. */
  private static void readPlugins(
      JsonNode plugins, Map<String, String> settings, Set<String> unmodelled) {
    Map<String, String> weights = new TreeMap<>();
    for (String point : List.of("multiPoint", "preFilter", "filter", "score")) {
      boolean scores = point.matches("multiPoint|score");
      for (String name : plugins.path(point).path("disabled").findValuesAsString("name")) {
        SCORES.stream()
            .filter(each -> scores && (name.equals("*") || name.equals(each)))
            .forEach(each -> weights.put(each, "0"));
        if (!point.equals("score")
            && !name.matches("ImageLocality|NodeResourcesBalancedAllocation|DefaultPreemption")) {
          unmodelled.add("disabling " + name + " as a filter");
        }
      }
      for (JsonNode enabled : plugins.path(point).path("enabled")) {
        String name = enabled.path("name").asString("");
        if (!SCORES.contains(name)) {
          if (!name.matches(
              "Node(Name|Ports|Unschedulable|VolumeLimits)|Volume(Binding|Restrictions|Zone)|Default\\w+|PrioritySort|SchedulingGates|DynamicResources")) {
            unmodelled.add("the plug-in " + name);
          }
        } else if (scores) {
          weights.put(name, enabled.path("weight").asString("1").replaceFirst("^0$", "1"));
        }
      }
    }
    if (!weights.isEmpty()) {
      settings.put("scoreWeights", Joiner.on('|').withKeyValueSeparator(':').join(weights));
    }
  }

  private static void readStrategy(JsonNode strategy, Map<String, String> settings) {
    settings.put("scoringStrategy", strategy.path("type").asString(""));
    settings.put("scoringResources", pairs(strategy.path("resources"), "name", "weight"));
    settings.put(
        "scoringShape",
        pairs(strategy.path("requestedToCapacityRatio").path("shape"), "utilization", "score"));
    settings.values().removeIf(String::isEmpty);
  }

  private static String pairs(JsonNode list, String key, String value) {
    return list.valueStream()
        .map(each -> each.path(key).asString("0") + ":" + each.path(value).asString("0"))
        .collect(joining("|"));
  }
}

package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class PlanningCommandsTest {
  private static final String MACHINES =
      "id,cpu,memory_mb,price_per_hour\na,8,64,1\nb,8,64,2\nc,8,64,4\n";

  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private Run run(String command, String machines, String containers, Object... more)
      throws IOException {
    return Run.of(
        Stream.concat(
                Stream.of(
                    command,
                    "--machines",
                    file("m.csv", machines),
                    "--containers",
                    file("c.csv", containers)),
                Stream.of(more))
            .toArray());
  }

  private Run rebalance(String rows, Object... more) throws IOException {
    return run("rebalance", MACHINES, "name,cpu,memory_mb,machine,movable\n" + rows, more);
  }

  @Test
  void togetherFindsWhatOneByOneMissesAndKeepsTheRowsInOrder() throws IOException {
    String containers =
        "name,cpu,memory_mb,machine\nu,2,1,\nv,3,1,\nw,3,1,\nx,2,1,\ny,2,1,\nz,4,1,\nold,8,1,c\n";
    assertThat(
            run("place", MACHINES, containers, "-o", "json").json().at("/summary/refused").asInt())
        .isEqualTo(1);
    JsonNode result = run("place", MACHINES, containers, "--together", "-o", "json").json();
    assertThat(result.get("containers").findValuesAsString("container"))
        .containsExactly("u", "v", "w", "x", "y", "z", "old");
    assertThat(result.at("/containers/6/machine").asString()).isEqualTo("c");
    assertThat(result.get("together").toString())
        .isEqualTo(
            "{\"status\":\"complete\",\"mostPlaceable\":6,\"optimal\":true,\"goal\":\"machines\",\"value\":3,\"lowerBound\":3}");
    run("place", MACHINES, containers, "--effort", "2").assertBadInput("--together");
  }

  @Test
  void eachGoalMovesWhatMayMove() throws IOException {
    assertThat(
            rebalance("x,2,1,a,\ny,2,1,c,false\n", "--goal", "consolidate", "-o", "csv")
                .out()
                .lines())
        .containsExactly("step,container,from,to", "1,x,a,c");
    assertThat(rebalance("x,2,1,b,\ny,2,1,c,\n", "--goal", "cheapest").out())
        .contains("from 6 to 1, in 2 moves", "Left empty: b, c.");
    assertThat(rebalance("x,2,1,b,\ny,2,1,c,\n", "--goal", "cheapest", "--max-moves", 1).out())
        .contains("from 6 to 2, in 1 move.");
    assertThat(
            rebalance("x,2,1,a,\ny,2,1,a,\nz,2,1,a,\n", "--goal", "even", "-o", "json")
                .json()
                .get("after")
                .asDouble())
        .isZero();
  }

  @Test
  void aCheaperTypeTakesThePlaceOfPresentMachines() throws IOException {
    JsonNode plan =
        rebalance(
                "x,6,1,a,\ny,6,1,b,\n",
                "--goal",
                "cheapest",
                "-o",
                "json",
                "--machine-types",
                file("t.csv", "type,cpu,memory_mb,price_per_hour\nbig,16,64,1.5\n"))
            .json();
    assertThat(plan.get("buy").toString()).isEqualTo("{\"new-big-1\":\"big\"}");
    assertThat(plan.get("after").asDouble()).isEqualTo(1.5);
  }

  @Test
  void badInputNamesItsCause() throws IOException {
    rebalance("x,2,1,nowhere,\n", "--goal", "even").assertBadInput("no machine nowhere");
    rebalance("x,2,1,,\n", "--goal", "even").assertBadInput("machine column");
    rebalance("x,2,1,a,perhaps\n", "--goal", "even").assertBadInput("true or false");
    run(
            "rebalance",
            "id,cpu,memory_mb\na,8,64\n",
            "name,cpu,memory_mb,machine\nx,1,1,a\n",
            "--goal",
            "cheapest")
        .assertBadInput("a has none");
  }

  @Test
  void aStoreIsPlacedIntoTogetherAndOnlyReadByRebalance() throws IOException {
    Path store = folder.resolve("cluster.db");
    String machines = "id,cpu,memory_mb,gpu,gpu_groups\na,8,64,4,0 2|1 3\nb,8,64,,\n";
    assertThat(
            run("place", machines, "name,cpu,memory_mb,machine\nx,1,1,b\n", "--state", store)
                .status())
        .isZero();
    assertThat(
            run(
                "place",
                machines,
                "name,cpu,memory_mb,gpu\ny,1,1,2\n",
                "--state",
                store,
                "--together",
                "-o",
                "csv"))
        .returns("", Run::err)
        .extracting(Run::out)
        .asString()
        .contains("y,a,0|2");
    String before = Run.of("status", "--state", store).out();
    assertThat(Run.of("rebalance", "--state", store, "--goal", "consolidate", "-o", "csv").out())
        .contains("1,x,b,a");
    assertThat(Run.of("status", "--state", store).out()).isEqualTo(before);
  }

  @Test
  void aBoundPodKeepsItsSelectorAndDaemonsStay() {
    String node =
        "---\nkind: Node\nmetadata: {name: %s, labels: {disk: %s}}\nstatus: {allocatable: {cpu: 8, memory: 1Gi, pods: 9}}\n";
    String pod =
        "---\nkind: Pod\nmetadata: {name: %s, ownerReferences: [{kind: %s, name: o, controller: true}]}\nspec: {nodeName: %s, nodeSelector: {%s}, containers: [{name: c, resources: {requests: {cpu: %d}}}]}\n";
    String dump =
        node.formatted("a", "ssd")
            + node.formatted("b", "hdd")
            + pod.formatted("agent-a", "DaemonSet", "a", "", 1)
            + pod.formatted("agent-b", "DaemonSet", "b", "", 1)
            + pod.formatted("db", "StatefulSet", "a", "disk: ssd", 1)
            + pod.formatted("web-1", "ReplicaSet", "b", "", 2)
            + pod.formatted("web-2", "ReplicaSet", "b", "", 2);
    assertThat(Run.withInput(dump, false, "rebalance", "-f", "-", "--goal", "consolidate").out())
        .contains("from 2 to 1, in 2 moves", "Left empty: b.");
  }

  @Test
  void aSimulationReadsGangDomainsSpotTypesAndPrices() throws IOException {
    Path types =
        file(
            "t.csv",
            "type,cpu,memory_mb,price_per_hour,spot,labels\nsteady,4,64,2,,zone=a\nspot,4,64,1,true,zone=b\n");
    Path work =
        file(
            "w.csv",
            "name,cpu,memory_mb,submit_s,duration_s,preemptible,gang,gang_within\nx,4,1,0,7200,false,g,zone\ny,4,1,0,7200,false,g,\nz,4,1,0,7200,,,\n");
    String header = "time_s,type,price_per_hour\n";
    Function<Path, Run> simulate =
        prices ->
            Run.of(
                "simulate",
                "--machine-types",
                types,
                "--workload",
                work,
                "--prices",
                prices,
                "--cool-down",
                0.001,
                "--scale-down-below",
                0);
    assertThat(
            simulate
                .apply(file("p.csv", header + "3600,spot,3\n0,steady,2\n900000,spot,9\n"))
                .out())
        .contains("Ordered: 1 spot, 2 steady.")
        .containsPattern("cost 12(\\.0\\d*)? in all");
    simulate.apply(file("p.csv", header + "0,other,1\n")).assertBadInput("other", "not among");
    simulate
        .apply(file("p.csv", header + "60,spot,1\n60.0,spot,2\n"))
        .assertBadInput("same time on line 2");
  }

  @Test
  void togetherLeavesOutTheContainerWhosePortsKeepOutTwoOthers() throws IOException {
    String machines = "id,cpu,memory_mb\na,8,64\nb,8,64\n";
    String containers =
        "name,cpu,memory_mb,ports\nboth,1,1,80|443\nu,1,1,80\nv,1,1,80\nw,1,1,443\nx,1,1,443\n";
    assertThat(
            run("place", machines, containers, "-o", "json").json().at("/summary/refused").asInt())
        .isEqualTo(2);
    JsonNode result = run("place", machines, containers, "--together", "-o", "json").json();
    List<String> where =
        result
            .get("containers")
            .valueStream()
            .map(row -> row.path("machine").asString(""))
            .toList();
    assertThat(where.get(0)).isEmpty();
    assertThat(where.subList(1, 3)).containsExactlyInAnyOrder("a", "b");
    assertThat(where.subList(3, 5)).containsExactlyInAnyOrder("a", "b");
    assertThat(result.at("/together/status").asString()).isEqualTo("impossible");
  }

  @Test
  void typesOrPricesWithOnlyAHeaderGetOneWarning() throws IOException {
    String header = "type,cpu,memory_mb,price_per_hour\n";
    Path none = file("none.csv", header);
    Path work = file("w.csv", "name,cpu,memory_mb,submit_s,duration_s\nx,1,1,0,1\n");
    assertThat(
            List.of(
                run("place", MACHINES, "name,cpu,memory_mb\nx,1,1\n", "--machine-types", none),
                rebalance("x,2,1,a,\n", "--goal", "cheapest", "--machine-types", none),
                Run.of("simulate", "--workload", work, "--machine-types", none),
                Run.of(
                    "simulate",
                    "--workload",
                    work,
                    "--machine-types",
                    none,
                    "--machines",
                    file("m.csv", MACHINES))))
        .allSatisfy(
            run ->
                assertThat(run.err())
                    .hasLineCount(1)
                    .contains("none.csv: there are no machine types under the header"));
    assertThat(
            Run.of(
                    "simulate",
                    "--workload",
                    work,
                    "--machine-types",
                    file("t.csv", header + "std,1,1,1\n"),
                    "--prices",
                    file("p.csv", "time_s,type,price_per_hour\n"))
                .err())
        .hasLineCount(1)
        .contains("p.csv: there are no prices under the header");
  }

  @Test
  void aNumberedMachineIsFoundAsADataFrameWritesIt() throws IOException {
    Run run =
        run(
            "rebalance",
            "id,cpu,memory_mb\n1,8,64\n2,8,64\n2.0,8,64\n",
            "name,cpu,memory_mb,machine,movable\nx,1,1,1.0,True\ny,1,1,2.0,False\n",
            "--goal",
            "consolidate",
            "-o",
            "csv");
    assertThat(run.out().lines()).containsExactly("step,container,from,to", "1,x,1,2.0");
  }
}

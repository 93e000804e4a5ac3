package dev.stowage.benchmarks.planning;

import static com.google.common.base.Preconditions.checkState;

import com.google.ortools.Loader;
import com.google.ortools.sat.BoolVar;
import com.google.ortools.sat.CpModel;
import com.google.ortools.sat.CpSolver;
import com.google.ortools.sat.CpSolverStatus;
import com.google.ortools.sat.LinearExpr;
import com.google.ortools.sat.LinearExprBuilder;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Solves small seeded cases with CP-SAT too, and fails if the planner does worse or claims what is
 * not so: {@code [CASES]}.
 */
public final class CpSatOracle {
  private enum Job {
    PLACE,
    BUY,
    REARRANGE
  }

  private enum Rule {
    NONE,
    IN_ZONE,
    PORT,
    APART,
    SPREAD,
    WITH_FIRST
  }

  /** One more container placed outweighs any price. */
  private static final long PER_CONTAINER = 1000;

  private static final int CONTAINERS = 10;
  private static final int OF_EACH_TYPE = 3;
  private static final int MOST_MOVES = 4;

  private final Job job;
  private final List<Machine> machines = new ArrayList<>();
  private final List<Request> requests = new ArrayList<>();
  private final List<Rule> rules = new ArrayList<>();
  private final Cluster cluster = Cluster.builder().build();
  private final Planner planner = Planner.on(cluster).goals(Goal.lowestPrice());

  private CpSatOracle(Job job, SplittableRandom random) {
    this.job = job;
    for (int m = 0; m < (job == Job.BUY ? 2 : 5); m++) {
      Machine machine =
          Machine.builder("m" + m, Resources.of(random.nextInt(6, 13), random.nextInt(6, 13)))
              .label("zone", "z" + m % 2)
              .pricePerHour(random.nextInt(3, 10))
              .build();
      if (job == Job.BUY) {
        planner.mayBuy(Buyable.of(machine).withMax(OF_EACH_TYPE));
        machines.addAll(Collections.nCopies(OF_EACH_TYPE, machine));
      } else {
        cluster.addMachine(machine).orThrow();
        machines.add(machine);
      }
    }
    for (int c = 0; c < CONTAINERS; c++) {
      Rule rule = c == 0 ? Rule.NONE : Rule.values()[random.nextInt(job == Job.REARRANGE ? 4 : 6)];
      Request request = request(c, rule, Resources.of(random.nextInt(1, 6), random.nextInt(1, 6)));
      if (job != Job.REARRANGE
          || cluster.placeOn(request, "m" + random.nextInt(machines.size())).isAccepted()) {
        requests.add(request);
        rules.add(rule);
      }
    }
  }

  private static Request request(int number, Rule rule, Resources size) {
    Request.Builder request =
        Request.builder("c" + number, size).label("rule", number == 0 ? "first" : rule.name());
    Selector like = Selector.is("rule", rule.name());
    return (switch (rule) {
          case NONE -> request;
          case IN_ZONE -> request.require(Selector.is("zone", "z0"));
          case PORT -> request.port(HostPort.tcp(80));
          case APART -> request.affinity(Affinity.apartFrom(like, MachineView.ID_KEY));
          case SPREAD -> request.spread(Spread.over("zone", like, 1));
          case WITH_FIRST -> request.affinity(Affinity.with(Selector.is("rule", "first"), "zone"));
        })
        .build();
  }

  public static void main(String[] args) {
    Loader.loadNativeLibraries();
    int cases = args.length > 0 ? Integer.parseInt(args[0]) : 100;
    for (Job job : Job.values()) {
      int proven = 0;
      for (int seed = 0; seed < cases; seed++) {
        CpSatOracle one = new CpSatOracle(job, new SplittableRandom(seed));
        long best = one.optimum();
        Solution solution =
            (job == Job.REARRANGE
                    ? one.planner.move(each -> true).maxMoves(MOST_MOVES)
                    : one.planner.place(one.requests))
                .solve();
        one.cluster.commit(solution.plan()).orThrow();
        long found =
            Math.round(solution.figure(Goal.lowestPrice()).after())
                + PER_CONTAINER * solution.unplaced().size();
        // CP-SAT judges only where containers end, and some ends cannot be reached in so few moves.
        checkState(
            found == best || (job == Job.REARRANGE && found > best && !solution.isOptimal()),
            "%s, seed %s: the planner has %s, and CP-SAT %s",
            job,
            seed,
            found,
            best);
        proven += found == best ? 1 : 0;
      }
      System.out.printf("%s: as good as CP-SAT's optimum in %d of %d cases%n", job, proven, cases);
    }
  }

  private long optimum() {
    CpModel model = new CpModel();
    BoolVar[][] on = new BoolVar[requests.size()][machines.size()];
    LinearExprBuilder cost = LinearExpr.newBuilder().add(PER_CONTAINER * requests.size());
    LinearExprBuilder staying = LinearExpr.newBuilder();
    for (int c = 0; c < on.length; c++) {
      Arrays.setAll(on[c], m -> model.newBoolVar(""));
      model.addLinearConstraint(LinearExpr.sum(on[c]), job == Job.REARRANGE ? 1 : 0, 1);
      cost.addTerm(LinearExpr.sum(on[c]), -PER_CONTAINER);
      BoolVar[] own = on[c];
      cluster
          .container(requests.get(c).name())
          .ifPresent(
              running -> staying.add(own[Integer.parseInt(running.machineId().substring(1))]));
    }
    if (job == Job.REARRANGE) {
      model.addGreaterOrEqual(staying, on.length - MOST_MOVES);
    }
    for (int m = 0; m < machines.size(); m++) {
      int machine = m;
      BoolVar used = model.newBoolVar("");
      cost.addTerm(used, Math.round(machines.get(m).pricePerHour().orElseThrow()));
      for (String resource : List.of(Resources.CPU, Resources.MEMORY)) {
        LinearExprBuilder load = LinearExpr.newBuilder();
        IntStream.range(0, on.length)
            .forEach(c -> load.addTerm(on[c][machine], requests.get(c).resources().get(resource)));
        model.addLessOrEqual(load, LinearExpr.term(used, machines.get(m).capacity().get(resource)));
      }
      for (Rule rule : List.of(Rule.PORT, Rule.APART)) {
        model.addLessOrEqual(count(on, having(rule), each -> each == machine), 1);
      }
    }
    model.addEquality(count(on, having(Rule.IN_ZONE), inZone("z1")), 0);
    model.addLinearConstraint(
        count(on, having(Rule.SPREAD), inZone("z0"))
            .addTerm(count(on, having(Rule.SPREAD), inZone("z1")), -1),
        -1,
        1);
    for (String zone : List.of("z0", "z1")) {
      model.addLessOrEqual(
          count(on, having(Rule.WITH_FIRST), inZone(zone)),
          LinearExpr.term(count(on, c -> c == 0, inZone(zone)), CONTAINERS));
    }
    model.minimize(cost);
    CpSolver solver = new CpSolver();
    checkState(solver.solve(model) == CpSolverStatus.OPTIMAL, "CP-SAT found no optimum");
    return Math.round(solver.objectiveValue());
  }

  private IntPredicate having(Rule rule) {
    return c -> rules.get(c) == rule;
  }

  private IntPredicate inZone(String zone) {
    return m -> zone.equals(machines.get(m).labels().get("zone"));
  }

  private LinearExprBuilder count(BoolVar[][] on, IntPredicate containers, IntPredicate where) {
    LinearExprBuilder sum = LinearExpr.newBuilder();
    IntStream.range(0, on.length)
        .filter(containers)
        .forEach(
            c -> IntStream.range(0, machines.size()).filter(where).forEach(m -> sum.add(on[c][m])));
    return sum;
  }
}

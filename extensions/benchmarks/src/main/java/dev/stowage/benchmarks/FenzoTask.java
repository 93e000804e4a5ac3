package dev.stowage.benchmarks;

import com.netflix.fenzo.ConstraintEvaluator;
import com.netflix.fenzo.TaskRequest;
import com.netflix.fenzo.VMTaskFitnessCalculator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A container, as Fenzo wants it. */
record FenzoTask(String name, int criteria, int cpu, int memoryMb) implements TaskRequest {
  @Override
  public String getId() {
    return name;
  }

  @Override
  public String taskGroupName() {
    return "all";
  }

  @Override
  public double getCPUs() {
    return cpu;
  }

  @Override
  public double getMemory() {
    return memoryMb;
  }

  @Override
  public double getNetworkMbps() {
    return 0;
  }

  @Override
  public double getDisk() {
    return 0;
  }

  @Override
  public int getPorts() {
    return 0;
  }

  @Override
  public Map<String, Double> getScalarRequests() {
    return Map.of();
  }

  @Override
  public Map<String, NamedResourceSetRequest> getCustomNamedResources() {
    return Map.of();
  }

  @Override
  public List<ConstraintEvaluator> getHardConstraints() {
    return List.of();
  }

  @Override
  public List<VMTaskFitnessCalculator> getSoftConstraints() {
    return List.of();
  }

  @Override
  public void setAssignedResources(AssignedResources resources) {}

  @Override
  public @Nullable AssignedResources getAssignedResources() {
    return null;
  }
}

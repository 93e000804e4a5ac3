package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobSpec;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A controller's wish for pods.
 *
 * @param wanted how many pods should exist; a DaemonSet's depends on the nodes
 * @param templatePath where the template is in the object, for messages
 * @param notes what it has, beyond its template, that is not modelled
 */
record Workload(
    Identity id, int wanted, PodTemplateSpec template, String templatePath, List<String> notes) {
  static final Map<String, Class<? extends HasMetadata>> KINDS =
      Map.of(
          "Deployment", Deployment.class,
          "ReplicaSet", ReplicaSet.class,
          "StatefulSet", StatefulSet.class,
          "DaemonSet", DaemonSet.class,
          "Job", Job.class,
          "CronJob", CronJob.class);

  private static final String TEMPLATE = "spec.template";

  /** Empty for one whose pods are another's business, or that is being deleted. */
  static Optional<Workload> of(Identity id, HasMetadata object) {
    Identity controller = id.controller(object.getMetadata());
    if (object.getMetadata().getDeletionTimestamp() != null
        || (controller != null && controller.kind().equals("Deployment"))) {
      return Optional.empty();
    }
    if (object instanceof Deployment deployment) {
      var spec = BadField.required("spec", deployment.getSpec());
      return Optional.of(replicated(id, spec.getReplicas(), spec.getTemplate(), List.of()));
    }
    if (object instanceof ReplicaSet replicaSet) {
      var spec = BadField.required("spec", replicaSet.getSpec());
      return Optional.of(replicated(id, spec.getReplicas(), spec.getTemplate(), List.of()));
    }
    if (object instanceof StatefulSet statefulSet) {
      var spec = BadField.required("spec", statefulSet.getSpec());
      List<String> claims =
          Absent.orEmpty(spec.getVolumeClaimTemplates()).stream()
              .map(
                  claim ->
                      "volume claim "
                          + (claim.getMetadata() == null
                              ? "template"
                              : claim.getMetadata().getName()))
              .toList();
      return Optional.of(replicated(id, spec.getReplicas(), spec.getTemplate(), claims));
    }
    if (object instanceof DaemonSet daemonSet) {
      return Optional.of(
          replicated(
              id, 0, BadField.required("spec", daemonSet.getSpec()).getTemplate(), List.of()));
    }
    if (object instanceof Job job) {
      return Optional.of(
          job(
              id,
              "spec",
              job.getSpec(),
              requireNonNullElse(job.getStatus(), new JobStatus()),
              false));
    }
    CronJob cron = (CronJob) object;
    var spec = BadField.required("spec", cron.getSpec());
    if (cron.getStatus() != null && !Absent.orEmpty(cron.getStatus().getActive()).isEmpty()) {
      return Optional.empty();
    }
    JobSpec run = BadField.required("spec.jobTemplate", spec.getJobTemplate()).getSpec();
    return Optional.of(
        job(id, "spec.jobTemplate.spec", run, new JobStatus(), Absent.isTrue(spec.getSuspend())));
  }

  private static Workload replicated(
      Identity id,
      @Nullable Integer replicas,
      @Nullable PodTemplateSpec template,
      List<String> notes) {
    return new Workload(
        id,
        count("spec.replicas", replicas),
        BadField.required(TEMPLATE, template),
        TEMPLATE,
        notes);
  }

  private static Workload job(
      Identity id, String path, @Nullable JobSpec given, JobStatus status, boolean suspended) {
    JobSpec spec = BadField.required(path, given);
    int succeeded = requireNonNullElse(status.getSucceeded(), 0);
    boolean over =
        (spec.getCompletions() == null && succeeded > 0)
            || Absent.orEmpty(status.getConditions()).stream()
                .anyMatch(
                    condition ->
                        "True".equals(condition.getStatus())
                            && Absent.orEmpty(condition.getType())
                                .matches("Complete|Failed|FailureTarget|SuccessCriteriaMet"));
    int left =
        spec.getCompletions() == null
            ? Integer.MAX_VALUE
            : count(path + ".completions", spec.getCompletions()) - succeeded;
    return new Workload(
        id,
        over ? 0 : Math.min(count(path + ".parallelism", spec.getParallelism()), left),
        BadField.required(path + ".template", spec.getTemplate()),
        path + ".template",
        suspended || Absent.isTrue(spec.getSuspend()) ? List.of("being suspended") : List.of());
  }

  private static int count(String field, @Nullable Integer given) {
    int count = requireNonNullElse(given, 1);
    if (count < 0) {
      throw new BadField(field, "is negative");
    }
    return count;
  }
}

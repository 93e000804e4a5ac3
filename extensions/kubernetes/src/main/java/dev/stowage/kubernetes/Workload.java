package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNullElse;

import com.google.common.math.IntMath;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.UnknownFields;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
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
 * @param extras what it has beside its template
 */
record Workload(
    Identity id,
    int wanted,
    int firstIndex,
    PodTemplateSpec template,
    String templatePath,
    Extras extras) {
  /**
   * @param claims a StatefulSet's claim templates
   */
  record Extras(List<Caveat> caveats, List<PersistentVolumeClaim> claims, boolean suspended) {
    static final Extras NONE = new Extras(List.of(), List.of(), false);
  }

  static final Map<String, Class<? extends HasMetadata>> KINDS =
      Map.of(
          "Deployment", Deployment.class,
          "ReplicaSet", ReplicaSet.class,
          "StatefulSet", StatefulSet.class,
          "DaemonSet", DaemonSet.class,
          "Job", Job.class,
          "CronJob", CronJob.class);

  private static final String TEMPLATE = "spec.template";

  /** Empty for one that is being deleted, and for a CronJob whose run is under way. */
  static Optional<Workload> of(Identity id, HasMetadata object) {
    if (object.getMetadata().getDeletionTimestamp() != null) {
      return Optional.empty();
    }
    if (object instanceof Deployment deployment) {
      var spec = BadField.required("spec", deployment.getSpec());
      return Optional.of(
          replicated(id, spec.getReplicas(), 0, spec.getTemplate())
              .noting(UnknownFields.in(spec, KnownPod.isStored(object))));
    }
    if (object instanceof ReplicaSet replicaSet) {
      var spec = BadField.required("spec", replicaSet.getSpec());
      // Its pods are known as its Deployment's, so it stands in for that.
      Identity controller = id.controller(object.getMetadata());
      Identity owner =
          controller != null && controller.kind().equals("Deployment") ? controller : id;
      return Optional.of(
          replicated(owner, spec.getReplicas(), 0, spec.getTemplate())
              .noting(UnknownFields.in(spec, KnownPod.isStored(object))));
    }
    if (object instanceof StatefulSet statefulSet) {
      var spec = BadField.required("spec", statefulSet.getSpec());
      int first =
          spec.getOrdinals() == null ? 0 : requireNonNullElse(spec.getOrdinals().getStart(), 0);
      return Optional.of(
          replicated(id, spec.getReplicas(), first, spec.getTemplate())
              .with(new Extras(List.of(), Absent.orEmpty(spec.getVolumeClaimTemplates()), false))
              .noting(UnknownFields.in(spec, KnownPod.isStored(object))));
    }
    if (object instanceof DaemonSet daemonSet) {
      var spec = BadField.required("spec", daemonSet.getSpec());
      return Optional.of(
          replicated(id, 0, 0, spec.getTemplate())
              .noting(UnknownFields.in(spec, KnownPod.isStored(object))));
    }
    if (object instanceof Job job) {
      return Optional.of(
          job(
                  id,
                  "spec",
                  job.getSpec(),
                  requireNonNullElse(job.getStatus(), new JobStatus()),
                  false)
              .noting(UnknownFields.in(job.getSpec(), KnownPod.isStored(object))));
    }
    CronJob cron = (CronJob) object;
    var spec = BadField.required("spec", cron.getSpec());
    if (cron.getStatus() != null && !Absent.orEmpty(cron.getStatus().getActive()).isEmpty()) {
      return Optional.empty();
    }
    JobSpec run = BadField.required("spec.jobTemplate", spec.getJobTemplate()).getSpec();
    return Optional.of(
        job(id, "spec.jobTemplate.spec", run, new JobStatus(), Absent.isTrue(spec.getSuspend()))
            .noting(UnknownFields.in(spec, KnownPod.isStored(object))));
  }

  /** Two ReplicaSets of one Deployment together, with the template of the larger. */
  Workload plus(Workload that) {
    Workload larger = wanted >= that.wanted ? this : that;
    return new Workload(
        id,
        IntMath.saturatedAdd(wanted, that.wanted),
        0,
        larger.template,
        templatePath,
        larger.extras);
  }

  private Workload noting(List<Caveat> caveats) {
    return with(new Extras(caveats, extras.claims, extras.suspended));
  }

  private Workload with(Extras others) {
    return new Workload(id, wanted, firstIndex, template, templatePath, others);
  }

  private static Workload replicated(
      Identity id, @Nullable Integer replicas, int firstIndex, @Nullable PodTemplateSpec template) {
    return new Workload(
        id,
        count("spec.replicas", replicas),
        firstIndex,
        BadField.required(TEMPLATE, template),
        TEMPLATE,
        Extras.NONE);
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
        0,
        BadField.required(path + ".template", spec.getTemplate()),
        path + ".template",
        new Extras(List.of(), List.of(), suspended || Absent.isTrue(spec.getSuspend())));
  }

  private static int count(String field, @Nullable Integer given) {
    int count = requireNonNullElse(given, 1);
    if (count < 0) {
      throw new BadField(field, "is negative");
    }
    return count;
  }
}

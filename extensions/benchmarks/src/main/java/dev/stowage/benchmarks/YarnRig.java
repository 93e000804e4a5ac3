package dev.stowage.benchmarks;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.metrics.NoOpSystemMetricPublisher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.placement.PlacementManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.ContainerAllocationExpirer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.apache.log4j.Logger;

/** YARN's CapacityScheduler in process: no RPC, no logging and no listeners. */
final class YarnRig {
  final CapacityScheduler scheduler = new CapacityScheduler();
  private final RMContextImpl context;

  YarnRig(YarnConfiguration conf) throws IOException {
    Logger.getRootLogger().setLevel(org.apache.log4j.Level.OFF);
    conf.setBoolean("yarn.scheduler.capacity.schedule-asynchronously.enable", false);
    conf.set("net.topology.node.switch.mapping.impl", "org.apache.hadoop.net.TableMapping");
    EventHandler<?> deaf = event -> {};
    Dispatcher dispatcher = stub(Dispatcher.class, Map.of("getEventHandler", deaf));
    context =
        new RMContextImpl(
            dispatcher,
            new ContainerAllocationExpirer(dispatcher),
            null,
            null,
            null,
            null,
            new RMContainerTokenSecretManager(conf),
            new NMTokenSecretManagerInRM(conf),
            null,
            scheduler);
    RMNodeLabelsManager labels = new RMNodeLabelsManager();
    labels.init(conf);
    context.setNodeLabelManager(labels);
    context.setYarnConfiguration(conf);
    context.setConfigurationProvider(new LocalConfigurationProvider());
    context.setAllocationTagsManager(new AllocationTagsManager(context));
    context.setQueuePlacementManager(new PlacementManager());
    context.setRMApplicationHistoryWriter(new RMApplicationHistoryWriter());
    context.setSystemMetricsPublisher(new NoOpSystemMetricPublisher());
    scheduler.setConf(conf);
    scheduler.setRMContext(context);
    scheduler.init(conf);
  }

  ApplicationAttemptId addApplication(int number, String queue) {
    ApplicationId id = ApplicationId.newInstance(0, number);
    ApplicationAttemptId attemptId = ApplicationAttemptId.newInstance(id, 1);
    ApplicationSubmissionContext submission =
        ApplicationSubmissionContext.newInstance(
            id,
            "app",
            queue,
            Priority.newInstance(0),
            null,
            true,
            false,
            1,
            Resource.newInstance(0, 0));
    RMAppAttempt attempt =
        stub(
            RMAppAttempt.class,
            Map.of(
                "getAppAttemptId",
                attemptId,
                "getSubmissionContext",
                submission,
                "getRMAppAttemptMetrics",
                new RMAppAttemptMetrics(attemptId, context)));
    context
        .getRMApps()
        .put(
            id,
            stub(
                RMApp.class,
                Map.of(
                    "getApplicationId",
                    id,
                    "getCurrentAppAttempt",
                    attempt,
                    "getRMAppAttempt",
                    attempt,
                    "getApplicationSubmissionContext",
                    submission,
                    "getAMResourceRequests",
                    List.of(),
                    "getApplicationSchedulingEnvs",
                    Map.of())));
    scheduler.handle(new AppAddedSchedulerEvent(id, queue, "user" + number));
    scheduler.handle(new AppAttemptAddedSchedulerEvent(attemptId, false));
    return attemptId;
  }

  /** Answers the named methods, and the rest with null. */
  private static <T> T stub(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  /** Ends its timers, which would keep it on the heap. */
  void close() {
    scheduler.stop();
    context.getContainerTokenSecretManager().stop();
    context.getNMTokenSecretManager().stop();
  }
}

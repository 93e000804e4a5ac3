package dev.stowage.kubernetes.internal.live;

import dev.stowage.core.Cluster;
import dev.stowage.kubernetes.internal.control.Rules;
import dev.stowage.scheduler.QueueSpec;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a live scheduler was built with.
 *
 * @param queues gives the latest, in place of those of the rules
 * @param kubeconfig null for the service account of the pod that this runs in
 * @param leaseNamespace null for that of the kubeconfig's context, or of the pod
 */
public record Setup(
    Rules rules,
    Supplier<List<QueueSpec>> queues,
    boolean podGroups,
    Supplier<Cluster.Builder> clusters,
    @Nullable Path kubeconfig,
    boolean dryRun,
    double requestsPerSecond,
    @Nullable String leaseNamespace,
    Duration leaseDuration,
    @Nullable InetSocketAddress address,
    Consumer<String> log) {}

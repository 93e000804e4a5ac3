# Stowage as a second scheduler, for pods with "schedulerName: stowage". See docs/kubernetes.md.
apiVersion: v1
kind: Namespace
metadata:
  name: stowage
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: stowage, namespace: stowage}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: stowage}
rules:
  # Namespaces are for affinities that select them by label.
  - {apiGroups: [""], resources: [nodes, namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  # Not needed with --no-preemption.
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  # Without these two, pods with volumes wait, and the rest are scheduled.
  - {apiGroups: [""], resources: [persistentvolumes, persistentvolumeclaims], verbs: [list, watch, patch]}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  # Needed only with --pod-groups.
  - {apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: stowage}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: stowage}
subjects: [{kind: ServiceAccount, name: stowage, namespace: stowage}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: stowage-lease, namespace: stowage}
rules:
  # The Lease has the scheduler's name. RBAC cannot limit a create by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], resourceNames: [stowage]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: stowage-lease, namespace: stowage}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: stowage-lease}
subjects: [{kind: ServiceAccount, name: stowage, namespace: stowage}]
---
# A busy API server must not cost it the Lease. These two give it kube-scheduler's priority levels.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: stowage-leader-election}
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 210
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects: [{kind: ServiceAccount, serviceAccount: {name: stowage, namespace: stowage}}]
      resourceRules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update], namespaces: [stowage]}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: stowage}
spec:
  priorityLevelConfiguration: {name: workload-high}
  matchingPrecedence: 810
  distinguisherMethod: {type: ByNamespace}
  rules:
    - subjects: [{kind: ServiceAccount, serviceAccount: {name: stowage, namespace: stowage}}]
      resourceRules:
        - {apiGroups: ["*"], resources: ["*"], verbs: ["*"], namespaces: ["*"], clusterScope: true}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: stowage, namespace: stowage}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: stowage}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stowage, namespace: stowage}
spec:
  replicas: 2
  selector:
    matchLabels: {app: stowage}
  template:
    metadata:
      labels: {app: stowage}
    spec:
      serviceAccountName: stowage
      priorityClassName: system-cluster-critical
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: stowage}
      containers:
        - name: stowage
          # Build it from the Dockerfile beside this file, push it, and name it here.
          image: registry.example/stowage:0.1.0
          args: [kube, --scheduler-name=stowage, --policy=kubernetes, "--listen=0.0.0.0:8080"]
          ports: [{name: http, containerPort: 8080}]
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}

# Three nodes in two zones, one running pod, and an application to fit beside it.
apiVersion: v1
kind: NodeList
items:
  - metadata:
      name: node-1
      labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: a}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  - metadata:
      name: node-2
      labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: b}
    status:
      allocatable: {cpu: "8", memory: 16Gi, pods: "110"}
  - metadata:
      name: node-3
      labels: {kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: b}
    spec:
      taints: [{key: dedicated, value: batch, effect: NoSchedule}]
    status:
      allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Pod
metadata: {name: postgres-0, namespace: shop}
spec:
  nodeName: node-1
  containers:
    - name: postgres
      image: postgres
      resources:
        requests: {cpu: 2500m, memory: 8Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop}
spec:
  replicas: 3
  selector:
    matchLabels: {app: cart}
  template:
    metadata:
      labels: {app: cart}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: cart}
      containers:
        - name: cart
          image: cart
          resources:
            requests: {cpu: "1", memory: 2Gi}

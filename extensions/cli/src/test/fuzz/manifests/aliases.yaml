kind: DaemonSet
metadata: &m {name: d, labels: {a: b}}
spec: &s {template: {metadata: *m, spec: {containers: [{name: c}]}}}
---
kind: CronJob
metadata: {<<: {name: c}, namespace: x}
spec: {jobTemplate: {spec: {parallelism: 2, template: {spec: {containers: [{}], volumes: [{persistentVolumeClaim: {claimName: v}}]}}}}}

# A day on day-machines.csv: load rises and falls, a service is updated, one machine
# slows down, and another fails at the peak.
duration: 24h
start: 2026-03-02T00:00Z
rebalance: {every: 30m}

services:
  - &web
    name: web
    containers:
      - {cpu: 1.5, memory_mb: 2048, image: "web:1"}
      - {cpu: 0.5, memory_mb: 256, image: proxy}
    priority: 1
    replicas: 4
    scale: {min: 4, max: 20, target: 100}
    spread_over: rack
    starts_in: 20s
    load: {0h: 250, 6h: 200, 13h: 1200, 18h: 900, 24h: 250}
  - <<: *web
    at: 10h
    containers:
      - {cpu: 1.5, memory_mb: 2048, image: "web:2"}
      - {cpu: 0.5, memory_mb: 256, image: proxy}

jobs:
  - name: report
    schedule: "30 2 * * *"
    zone: Europe/Paris
    tasks: 12
    parallelism: 4
    cpu: 2
    memory_mb: 4096
    runs_for: 10m
    failures: 10%
    retries: 2

applications:
  - name: render
    machine: r2-m1
    pallet: {cpu: 0.5, memory_mb: 512}
    execution: {cpu: 0.25, memory_mb: 512}
    layers_mb: {base: 300, renderer: 1700}
    task: {cpu_time: 500ms, memory_mb: 16}
    target: 10s
    max_cpu: 8
    aim: cost
    starts_in: 5s
    load: {0h: 200, 5h: 120, 9h: 1100, 13h: 1800, 17h: 1500, 21h: 500, 24h: 200}

events:
  - {at: 11h, slow: r2-m1, speed: 60%}
  - {at: 13h, fail: r2-m2}
  - {at: 15h, restore: r2-m2}

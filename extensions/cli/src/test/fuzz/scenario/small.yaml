duration: 1h30m
services:
  - {name: s, cpu: 1, memory_mb: 1}
events:
  - {at: 5m, slow: m, speed: 50%}

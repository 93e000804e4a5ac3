queues:
  - name: services
    guarantee: 30%
    preemptible: false
  - name: teams
    guarantee: 70%
    queues:
      - name: analytics
        guarantee: 50%
        order: size_weighted
      - name: research
        guarantee: 50%
        ceiling: {cpu: 20, gpu: 100%}
        max_container: {cpu: 8}

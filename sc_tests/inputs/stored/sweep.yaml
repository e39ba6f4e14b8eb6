format: 1
gpu: tiny
workloads:
  - command: workload.yaml
grid:
  sm.count: [2]

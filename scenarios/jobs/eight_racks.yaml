# An hour of training on eight racks in one domain, through faults of every size. The wiring between
# the racks is assumed.
version: 1
name: 576 GPUs and ten faults
preset: [gb200-nvl72, published-recovery]
duration: 1h
topology: {kind: two_level, racks: 8, gpus: 576}
workload: {kind: training, model: llama-3.1-405b, tp: 8, pp: 9, dp: 8, policy: ntp, below_min_tp: drop}
faults:
  - {id: burst, at: 1min, kind: burst, target: gpu3.link5, bits: 400}
  - {id: lane, at: 3min, kind: lane_down, target: gpu100.link2}
  - {id: link, at: 5min, kind: link_down, target: gpu200.link7, duration: 10min}
  - {id: trunk, at: 10min, kind: trunk_down, target: trunk3, duration: 20min}
  - {id: spine, at: 15min, kind: switch_down, target: switch150, duration: 5min}
  - {id: tray, at: 20min, kind: tray_down, target: tray5, duration: 4min}
  - {id: swap, at: 26min, kind: tray_swap, target: tray20}
  - {id: gpu, at: 30min, kind: gpu_down, target: gpu300, duration: 5min}
  - {id: node, at: 38min, kind: node_down, target: node7, duration: 5min}
  - {id: rack, at: 46min, kind: rack_down, target: rack2, duration: 6min}
expect:
  faults:
    burst: arq
    lane: link
    link: fabric
    trunk: fabric
    spine: fabric
    tray: fabric
    swap: {absorbed_by: fabric, via: drain}
    gpu: {absorbed_by: tp, via: reduced_degree}
    node: {absorbed_by: tp, via: reduced_degree}
    rack: {absorbed_by: tp, via: replica_dropped}

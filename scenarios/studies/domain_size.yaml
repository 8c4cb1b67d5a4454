# The same GPUs, about 100,000 of them, in domains of 8, 72 and 576. A larger domain keeps more of
# the experts' traffic off the network, and gives more GPUs to one failure of its fabric. The rates
# of all but the GPUs are assumed. Compare the MFU, since goodput is against each one's own best.
#
#   faultline campaign scenarios/studies/domain_size.yaml
version: 1
name: domains of 8, 72 and 576 GPUs
preset: [gb200-nvl72, published-recovery]
workload: {kind: training, model: deepseek-v3, tp: 1, ep: 64, pp: 8, batch: 32, sequence: 4096}
campaign:
  gpus: 100224
  duration: 30d
  seeds: 2
  policies: [restart, nep]
  layers_off: false
  failures:
    - {id: gpus, mtbf_hours: 64971, repair: 3d, longest_repair: 5d}
    - {id: nodes, kind: node_down, mtbf_hours: 2e5, repair: 1d}
    - {id: trays, kind: tray_down, mtbf_hours: 5e5, repair: 8h}
    - {id: racks, kind: rack_down, mtbf_hours: 1e5, repair: 4h}
sweep:
  variants:
    "8": {topology: {gpus: 8, switches: 2, links_per_switch: 9}}
    "72": {topology.gpus: 72}
    "576": {topology: {kind: two_level, racks: 8, gpus: 576}}

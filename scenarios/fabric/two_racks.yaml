# Two racks of eight GPUs have half as many links between them as their GPUs have, so uniform traffic
# gets 15/16 of each GPU's rate. Each rack has four trunks. When one dies, the rest carry 3/4 of that.
version: 1
name: a trunk between two racks dies
preset: nvlink5
duration: 1s
fidelity: flow
topology: {kind: two_level, racks: 2, gpus: 16, switches: 4, oversubscription: 2}
trunk:   # optics, whose inner code takes a faster lane
  length: 30m
  lane_rate: 226.875Gb/s
  inner: {code: hamming_128_120, decoding: hard}
  channel: {model: random, ber: 1e-5}
workload: {kind: traffic, pattern: uniform, load: 1.0}
faults:
  - {id: cut, at: 0ns, kind: trunk_down, target: trunk3}
expect:
  faults: {cut: {absorbed_by: fabric, via: reroute}}
  totals: {utilization: {min: 0.69, max: 0.71}, flits_lost: 0}

# An operator drains a tray of two switches, pulls it, and puts another in. The fabric manager knows
# that its links will go down, so no flit is sent again and no hook hears of them.
version: 1
name: a tray is swapped under an admin state
preset: nvlink5
duration: 900us
topology: {kind: switched, gpus: 4, switches: 6}
workload: {kind: traffic, pattern: uniform, load: 0.6}
faults:
  - {id: swap, at: 20us, kind: tray_swap, target: tray1, drain_time: 20us, duration: 300us}
expect:
  faults: {swap: {absorbed_by: fabric, via: drain}}
  totals: {utilization: {min: 0.595}, flits_lost: 0, flits_resent: 0}

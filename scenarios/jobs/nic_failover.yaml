# A job on four servers loses one NIC, and another slows down. Each gets the help of a neighbour's.
#
# With --set network.failover=false, the dead NIC stalls the job until it gives that GPU up.
version: 1
name: a neighbour takes over from a dead NIC
preset: hgx-h100
duration: 30min
network: {rate: 400Gb/s}
workload: {kind: training, model: llama-3.1-8b, tp: 4, dp: 8, batch: 2, policy: dp_drop}
faults:
  - {id: dead, at: 5min, kind: nic_down, target: gpu3.nic, duration: 10min}
  - {id: slow, at: 20min, kind: nic_slow, target: gpu6.nic, share: 0.25}
expect:
  faults:
    dead: {absorbed_by: fabric, via: nic_failover}
    slow: {absorbed_by: fabric, via: nic_failover}
  workload: {restarts: 0}

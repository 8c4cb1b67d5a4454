# The wiring of a DGX-1 V100, as `nvidia-smi topo -m` prints it. Each GPU has links to four others,
# and reaches the other three through one of those. The links themselves are NVLink 5 style.
version: 1
name: a cube mesh loses a link
preset: nvlink5
topology:
  kind: links
  gpus: 8
  links:
    - {from: gpu0, to: gpu3, count: 2}
    - {from: gpu0, to: gpu4, count: 2}
    - {from: gpu1, to: gpu2, count: 2}
    - {from: gpu1, to: gpu5, count: 2}
    - {from: gpu2, to: gpu3, count: 2}
    - {from: gpu4, to: gpu7, count: 2}
    - {from: gpu5, to: gpu6, count: 2}
    - {from: gpu6, to: gpu7, count: 2}
    - {from: gpu0, to: gpu1}
    - {from: gpu0, to: gpu2}
    - {from: gpu1, to: gpu3}
    - {from: gpu2, to: gpu6}
    - {from: gpu3, to: gpu7}
    - {from: gpu4, to: gpu5}
    - {from: gpu4, to: gpu6}
    - {from: gpu5, to: gpu7}
workload: {kind: collective, operation: all_to_all, bytes: 8MiB}
faults:
  - {id: cut, when: halfway, kind: link_down, target: gpu0.link4}
expect:
  faults: {cut: {absorbed_by: fabric, via: reroute}}
  totals: {flits_lost: 0, flits_corrupted: 0}

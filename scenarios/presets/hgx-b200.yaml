# An independent model from public figures, and not NVIDIA's implementation. The switch's buffers and
# allocator, the routing and the fabric manager's timers are not public. Keys left out take
# Faultline's defaults, all of them assumed.
#
# [1] github.com/stas00/ml-engineering, network/README.md
# [2] github.com/stas00/ml-engineering, compute/accelerator/README.md
# [3] Calibrated to the published runs that docs/validation.md lists as setting the constants
# [4] NVIDIA's specifications of the DGX B200
description: Eight B200 style GPUs on two switches
preset: nvlink5             # published [1]
topology:
  kind: switched              # published [1]
  gpus: 8                     # published [1]
  switches: 2                 # assumed: as is reported of the baseboard; [1] does not say
  links_per_switch: 9         # derived: 18 links over those two
  node_gpus: 8                # derived: the baseboard is one server's
switch:
  ports: 72                   # derived: nine links from each of eight GPUs
gpu:
  ports: 18                   # published [1]
  tflops: 2250                # published [2]
  memory: 180GB               # derived: an eighth of the 1,440 GB of a DGX B200 [4]
  memory_tbytes_per_s: 8      # published [2]
  efficiency: 0.52            # derived [3]
  fp8_efficiency: 0.485       # derived [3]
  layer_time: 118us           # derived [3]
  expert_time: 375us          # derived [3]
collectives:
  ring:
    efficiency: 0.783         # derived [3]
    startup: 8.3us            # derived [3]
    step_time: 8.3us          # derived [3]
    peer_time: 1.07us         # derived [3]
  in_switch:
    efficiency: 0.653         # derived [3]
    startup: 24us             # derived [3]
    peer_time: 2.17us         # derived [3]
  low_latency:
    share: 0.3                # derived [3]
    step_time: 1.02us         # derived [3]
  channel_time: 0.4us         # derived [3]

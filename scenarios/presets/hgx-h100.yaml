# An independent model from public figures, and not NVIDIA's implementation. The switch's buffers and
# allocator, the routing and the fabric manager's timers are not public. Keys left out take
# Faultline's defaults, all of them assumed.
#
# [1] github.com/stas00/ml-engineering, network/README.md
# [2] github.com/stas00/ml-engineering, compute/accelerator/README.md
# [3] Calibrated to the published runs that docs/validation.md lists as setting the constants
description: Eight H100 style GPUs on four switches
preset: nvlink4             # published [1]
topology:
  kind: switched              # published [1]
  gpus: 8                     # published [1]
  switches: 4                 # published [1]
  links_per_switch: [4, 5, 5, 4]  # derived: [1] has these counts, in another order
  node_gpus: 8                # derived: the baseboard is one server's
switch:
  ports: 64                   # assumed: as is widely reported; [1] does not say
gpu:
  ports: 18                   # published [1]
  tflops: 989                 # published [2]
  memory: 80GB                # published [2]
  memory_tbytes_per_s: 3.35   # published [2]
  efficiency: 0.568           # derived [3]
  fp8_efficiency: 0.516       # derived [3]
  layer_time: 68us            # derived [3]
  expert_time: 1.3ms          # derived [3]
collectives:
  ring:
    efficiency: 0.846         # derived [3]
    startup: 6us              # derived [3]
    step_time: 3.16us         # derived [3]
    peer_time: 0.33us         # derived [3]
  in_switch:
    efficiency: 0.721         # derived [3]
    startup: 31us             # derived [3]
    peer_time: 0.56us         # derived [3]
  low_latency:
    share: 0.47               # derived [3]
    step_time: 0.58us         # derived [3]
  channel_time: 1.37us        # derived [3]

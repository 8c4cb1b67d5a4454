# Links age for two days before they die. The monitor has them drained and replaced, by a crew that
# also has the GPUs to mend. The rates of links, their drift and the crew are assumed.
version: 1
name: a monitor and a crew
preset: [gb200-nvl72, published-recovery]
phy:
  channel: {model: random, ber: 1e-7}
workload:
  kind: training
  model: llama-3.1-405b
  tp: 8
  pp: 9
  restart_growth: 2s
  checkpoint: {interval: 2min, save_time: 0.5s, write_time: 5min, memory_load_time: 5s}
monitor:
  rules: [{name: worn, counter: raw_ber, above: 1e-5}]
hooks:
  - {on: health_alert, do: drain_link}
campaign:
  gpus: 16128
  seeds: 4
  policies: [restart, ntp]
  layers_off: false
  crew: 3
  failures:
    - {id: gpus, mtbf_hours: 64971, repair: 1d, labour: 2h}
    - {id: links, kind: link_down, mtbf_hours: 2e6, drift: 2d, repair: 1d, labour: 2h}
    - {id: trays, kind: tray_down, mtbf_hours: 5e5, repair: 8h, labour: 1h}

# At what raw BER should a link be drained and replaced? Too low a limit drains thousands of healthy
# links, and they keep the crew from the GPUs. Too high a limit fires after the link has slowed the
# job, or never. The rates of links, their drift and the crew are assumed.
#
#   faultline campaign scenarios/studies/monitor_threshold.yaml
version: 1
name: goodput against the monitor's threshold
preset: [hgx-b200, published-recovery]
phy:
  channel: {model: random, ber: 2e-6}
fabric: {reroute: false}   # a link that dies takes its GPU with it
workload: {kind: training, model: llama-3.1-70b, tp: 8, pp: 2}
monitor:
  interval: 1h
  rules: [{name: worn, counter: raw_ber, above: 1e-5}]
hooks:
  - {on: health_alert, do: drain_link}
campaign:
  gpus: 16384
  duration: 30d
  seeds: 4
  policies: [restart]
  layers_off: false
  ber_spread: 0.5
  crew: 8
  failures:
    - {id: gpus, mtbf_hours: 64971, repair: 1d, labour: 2h}
    - {id: links, kind: link_down, mtbf_hours: 5e5, drift: 12h, repair: 1d, labour: 2h}
sweep:
  over:
    monitor.rules.0.above: [2e-5, 3e-5, 5e-5, 1e-4, 3e-4, 7e-4, 1e-3, 2e-3]

# A link, its channel, two faults, and what you expect of them.
#
#   faultline run FILE                   Which layer absorbs each fault?
#   faultline run FILE --explain burst   What happened, flit by flit?
#   faultline check FILE                 What are all the other settings?
version: 1
name: my link

# A preset fills in all that you leave out. `faultline presets` lists them.
preset: nvlink5
duration: 50us

phy:
  length: 2m
  # Reed-Solomon corrects (n - k) / 2 symbols in each codeword. Interleaving
  # spreads a burst over several codewords, and adds latency.
  fec: {n: 544, k: 514, interleave: 2}
  # The errors that are always there. Behind a DFE, one error causes the next
  # with the probability `propagation`. Use `model: random` for no bursts.
  channel: {model: dfe, ber: 1e-6, propagation: 0.5}

link:
  crc: crc32
  # The replay buffer and the timeout follow from the round trip, unless you
  # give `buffer_flits` and `timeout`.
  arq: {mode: go_back_n}

faults:
  - {id: glitch, at: 5us, kind: burst, lane: 0, bits: 100}
  - {id: burst, at: 10us, kind: burst, lane: 0, bits: 1000}

# The run exits with status 1 unless these hold, so the file can be a test.
expect:
  faults: {glitch: fec, burst: arq}
  totals: {flits_lost: 0, flits_corrupted: 0}

# `faultline sweep FILE` and `faultline design FILE` study the channel alone.
# To use one, delete `faults` and `expect`, and remove the # from its block.
#sweep:
#  targets: {replay_probability: 1e-9}
#  over:
#    phy.fec.interleave: [1, 2, 4]
#    phy.channel.ber: {from: 1e-7, to: 1e-3, step: 10, scale: log}

#design:
#  targets: {replay_probability: 1e-9, undetected_fit: 1, latency_ns: 100}
#  prefer: margin

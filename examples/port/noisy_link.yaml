name: a UALink port on a noisy wire
preset: ualink-400
duration: 20us
phy: {channel: {ber: 1e-4}}
link: {retrain_time: 2us, bad_blocks: {limit: 8, window: 8}}
workload: {pattern: uniform}
faults:
  - {id: outgoing, at: 1us, kind: burst, bits: 1000}
  - {id: incoming, at: 3us, kind: burst, bits: 1000, direction: rx}
  - {id: lost_requests, when: {event: nak, occurrence: 2}, kind: drop, what: nak, count: 3}
  - {id: outage, at: 8us, kind: link_down, duration: 3us}
expect:
  faults: {outgoing: arq, incoming: arq, lost_requests: arq, outage: link}

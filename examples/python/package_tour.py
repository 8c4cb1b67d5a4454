#!/usr/bin/env python3
"""The faultline package: a codec on arrays, a sweep as rows, and a function as a hook."""

from pathlib import Path

import numpy as np

import faultline

codec = faultline.ReedSolomon(544, 514, 10)
messages = np.random.default_rng(1).integers(1024, size=(1000, 514))
words = codec.encode(messages)
words[:, :15] ^= 1
decoded, changed = codec.decode(words)
print(f"{(decoded == messages).all(axis=1).sum()} messages back, {changed.sum()} symbols corrected")

waterfall = faultline.sweep(
    {"preset": "nvlink5", "sweep": {"over": {"phy.channel.ber": [1e-3, 1e-4]}}}
)
for row in waterfall.rows():  # Or pandas.DataFrame(waterfall.rows()).
    print(f"raw BER {row['phy.channel.ber']}: post-FEC BER {row['post_fec_ber']:.2e}")
print(f"1e-12 is met at {waterfall['crossings'][0]['at']:.2e}")


def keep_going(event: faultline.Event) -> faultline.Answer:
    return {"do": "ntp"} if event["kind"] == "gpu_lost" else None


result = faultline.run(
    Path(__file__).with_name("job.yaml"),
    {"faults": [{"id": "dead_gpu", "at": "60s", "kind": "gpu_down", "duration": "60s"}]},
    hook=keep_going,
)
print(f"a dead GPU ends at: {result['faults'][0]['absorbed_by']}")

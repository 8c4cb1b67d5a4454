"""Prints the codewords a second of the Python package's RS(544,514), for the benchmarks."""

import sys
import time

import numpy as np

import faultline

WORDS = 1024
SECONDS = 0.5

job, errors = sys.argv[1], int(sys.argv[2])
random = np.random.default_rng(1)
codec = faultline.ReedSolomon(544, 514, 10)
messages = random.integers(1024, size=(WORDS, 514), dtype=np.uint16)
sound = codec.encode(messages)
damaged = sound.copy()
for word in damaged:
    word[random.choice(544, errors, replace=False)] ^= random.integers(1, 1024, errors, np.uint16)

words = sound.copy()
batches = 0
started = time.process_time()
while (elapsed := time.process_time() - started) < SECONDS:
    if job == "encode":
        codec.encode_in_place(words)
    elif job == "encode_copy":
        words = codec.encode(messages)
    else:
        if errors > 0:
            words[:] = damaged
        codec.decode_in_place(words)
    batches += 1
if not np.array_equal(words, sound):
    sys.exit("the words are wrong")
print(batches * WORDS / elapsed)

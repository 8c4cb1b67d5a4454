# With more than half the numbers in its window, the receiver takes a repeat for a new flit.
# `verify` fails.
name: selective repeat with a window above half its numbers
preset: nvlink5
link: {arq: {mode: selective_repeat, sequence_bits: 7, buffer_flits: 65}}

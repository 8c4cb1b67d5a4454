# With a window of 2^bits, an ACK of everything looks like an ACK of nothing. `verify` fails.
name: go-back-N with a window of 2^bits
preset: nvlink5
link: {arq: {sequence_bits: 7, buffer_flits: 128}}

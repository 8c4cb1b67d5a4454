# The search makes the link small: 3-bit sequence numbers, and the widest window that they allow.
name: go-back-N
preset: nvlink5

# Two or three small racks, with faults of trunks, trays, nodes and racks among the rest.
version: 1
name: any small fabric of two levels
topology: {kind: two_level}
chaos: {vary: [link, topology, switch, fabric, workload]}

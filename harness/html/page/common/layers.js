// The layers that can absorb a fault, from the lowest up, and the outcomes beyond them.

const layers = {
  masked: {name: 'Masked', colour: '#6b7482'},
  fec: {name: 'FEC', colour: '#00845f'},
  arq: {name: 'Replay (ARQ)', colour: '#2a8cc4'},
  link: {name: 'Link retraining', colour: '#0b4f8a'},
  fabric: {name: 'Fabric', colour: '#6b4c9a'},
  tp: {name: 'Tensor parallelism', colour: '#b07400'},
  checkpoint: {name: 'Checkpoint', colour: '#c9500a'},
  pending: {name: 'Still pending', colour: '#8c6d31'},
  unrecovered: {name: 'Not recovered', colour: '#b42318'},
  escaped: {name: 'Escaped', colour: '#000000'},
};

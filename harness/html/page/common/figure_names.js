// The words and units of the figures in results. `isRatio` asks for a logarithmic axis.

const ratioNamed = (name, unit) => ({name, unit, isRatio: true, digits: 3});
const amountNamed = (name, unit) => ({name, unit, isRatio: false, digits: 4});

const figureNames = {
  raw_ber: ratioNamed('Raw BER at the decoder'),
  codeword_error_ratio: ratioNamed('Codeword error ratio'),
  frame_loss_ratio: ratioNamed('Frame loss ratio'),
  post_fec_ber: ratioNamed('Post-FEC BER'),
  decoder_output_ber: ratioNamed('BER after the real decoder'),
  miscorrection_ratio: ratioNamed('Miscorrection ratio'),
  flit_error_probability: ratioNamed('Flit error probability'),
  replay_probability: ratioNamed('Replay probability'),
  undetected_probability: ratioNamed('Undetected errors per flit'),
  link_fit: ratioNamed('Undetected errors of one link', 'FIT'),
  topology_fit: ratioNamed('Undetected errors of all links', 'FIT'),
  mean_time_between_replays_s: ratioNamed('Mean time between replays', 's'),
  mean_time_between_retrainings_s: ratioNamed('Mean time between retrainings', 's'),
  replays_per_s: ratioNamed('Replays a second'),
  utilization: amountNamed('Share of flit slots that deliver'),
  goodput_gbytes_per_s: amountNamed('Goodput', 'GB/s'),
  latency_ns: amountNamed('Mean latency', 'ns'),
  added_latency_ns: amountNamed('Added latency', 'ns'),
  response_p50_ns: amountNamed('Median response time', 'ns'),
  response_p99_ns: amountNamed('p99 response time', 'ns'),
  response_p999_ns: amountNamed('p99.9 response time', 'ns'),
  buffer_bytes: {...amountNamed('Replay buffer', 'bytes'), digits: 9},
};

const axisTitle = ({name, unit}) => (unit ? `${name} (${unit})` : name);

// For the middle of a sentence. An abbreviation keeps its capitals.
const uncapitalized = (name) => name.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());

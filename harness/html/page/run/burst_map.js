// Which symbols a fault hit: where they were on the lanes, and how many each codeword got.

function showBurstMap(parent, run, fault, errors, since) {
  const codewords = [
    ...new Set(errors.blocks.flatMap((block) => block.codewords.map(({index}) => index))),
  ].sort(d3.ascending);
  const titleOf = (block, at) => `Block ${at + 1}, at ${time(block.at_ns)}`;
  showRunFigure(parent, run, {
    title: `The symbols that '${fault}' hit`,
    draw: (sheet) => {
      drawNote(
        sheet,
        `The first damage that reached ${errors.port}. Times are since ${since}. ` +
          'A block is one set of interleaved codewords, each of which has its own row in a lane.',
      );
      drawLegend(sheet, [
        ...codewords.map((index) => boxEntry(`codeword ${index}`, {fill: styleOf(index).colour})),
        codewords.length > 0 &&
          lineEntry(`the most that the code corrects, t = ${errors.t}`, limitLine),
      ]);
      drawHits(sheet, errors, codewords, titleOf);
      if (codewords.length > 0) drawBadSymbols(sheet, errors, codewords);
    },
  });
}

// Only the stretch of the block that was hit is shown, so a short burst is not lost in it.
function drawHits(sheet, errors, codewords, titleOf) {
  const {blocks, lanes, lane_word: laneWord, lane_names: laneNames} = errors;
  const [first = 0, last = 0] = d3.extent(
    blocks.flatMap(({hits}) => hits),
    (hit) => hit.position,
  );
  const margin = Math.max(Math.round(0.1 * (last - first)), 8);
  const end = d3.max(blocks, (block) => block.symbols_per_lane);
  const rows = Math.max(codewords.length, 1);
  const drawHit = (frame, {lane, position, codeword, symbol}) => {
    const row = Math.max(codewords.indexOf(codeword), 0);
    const yOf = (share) => frame.y(lane - 0.42 + (0.84 * share) / rows);
    const [left, right] = [position - 0.5, position + 0.5].map(frame.x);
    const box = {
      left,
      right: Math.max(right - (right - left > 4 ? 1 : 0), left + 1),
      top: yOf(row),
      bottom: yOf(row + 1),
    };
    sheet.box(box, {fill: styleOf(codeword).colour, class: 'hit'});
    sheet.tipOver(box, [
      `Symbol ${symbol} of codeword ${codeword}`,
      `Position ${position} on ${laneWord} ${laneNames[lane]}`,
    ]);
  };
  drawPanels(sheet, {
    x: {
      title: `Position on the ${laneWord} (symbols)`,
      isWhole: true,
      min: Math.max(first - margin, 0) - 0.5,
      max: Math.min(last + margin, end - 1) + 0.5,
    },
    y: {title: capitalized(laneWord), names: laneNames.map(String)},
    height: lanes * clamp(10 * rows, 16, Math.max(320 / lanes, 16)) + 16,
    panels: blocks.map((block, at) => ({
      title: titleOf(block, at),
      draw: (frame) => {
        for (const lane of d3.range(lanes)) {
          const band = {...frame, top: frame.y(lane - 0.42), bottom: frame.y(lane + 0.42)};
          sheet.box(band, {fill: '#8a93a0', opacity: 0.12});
        }
        for (const hit of block.hits) drawHit(frame, hit);
      },
    })),
  });
}

function drawBadSymbols(sheet, {blocks, t}, indexes) {
  const most = d3.max(blocks, (block) => d3.max(block.codewords, (one) => one.bad_symbols));
  const barOf = (codeword) =>
    codeword && {
      figure: {value: codeword.bad_symbols},
      colour: styleOf(codeword.index).colour,
      text: `${codeword.bad_symbols}: ${codeword.fate}`,
      tip: [
        `Codeword ${codeword.index}`,
        `${counted(codeword.bad_symbols, 'bad symbol')}: ${codeword.fate}`,
      ],
    };
  drawBars(sheet, {
    names: indexes.map(String),
    yTitle: 'Codeword',
    limit: t,
    x: {
      title: 'Bad symbols in the codeword',
      min: 0,
      max: 1.05 * Math.max(most, t, 1),
      isWhole: true,
    },
    panels: blocks.map((block, at) => ({
      title: blocks.length > 1 ? `Block ${at + 1}` : '',
      bars: indexes.map((index) =>
        barOf(block.codewords.find((codeword) => codeword.index === index)),
      ),
    })),
  });
}

// Every link at one moment, as a grid of ports or as wires.

const leastCell = 5;

// "switch4.link28" is {node: 'switch4', kind: 'switch', index: 4, port: 28}.
function parsePort(name) {
  const [, node, kind, index, port] = name.match(/^(([a-z]+)(\d+))\.link(\d+)$/);
  return {node, kind, index: Number(index), port: Number(port)};
}

function drawLinks(sheet, run, history, troubled, isWired) {
  run.ends ??= run.links.map((names) => names.map(parsePort));
  const stateOf = (link) => troubled.get(link)?.state ?? 'up';
  const tipOf = (link) => [
    run.links[link].join(' to '),
    capitalized(linkStateText(history, link, troubled.get(link))),
  ];
  const byState = groupBy(d3.range(run.links.length), stateOf);
  drawLegend(
    sheet,
    Object.entries(linkStates).map(
      ([state, {label, colour}]) =>
        byState.has(state) &&
        boxEntry(`${count(byState.get(state).length)} ${label}`, {fill: colour}),
    ),
  );
  if (isWired) return drawWires(sheet, run, byState, tipOf);
  for (const grid of portGrids(run)) drawPortGrid(sheet, grid, stateOf, tipOf);
}

// The ports of the GPUs, and those of the switches that trunks start from. A grid has a cell
// {column, row, link, peer} for each.
function portGrids(run) {
  const cells = run.ends
    .flatMap((ends, link) => ends.map((end, at) => ({end, peer: ends[1 - at], link})))
    .filter(({end, peer}) => end.kind === 'gpu' || (peer.kind !== 'gpu' && end.index < peer.index));
  return [...groupBy(cells, ({end}) => end.kind)].map(([kind, own]) => ({
    isOfGpus: kind === 'gpu',
    cells: own.map(({end, peer, link}) => ({
      column: end.index,
      row: end.port,
      link,
      peer: peer.node,
    })),
  }));
}

// Too many columns for the page are wrapped into bands.
function drawPortGrid(sheet, {isOfGpus, cells}, stateOf, tipOf) {
  const rows = [...groupBy(cells, ({row}) => row)].sort(([one], [other]) => one - other);
  const leadsToOne = rows.every(([, own]) => own.every(({peer}) => peer === own[0].peer));
  const rowAt = new Map(rows.map(([row], at) => [row, at]));
  const y = {
    title: leadsToOne ? 'Far end of the link' : 'Port',
    names: rows.map(([row, own]) => (leadsToOne ? own[0].peer : `link${row}`)),
  };
  const columns = d3.max(cells, ({column}) => column) + 1;
  const perBand = Math.ceil(columns / Math.ceil((columns * leastCell) / (sheet.width - 130)));
  const rowHeight = perBand === columns && rows.length <= 24 ? 14 : leastCell;
  for (const [band, own] of groupBy(cells, ({column}) => Math.floor(column / perBand))) {
    const x = {
      title: isOfGpus ? 'GPU' : 'Switch, for its trunks',
      isWhole: true,
      min: band * perBand - 0.5,
      max: (band + 1) * perBand - 0.5,
    };
    drawPlot(sheet, {x, y, height: Math.max(rowHeight * rows.length, 40)}, (frame) =>
      drawCells(
        sheet,
        frame,
        own.map((cell) => ({...cell, row: rowAt.get(cell.row)})),
        stateOf,
        tipOf,
      ),
    );
  }
}

// One path for each state, since a shape for each of 20,000 links would be slow.
function drawCells(sheet, frame, cells, stateOf, tipOf) {
  const [width, height] = [frame.x, frame.y].map((scale) => (scale(1) - scale(0) - 1).toFixed(1));
  const outline = ({column, row}) =>
    `M${(frame.x(column - 0.5) + 1).toFixed(1)},` +
    `${frame.y(row - 0.5).toFixed(1)}h${width}v${height}h-${width}z`;
  for (const [state, own] of groupBy(cells, ({link}) => stateOf(link))) {
    sheet.shape('path', {
      d: own.map(outline).join(''),
      fill: linkStates[state].colour,
      class: `links ${state}`,
    });
  }
  sheet.tipOver(frame, (x, y) => {
    const [column, row] = [frame.x.invert(x), frame.y.invert(y)].map(Math.round);
    const cell = cells.find((one) => one.column === column && one.row === row);
    return cell && tipOf(cell.link);
  });
}

// The report of a fit.

const mostPortsOpen = 6;

const codeName = ({fec}) => `RS(${fec.n},${fec.k})`;

function commonFolder(paths) {
  const parentOf = (path) => path.replace(/[^/]*\/?$/, '');
  let folder = parentOf(paths[0] ?? '');
  while (!paths.every((path) => path.startsWith(folder))) folder = parentOf(folder);
  return folder;
}

function showPage(page) {
  const summary = new Summary(view.summary);
  const files = new Set([...result.ports, ...result.ports_without_histogram].map(({file}) => file));
  const folder = commonFolder([...files]);
  const ports = result.ports
    .map((port, index) => ({
      ...port,
      blocks: summary.take(`port:${index}`),
      fullName: files.size > 1 ? `${port.file.slice(folder.length)}, ${port.name}` : port.name,
    }))
    .sort((one, other) => one.rank - other.rank);

  showTitle(page, title, result);
  summary.show(page, 'answer', 'warnings');
  if (ports.length > 1) showRanking(page, ports);
  summary.show(page, 'ranking', 'lanes');
  if (ports.length > mostPortsOpen) {
    add(page, 'h2', '', 'Each port, from the worst down');
    showOneOf(
      page,
      'Port',
      ports.map((port) => `${port.rank}. ${port.fullName}`),
      0,
      (into, index) => showPort(into, ports[index]),
    );
  } else {
    for (const port of ports) {
      if (ports.length > 1) add(page, 'h2', '', port.fullName);
      showPort(page, port);
    }
  }
  summary.showRest(page);
  add(page, 'p', 'note', `A prediction assumes that ${result.assumptions.fitted_sources}.`);
}

// What warns against the fit comes before the picture of it.
function showPort(parent, port) {
  const isFirst = ({kind}) => kind === 'warning' || kind === 'lead';
  showBlocks(parent, port.blocks.filter(isFirst));
  showFit(parent, port, port);
  if (port.other_code) showFit(parent, port, port.other_code);
  // The long table of bins stands beside what was made of it.
  let pair = null;
  for (const block of port.blocks.filter((one) => !isFirst(one))) {
    pair = block.rows ? (pair ?? add(parent, 'div', 'pair')) : null;
    showBlocks(pair ? add(pair, 'div') : parent, [block]);
  }
}

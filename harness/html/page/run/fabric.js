// The links over time. One moment, which the reader moves, ties the charts and the list together.

const mostLinksWired = 3000;
const mostLinksWiredAtFirst = 200;

function showFabric(parent, run) {
  const history = new LinkHistory(run.view, run.simulated_ns);
  const isFabric = run.links.length > 1;
  if (!isFabric && history.changes.length === 0) return;
  add(parent, 'h2', '', isFabric ? 'The fabric over time' : 'The link over time');
  if (history.isCut) {
    add(
      parent,
      'p',
      'warning',
      'The links changed too often to keep every change. Their state ' +
        `after ${time(history.endNs)} is not shown.`,
    );
  }
  if (!isFabric) return showOutages(parent, run, history);

  const followers = [];
  const moment = {
    ns: history.worstNs(),
    moveTo(ns) {
      moment.ns = clamp(ns, 0, history.endNs);
      for (const follow of followers) follow();
    },
  };
  const hasHistory = history.changes.length > 0;
  if (hasHistory) followers.push(showOutages(parent, run, history, moment));
  let isWired = run.links.length <= mostLinksWiredAtFirst;
  const redraw = showRunFigure(parent, run, {
    title: () => `The links at ${momentText(moment.ns)}`,
    controls: [
      ...(hasHistory ? momentControls(history, moment, followers) : []),
      run.links.length > mostLinksWired
        ? null
        : choice('As', ['a grid of ports', 'wires'], Number(isWired), (index) => {
            isWired = index === 1;
            redraw();
          }),
    ],
    draw: (sheet) => drawLinks(sheet, run, history, history.troubledAt(moment.ns), isWired),
  });
  followers.push(redraw);
  if (hasHistory) followers.push(showTroubledLinks(parent, run, history, moment));
}

const momentText = (ns) => time(ns, 12);

function momentControls(history, moment, followers) {
  const steps = 1000;
  const slider = input({type: 'range', min: 0, max: steps}, ({value}) =>
    moment.moveTo(
      roundTimeWithin(
        ...[-0.5, 0.5].map((half) => ((Number(value) + half) * history.endNs) / steps),
      ),
    ),
  );
  // A stretch lasts from one change to the next.
  const starts = [...new Set([0, ...history.moments])];
  const stretch = () => d3.bisectRight(starts, moment.ns) - 1;
  const stepTo = (at) =>
    moment.moveTo(roundTimeWithin(starts[at], starts[at + 1] ?? history.endNs));
  const previous = button('Previous change', () => stepTo(stretch() - 1));
  const next = button('Next change', () => stepTo(stretch() + 1));
  const follow = () => {
    slider.value = (steps * moment.ns) / history.endNs;
    previous.disabled = stretch() === 0;
    next.disabled = stretch() === starts.length - 1;
  };
  follow();
  followers.push(follow);
  return [labelled('Time', slider), element('span', 'buttons', previous, next)];
}

// The faults that have started on this link, and are not over.
function faultsOn(run, link, ns) {
  return run.faults
    .filter((fault, index) => {
      const {links, repaired_ns: repairedNs} = run.view.targets[index];
      const isOver = fault.occurrences <= 1 && isKnown(repairedNs) && repairedNs < ns;
      return isKnown(fault.at_ns) && fault.at_ns <= ns && !isOver && links.includes(link);
    })
    .map(({id}) => id);
}

function linkStateText(history, link, change) {
  const full = history.fullLanes[link];
  if (!change) return `up, with ${counted(full, 'lane')}`;
  return change.state === 'narrowed' ? `up, with ${change.lanes} of ${full} lanes` : change.state;
}

// Returns the function that brings it up to date.
function showTroubledLinks(parent, run, history, moment) {
  let into = null;
  const fill = () => {
    if (!into) return;
    const rows = [...history.troubledAt(moment.ns)]
      .sort(([one], [other]) => one - other)
      .map(([link, change]) => [
        run.links[link].join(' to '),
        linkStateText(history, link, change),
        time(change.ns, 6),
        faultsOn(run, link, change.ns).join(', '),
      ]);
    into.replaceChildren();
    if (rows.length === 0)
      add(into, 'p', '', `At ${momentText(moment.ns)} every link is fully up.`);
    else showTable(into, ['link', 'state', 'since', 'faults on it by then'], rows, {pageRows: 20});
  };
  folded(parent, 'The links that are not fully up at that time', (opened) => {
    into = opened;
    fill();
  });
  return fill;
}

// The data of a report, and the parts that every page has.

const {title, result, view} = JSON.parse(document.getElementById('data').textContent);

// `showPage` is the command's own, in its folder.
function showReport() {
  document.title = `${title} - Faultline`;
  showPage(add(document.body, 'main'));
  add(
    document.body,
    'footer',
    '',
    `Faultline ${result.faultline_version}: an independent model ` +
      "from public figures, and not NVIDIA's implementation.",
  );
}

// `passed` is undefined for a command that has no verdict.
function showTitle(parent, text, {complete, passed}) {
  const heading = add(parent, 'h1', '', text, ' ');
  if (!complete) heading.append(badge('interrupted', '#8c5a00'));
  else if (passed === true) heading.append(badge('passed', '#1a7f4b'));
  else if (passed === false) heading.append(badge('failed', '#b42318'));
}

// An entry is [label, text], or false to leave it out.
function showTiles(parent, entries) {
  const tile = ([label, text]) => element('div', 'tile', element('b', '', text), label);
  add(parent, 'div', 'tiles', ...entries.filter(Boolean).map(tile));
}

function showScenario(parent, scenario) {
  folded(parent, 'The scenario, with its defaults', (into) =>
    add(into, 'pre', '', JSON.stringify(scenario, null, 2)),
  );
}

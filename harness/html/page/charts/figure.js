// A chart on the page, with its controls.

// `draw(sheet)` draws all but the title, which may be a function if it changes. Returns the
// function that draws the chart again.
function showFigure(
  parent,
  {title: name, conditions = `${title}: ${view.conditions}`, controls = [], draw},
) {
  const nameNow = () => (typeof name === 'function' ? name() : name);
  const render = (svg, width, foot) => {
    const sheet = new Sheet(svg, width);
    sheet.svg.attr('role', 'img').attr('aria-label', nameNow().replace(/[\u0000-\u001f]/g, ' '));
    sheet.paragraph(nameNow(), {size: 16, isBold: true, role: 'title'});
    draw(sheet);
    if (foot) {
      sheet.y += 6;
      sheet.paragraph(foot, {size: 11, colour: inks.muted, role: 'conditions'});
    }
    sheet.finish();
    return sheet;
  };
  const forSaving = () => {
    const svg = d3.create('svg').node();
    render(svg, savedWidth, `${conditions} (Faultline ${result.faultline_version})`);
    return svg;
  };

  const svg = d3.create('svg').node();
  const saving = element(
    'span',
    'buttons saving',
    button('Save SVG', () => saveSvg(forSaving(), nameNow())),
    button('Save PNG', () => savePng(forSaving(), nameNow())),
  );
  const figure = add(parent, 'figure', '', svg, element('div', 'controls', ...controls, saving));
  let sheet;
  const redraw = () => {
    sheet = render(svg, Math.max(figure.clientWidth, 480));
  };
  followWidth(figure, redraw);
  followPointer(svg, () => sheet);
  return redraw;
}

function drawNote(sheet, text) {
  if (!text) return;
  sheet.y += 3;
  sheet.paragraph(text, {colour: inks.muted, role: 'note'});
}

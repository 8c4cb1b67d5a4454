// Panels that share their axes.

const panelGap = 26;
const leastPanelWidth = 210;
const longestName = 190;

// A panel is {title, draw(frame)}. A frame is the panel's box with the scales `x` and `y`, the
// clipped `layer`, and `footTop`, which `draw` moves down if it writes under the axis. Names on the
// y axis run from the top down, unless it `isUpward`.
function drawPanels(sheet, {x, y, height, panels, mostColumns = 3}) {
  const yTitle = wrapped(y.title, Math.max(height, 110));
  const yTicks = yTicksOf(y, height, Math.min(longestName, sheet.width / 4));
  const titleRoom = yTitle.length * lineHeight + 6;
  const left = sheet.left + titleRoom + widestOf(yTicks.map(({text}) => text)) + 8;
  const room = sheet.right - 8 - left + panelGap;
  const fitting = clamp(Math.floor(room / (leastPanelWidth + panelGap)), 1, mostColumns);
  const columns = Math.ceil(panels.length / Math.ceil(panels.length / fitting));
  const width = room / columns - panelGap;
  // A title that is longer than its axis needs room at both ends.
  const overhang = Math.max(widestOf(yTitle) - height, 0) / 2;

  for (let first = 0; first < panels.length; first += columns) {
    const row = panels.slice(first, first + columns);
    const lefts = row.map((panel, column) => left + column * (width + panelGap));
    sheet.y += 10;
    const titled = sheet.y + drawPanelTitles(sheet, row, lefts, width);
    const top = Math.max(titled, sheet.y + overhang);
    yTitle.forEach((line, at) =>
      sheet.text(line, sheet.left + (at + 0.5) * lineHeight, top + height / 2, {
        anchor: 'middle',
        isUpright: true,
        role: 'y-title',
      }),
    );
    for (const {at, text} of yTicks)
      sheet.text(text, left - 7, top + at, {anchor: 'end', role: 'y-tick'});
    const bottoms = row.map((panel, column) => {
      const box = {left: lefts[column], top, right: lefts[column] + width, bottom: top + height};
      return drawPanel(sheet, panel, box, x, y, yTicks);
    });
    sheet.y = Math.max(...bottoms, top + height + overhang);
  }
}

const yScaleOf = (y, top, bottom) =>
  y.names && !y.isUpward ? scaleOf(y, top, bottom) : scaleOf(y, bottom, top);

function yTicksOf(y, height, room) {
  const scale = yScaleOf(y, 0, height);
  return thinned(
    ticksOf(y, Math.max(height / 34, 2)).map((value) => ({
      at: scale(value),
      size: 14,
      text: shortened(tickText(y, value), room),
    })),
    0,
  );
}

// Returns their height.
function drawPanelTitles(sheet, row, lefts, width) {
  const style = {isBold: true, size: 13, role: 'panel-title'};
  const titles = row.map((panel) => (panel.title ? wrapped(panel.title, width, style) : []));
  titles.forEach((lines, column) =>
    lines.forEach((line, at) => sheet.text(line, lefts[column], sheet.y + 8 + 17 * at, style)),
  );
  const lines = d3.max(titles, ({length}) => length);
  return lines > 0 ? 17 * lines + 6 : 0;
}

// Returns the bottom of all that it drew.
function drawPanel(sheet, panel, box, x, y, yTicks) {
  for (const {at} of y.names && !y.isUpward ? [] : yTicks)
    sheet.line(box.left, box.top + at, box.right, box.top + at, {stroke: inks.grid});
  const xScale = scaleOf(x, box.left, box.right);
  let bottom = x.names ? drawNames(sheet, x, xScale, box) : drawXTicks(sheet, x, xScale, box);
  for (const line of wrapped(x.title, box.right - box.left)) {
    sheet.text(line, (box.left + box.right) / 2, bottom + 10, {anchor: 'middle', role: 'x-title'});
    bottom += lineHeight;
  }
  sheet.shape('path', {
    d: `M${box.left},${box.top}V${box.bottom}H${box.right}`,
    fill: 'none',
    stroke: inks.frame,
    class: 'frame',
  });
  const frame = {
    ...box,
    x: xScale,
    y: yScaleOf(y, box.top, box.bottom),
    layer: sheet.clipped(grown(box, 1)),
    footTop: bottom + 8,
  };
  panel.draw(frame);
  return frame.footTop;
}

function drawXTicks(sheet, x, scale, {left, top, right, bottom}) {
  const ticks = ticksOf(x, Math.max((right - left - (x.endRoom ?? 0)) / 56, 2)).map((value) => {
    const text = tickText(x, value);
    const size = textWidth(text);
    // A label at an end moves inwards, away from the next panel.
    const at = clamp(scale(value), left - 10 + size / 2, right + 10 - size / 2);
    return {value, text, size, at};
  });
  for (const {value, text, at} of thinned(ticks, 8)) {
    sheet.line(scale(value), top, scale(value), bottom + 4, {stroke: inks.grid});
    sheet.text(text, at, bottom + 15, {anchor: 'middle', role: 'x-tick'});
  }
  return bottom + 24;
}

// Names are wrapped if that makes them fit their bands, and else stand upright.
function drawNames(sheet, {names}, scale, {left, right, bottom}) {
  const band = (right - left) / names.length - 4;
  const labels = names.map((name) => wrapped(name, band));
  const isLevel =
    widestOf(names.flatMap((name) => name.split(' '))) <= band &&
    labels.every((lines) => lines.length <= 5);
  if (isLevel) {
    labels.forEach((lines, index) =>
      lines.forEach((line, at) =>
        sheet.text(line, scale(index), bottom + 15 + at * lineHeight, {
          anchor: 'middle',
          role: 'x-tick',
        }),
      ),
    );
    return bottom + 8 + lineHeight * d3.max(labels, ({length}) => length);
  }
  const ticks = thinned(
    names.map((name, index) => ({at: scale(index), size: 14, text: shortened(name, 130)})),
    0,
  );
  for (const {at, text} of ticks)
    sheet.text(text, at, bottom + 8, {anchor: 'end', isUpright: true, role: 'x-tick'});
  return bottom + 12 + widestOf(ticks.map(({text}) => text));
}

// Most charts have one panel.
function drawPlot(sheet, {x, y, height = 260}, draw) {
  drawPanels(sheet, {x, y, height, panels: [{draw}]});
}

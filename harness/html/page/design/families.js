// For each code, how many of its candidates miss each target.

function showFamilies(parent) {
  const families = [...groupBy(result.candidates, familyOf)];
  const misses = (field) => (design) =>
    design.reasons.some((reason) => missedField(reason) === field);
  const columns = [
    ...Object.keys(designTargets()).map((field) => ({
      name: `${scoreName(field).name} ${targetText(field).replaceAll('\u00a0', ' ')}`,
      holds: misses(field),
    })),
    {name: 'Timeout, training or other', holds: misses(null)},
    {name: 'None: it passes', holds: (design) => design.passes, isGood: true},
  ].filter((column) => column.isGood || result.candidates.some(column.holds));

  const drawCell = (sheet, frame, row, column) => {
    const [family, designs] = families[row];
    const {name, holds, isGood} = columns[column];
    const some = designs.filter(holds).length;
    const box = grown(
      {
        left: frame.x(column - 0.5),
        right: frame.x(column + 0.5),
        top: frame.y(row - 0.5),
        bottom: frame.y(row + 0.5),
      },
      -1.5,
    );
    const isAll = some === designs.length;
    const shade = d3.interpolateRgb('#f6f7f9', isGood ? '#2fa57c' : '#e08a5c');
    sheet.box(box, {fill: isAll && !isGood ? '#a8321a' : shade(some / designs.length)});
    sheet.text(isAll ? `all ${count(some)}` : count(some), frame.x(column), frame.y(row), {
      anchor: 'middle',
      role: 'value',
      isBold: isAll,
      colour: isAll && !isGood ? '#fff' : some > 0 ? inks.text : inks.frame,
    });
    sheet.tipOver(box, [
      family,
      `${count(some)} of ${counted(designs.length, 'candidate')} ` +
        (isGood ? 'pass' : `fail on: ${uncapitalized(name)}`),
    ]);
  };
  showFigure(parent, {
    title: 'Which targets each code misses',
    draw: (sheet) => {
      drawNote(
        sheet,
        'The number of candidates that miss each target. One may miss several. ' +
          'A dark cell rules its code out.',
      );
      drawPlot(
        sheet,
        {
          x: {title: 'Target missed', names: columns.map(({name}) => name)},
          y: {title: 'Code', names: families.map(([family]) => family)},
          height: 28 * families.length,
        },
        (frame) => {
          for (const [row, column] of d3.cross(d3.range(families.length), d3.range(columns.length)))
            drawCell(sheet, frame, row, column);
        },
      );
    },
  });
}

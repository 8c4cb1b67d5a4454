// One figure of a sweep, against the key that goes across.

class CurveChart {
  // `quantity` is as in figureNames, with `of(point)` for its figure. It may have a `target`, and
  // the program's `crossings` of that.
  constructor(arrangement, quantity) {
    this.arrangement = arrangement;
    this.quantity = quantity;
    this.x = arrangement.xAxis();
    this.panels = arrangement.panels();
    this.curves = this.panels.flatMap((panel) => panel.curves);
    for (const panel of this.panels) {
      for (const curve of panel.curves) this.readCurve(panel, curve);
    }
    this.figures = this.curves
      .flatMap(({points}) => points.map(({figure}) => figure))
      .filter(Boolean);
    const [least, most] = d3.extent(this.figures, ({value}) => value);
    const isLongTail =
      ['ns', 'us', 'ms'].includes(quantity.unit) && least > 0 && most > 100 * least;
    this.isLog = quantity.isRatio ? most > 0 : isLongTail;
    this.level = quantity.target;
    // The range follows a level that is typed. It must stand still while one is dragged.
    this.levelInRange = quantity.target;
    this.showsAll = false;
  }

  readCurve(panel, curve) {
    const {name, of} = this.quantity;
    curve.style = styleOf(curve.index);
    for (const point of curve.points) {
      point.figure = of(point.source);
      point.tip = () => [
        [curve.label, panel.title, point.label].filter(Boolean).join(', '),
        `${name}: ${figureText(point.figure, this.quantity)}`,
      ];
    }
  }

  wholeRange() {
    const ends = ({value, low, high, basis}) =>
      hasInterval({low, high, basis}) ? [value, low, high] : [value];
    const values = [...this.figures.flatMap(ends), this.levelInRange].filter(isKnown);
    return this.isLog ? logRange(values) : linearRange(values);
  }

  usualRange() {
    if (!this.isLog) return this.wholeRange();
    const tops = this.curves.map(({points}) => d3.max(points, ({figure}) => figure?.value));
    return usualLogRange(this.wholeRange(), tops, this.levelInRange);
  }

  show(parent) {
    const {name} = this.quantity;
    const {across} = this.arrangement.roles;
    this.levelField = input(
      {type: 'text', value: this.level ? exactly(this.level) : '', placeholder: 'none'},
      (field) => this.typeLevel(field),
    );
    const isCut = this.usualRange().min > this.wholeRange().min;
    this.redraw = showFigure(parent, {
      title: across ? `${name} ${this.x.names ? 'by' : 'against'} ${across.title}` : name,
      controls: [
        labelled('Level', this.levelField),
        !isCut
          ? null
          : checkbox('Whole range', (isOn) => {
              this.showsAll = isOn;
              this.redraw();
            }),
      ],
      draw: (sheet) => this.draw(sheet),
    });
  }

  typeLevel(field) {
    const text = field.value.replace(/,(?=\d{3})/g, '').trim();
    const level = text === '' ? undefined : Number(text);
    const isValid = !isKnown(level) || (level >= 1e-290 && level <= 1e290);
    field.setCustomValidity(isValid ? '' : 'A level is a number above 0, such as 1e-15.');
    if (!isValid) return;
    this.level = this.levelInRange = level;
    this.redraw();
  }

  dragLevel(value) {
    if (!(value > 0)) return;
    this.level = Number(value.toPrecision(this.isLog ? 1 : 4));
    this.levelField.value = exactly(this.level);
    this.levelField.setCustomValidity('');
    this.redraw();
  }

  levelText(level) {
    return withUnit(exactly(level), this.quantity.unit);
  }

  crossingsOf({points}) {
    const {target, crossings = []} = this.quantity;
    const key = this.arrangement.roles.across;
    const isOfCurve = (crossing) =>
      crossing.key === key.path &&
      Object.entries(crossing.params).every(
        ([path, value]) => JSON.stringify(value) === JSON.stringify(points[0].source.params[path]),
      );
    return crossingsOf(points, this.level, {
      key,
      isLog: {x: this.x.isLog, y: this.isLog},
      format: (level) => this.levelText(level),
      known: this.level === target ? crossings.filter(isOfCurve) : [],
    });
  }

  draw(sheet) {
    const range = this.showsAll ? this.wholeRange() : this.usualRange();
    const hasCrossings = isKnown(this.level) && !this.x.names;
    for (const curve of this.curves) curve.crossings = hasCrossings ? this.crossingsOf(curve) : [];
    this.drawKey(sheet);
    drawPanels(sheet, {
      x: this.x,
      y: {title: axisTitle(this.quantity), ...range},
      height: this.quantity.target ? 320 : 250,
      panels: this.panels.map(({title: name, curves}) => ({
        title: name,
        draw: (frame) => {
          this.drawCurves(sheet, frame, curves);
          if (this.x.names && curves.length === 1) this.drawValues(sheet, frame, curves[0]);
          if (isKnown(this.level)) this.drawLevel(sheet, frame);
          if (hasCrossings) drawCrossings(sheet, frame, this.level, curves);
        },
      })),
    });
    drawNote(sheet, this.remarks(range).join(' '));
  }

  drawKey(sheet) {
    const entryOf = this.x.names ? markerEntry : curveEntry;
    const named = new Map(this.curves.filter(({label}) => label).map((one) => [one.index, one]));
    const levelName = this.level === this.quantity.target ? 'target' : 'level';
    drawLegend(sheet, [
      ...[...named.values()].map(({label, style}) => entryOf(label, style)),
      isKnown(this.level) && lineEntry(`${levelName} ${this.levelText(this.level)}`, limitLine),
      ...basisEntries(this.figures),
    ]);
  }

  drawCurves(sheet, frame, curves) {
    // Between names nothing is joined, and the marks of one name stand side by side.
    const step = this.x.names ? Math.min(14, (0.7 * (frame.x(1) - frame.x(0))) / curves.length) : 0;
    curves.forEach(({points, style}, at) =>
      drawCurve(sheet, frame, points, style, {
        isJoined: !this.x.names,
        shift: step * (at - (curves.length - 1) / 2),
      }),
    );
  }

  // A few lone marks have room for their values.
  drawValues(sheet, frame, {points}) {
    const room = frame.x(1) - frame.x(0);
    for (const {x, figure} of points.filter((point) => point.figure)) {
      const text = briefText(figure, this.quantity.digits);
      const place = [frame.x(x) + 9, frame.y(figure.value)];
      if (isWithin(frame, ...place) && textWidth(text) + 9 < room / 2)
        sheet.text(text, ...place, {role: 'value'});
    }
  }

  drawLevel(sheet, frame) {
    const y = frame.y(this.level);
    sheet.line(frame.left, y, frame.right, y, {...limitLine, class: 'level'}, frame.layer);
    sheet.handle({...frame, top: y - 6, bottom: y + 6}, 'ns-resize', (x, to) =>
      this.dragLevel(frame.y.invert(clamp(to, frame.top, frame.bottom))),
    );
  }

  remarks(range) {
    const howMany = (test) => (this.isLog ? this.figures.filter(test).length : 0);
    const zeros = howMany(({value}) => value === 0);
    const below = howMany(({value}) => value > 0 && value < range.min);
    return [
      ...this.arrangement.omissions(),
      ...this.panels.flatMap((panel) => (this.x.names ? [] : coincidences(panel, range))),
      below > 0 && `Below the axis: ${counted(below, 'point')}.`,
      zeros > 0 && `At 0, which this axis cannot show: ${counted(zeros, 'point')}.`,
      this.figures.some(({basis}) => basis === 'approximate') && 'The values are approximate.',
      this.curves.some(({crossings}) => crossings.some(({isEstimate}) => isEstimate)) &&
        '"Near" is read off the straight line between two points.',
    ].filter(Boolean);
  }
}

// A chart for each quantity that some point has. Those with panels or a target get a whole row.
function showCurveCharts(parent, arrangement, quantities) {
  let pair = null;
  for (const quantity of quantities) {
    const chart = new CurveChart(arrangement, quantity);
    if (chart.figures.length === 0) continue;
    const isWide = chart.panels.length > 1 || quantity.target || quantities.length === 1;
    pair = isWide ? null : (pair ?? add(parent, 'div', 'pair'));
    chart.show(pair ?? parent);
  }
}

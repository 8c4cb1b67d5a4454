// A port's counts beside the fitted ones, and what follows for the codewords that fail.

const fitStyles = {
  observed: {fill: '#9cc7e4'},
  fitted: {...styleOf(0), colour: '#d55e00'},
  predicted: {colour: '#6b4c9a', shape: d3.symbolSquare, size: 60},
  straightLine: {colour: '#00845f', shape: d3.symbolDiamond, size: 50},
};
const fewestCodewordsDrawn = 1e-12;

// `fit` is the port's, or that for its other code.
function showFit(parent, port, fit) {
  const names = fit.bins.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  const {value, low, high, basis} = fit.codeword_error_ratio;
  const inCodewords = (ratio) => ratio * fit.codewords;
  const predicted = fit.predicts && {
    value: inCodewords(value),
    low: inCodewords(low),
    high: inCodewords(high),
    basis,
  };
  const straightLine = isKnown(fit.straight_line_ratio) && inCodewords(fit.straight_line_ratio);
  const range = logRange([
    0.5,
    ...fit.observed,
    ...(predicted ? [predicted.low, predicted.value] : []),
  ]);
  // The prediction stays in view, however far down it is.
  range.min = Math.max(range.min, Math.min(fewestCodewordsDrawn, predicted.value / 100 || 1));
  const isLineDrawn = straightLine >= range.min && straightLine <= range.max;

  const draw = (sheet) => {
    drawNote(sheet, fitVerdict(fit));
    drawLegend(sheet, [
      boxEntry('observed', fitStyles.observed),
      curveEntry('fitted', fitStyles.fitted),
      predicted && markerEntry('predicted', fitStyles.predicted),
      ...basisEntries(predicted ? [predicted] : []),
      isLineDrawn && markerEntry("SONiC's line", fitStyles.straightLine),
    ]);
    const x = {title: 'Bad symbols in a codeword', names: [...names, '>t']};
    drawPlot(sheet, {x, y: {title: 'Codewords', ...range}, height: 320}, (frame) => {
      drawBins(sheet, frame, fit, x.names);
      const beyond = (figure, style, tip) =>
        drawCurve(sheet, frame, [{x: names.length, figure, tip}], style);
      if (predicted) beyond(predicted, fitStyles.predicted, ['Predicted', predictionText(fit)]);
      if (isLineDrawn)
        beyond({value: straightLine}, fitStyles.straightLine, ["SONiC's line", lineText(fit)]);
    });
    if (straightLine !== false && !isLineDrawn)
      drawNote(sheet, `SONiC's line is off this axis: ${lineText(fit)}.`);
  };
  showFigure(parent, {
    title: `FEC histogram of ${port.fullName}, fitted as ${codeName(fit)}`,
    draw,
    conditions:
      `${port.file}: ${counted(fit.codewords, 'codeword')} of ${codeName(fit)}, taken ` +
      `to have an interleave of ${fit.fec.interleave}`,
  });
}

const predictionText = (fit) =>
  `${figureText(fit.codeword_error_ratio, {digits: 2})} of the codewords are uncorrectable`;
const lineText = (fit) => `${number(fit.straight_line_ratio, 2)} of the codewords`;

// A saved chart leaves the page's warnings behind, so it carries this one.
function fitVerdict(fit) {
  if (!fit.predicts) return `There is no prediction, since ${fit.why_no_prediction}.`;
  const isPoor = isKnown(fit.goodness.p_value) && fit.goodness.p_value < 0.01;
  return (
    `Predicted: ${predictionText(fit)}.` +
    (isPoor ? ' The fit is poor: it misses the counts by more than chance explains.' : '')
  );
}

function drawBins(sheet, frame, fit, names) {
  const tipOf = (bin) =>
    bin === fit.bins.length
      ? [
          'Uncorrectable',
          `Observed: ${isKnown(fit.uncorrectable) ? count(fit.uncorrectable) : 'not in the dump'}`,
        ]
      : [
          `Bad symbols: ${names[bin]}`,
          `Observed: ${count(fit.observed[bin])}`,
          `Fitted: ${number(fit.fitted[bin])}`,
        ];
  [...fit.observed, fit.uncorrectable ?? 0].forEach((codewords, bin) =>
    sheet.tipOver(drawColumn(sheet, frame, bin, codewords, fitStyles.observed), tipOf(bin)),
  );
  const fitted = fit.bins.map((range, bin) => ({
    x: bin,
    figure: {value: fit.fitted[bin]},
    tip: tipOf(bin),
  }));
  drawCurve(sheet, frame, fitted, fitStyles.fitted);
}

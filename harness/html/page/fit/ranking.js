// The worst ports of a fleet, by their risk.

const mostPortsRanked = 24;

const riskStyles = {
  prediction: {label: 'predicted, with its 95% interval', ...styleOf(0)},
  count: {label: 'counted by the port', ...styleOf(1)},
  extrapolation: {label: 'extrapolated, and good only for ranking', ...styleOf(2), isHollow: true},
};

function showRanking(parent, ports) {
  const shown = ports.slice(0, mostPortsRanked);
  const intervalOf = (port) => (port.risk_basis === 'prediction' ? port.codeword_error_ratio : {});
  const range = logRange(shown.flatMap((port) => [port.risk, intervalOf(port).high]));
  range.min = Math.max(range.min, range.max * 1e-30);
  const isDrawn = (port) => port.risk >= range.min;

  const drawPort = (sheet, frame, port, row) => {
    const style = riskStyles[port.risk_basis];
    const y = frame.y(row);
    const {low, high} = intervalOf(port);
    sheet.line(frame.left, y, frame.right, y, {stroke: inks.grid}, frame.layer);
    if (high > low)
      drawInterval(sheet, [frame.x(low), y], [frame.x(high), y], style.colour, frame.layer);
    if (isDrawn(port)) drawMarker(sheet, frame.x(port.risk), y, style);
    sheet.tipOver({...frame, top: y - 10, bottom: y + 10}, [
      port.fullName,
      `Risk: ${number(port.risk, 2)} (${port.risk_basis})`,
      `Raw BER: ${number(port.raw_ber, 2)}`,
    ]);
  };
  const draw = (sheet) => {
    drawLegend(
      sheet,
      Object.entries(riskStyles).map(
        ([basis, style]) =>
          shown.some((port) => port.risk_basis === basis) && markerEntry(style.label, style),
      ),
    );
    drawPlot(
      sheet,
      {
        x: {title: 'Risk: the share of codewords that are uncorrectable', ...range},
        y: {title: 'Port', names: shown.map((port) => port.fullName)},
        height: 20 * shown.length + 8,
      },
      (frame) => shown.forEach((port, row) => drawPort(sheet, frame, port, row)),
    );
    const below = shown.filter((port) => !isDrawn(port)).length;
    if (below > 0) drawNote(sheet, `Below the start of the axis: ${counted(below, 'port')}.`);
  };
  const all = shown.length === ports.length;
  showFigure(parent, {
    draw,
    title: all ? 'The ports, by risk' : `The ${shown.length} worst of ${count(ports.length)} ports`,
  });
}

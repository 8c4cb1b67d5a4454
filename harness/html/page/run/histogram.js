// The FEC histograms of the ports.

const histogramFills = [{fill: '#0b4f8a'}, {fill: '#f0a878'}, {fill: '#fff', stroke: '#00845f'}];

function showHistogram(parent, run) {
  const {ports} = run;
  if (ports[0].fec_histogram.length === 0) return;
  const binsOf = (port) => [...port.fec_histogram, port.codewords_uncorrectable];
  const own = (port) => ({name: port.name, bins: binsOf(port)});
  // Trunks may have another code, and then their bins mean something else.
  const alike = ports.filter((port) => port.fec_histogram.length === ports[0].fec_histogram.length);
  const sum = {
    name: alike.length === ports.length ? 'all ports' : "all ports with the GPUs' code",
    bins: d3.transpose(alike.map(binsOf)).map((counts) => d3.sum(counts)),
  };
  const series =
    ports.length === 2 ? ports.map(own) : [sum, ...byRawBer(alike).slice(0, 2).map(own)];
  const names = [...ports[0].fec_histogram.keys(), '>t'].map(String);

  showRunFigure(parent, run, {
    title: 'FEC histograms',
    draw: (sheet) => {
      drawNote(
        sheet,
        ports.length === 2
          ? 'As each port received them.'
          : 'All ports together, and the two with the highest raw BER.',
      );
      drawLegend(
        sheet,
        series.map(({name}, index) => boxEntry(name, histogramFills[index])),
      );
      drawPlot(
        sheet,
        {
          x: {title: 'Bad symbols in a codeword', names},
          height: 220,
          y: {title: 'Codewords', ...logRange([1, ...series.flatMap(({bins}) => bins)]), min: 0.5},
        },
        (frame) =>
          series.forEach(({name, bins}, index) =>
            bins.forEach((codewords, bin) => {
              const place = {series: index, of: series.length};
              sheet.tipOver(
                drawColumn(sheet, frame, bin, codewords, histogramFills[index], place),
                [name, `${counted(codewords, 'codeword')} with ${names[bin]} bad symbols`],
              );
            }),
          ),
      );
    },
  });
}

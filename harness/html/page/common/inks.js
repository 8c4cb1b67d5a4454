// The colours of all in a chart that is not data.

const inks = {
  text: '#1c2430',
  muted: '#566070',
  grid: '#e6eaef',
  frame: '#9aa3af',
  alarm: '#b42318',
};

// What a chart is drawn on, from the top down. Styles are attributes, so a saved SVG needs no
// style sheet.

const sheetMargin = 16;
let clipsMade = 0;

class Sheet {
  constructor(svg, width) {
    svg.replaceChildren();
    this.svg = d3.select(svg).attr('font-family', chartFont).attr('font-size', textSize);
    this.width = width;
    this.left = sheetMargin;
    this.right = width - sheetMargin;
    this.y = sheetMargin; // The top of the free space.
    this.spots = [];
    this.areas = [];
    this.handles = [];
    this.shape('rect', {width: '100%', height: '100%', fill: '#fff'});
  }

  shape(tag, attributes, layer = this.svg) {
    const node = layer.append(tag);
    for (const [name, value] of Object.entries(attributes))
      node.attr(name, typeof value === 'number' ? Math.round(value * 100) / 100 : value);
    return node;
  }

  line(x1, y1, x2, y2, attributes, layer) {
    return this.shape('line', {x1, y1, x2, y2, stroke: inks.frame, ...attributes}, layer);
  }

  // A box is {left, top, right, bottom}.
  box({left, top, right, bottom}, attributes, layer) {
    const place = {x: left, y: top, width: right - left, height: bottom - top};
    return this.shape('rect', {...place, ...attributes}, layer);
  }

  // A layer that shows only what is within the box.
  clipped(box) {
    const id = `clip${++clipsMade}`;
    this.box(box, {}, this.shape('clipPath', {id}));
    return this.shape('g', {'clip-path': `url(#${id})`});
  }

  // `y` is the middle of the line. Upright text reads from the bottom up.
  text(text, x, y, {size = textSize, isBold, colour = inks.text, anchor, isUpright, role} = {}) {
    const transform = isUpright ? `rotate(-90 ${x.toFixed(2)} ${y.toFixed(2)})` : null;
    return this.shape('text', {
      x,
      y: y + 0.35 * size,
      transform,
      fill: colour,
      class: role,
      'text-anchor': anchor,
      'font-size': size === textSize ? null : size,
      'font-weight': isBold ? 'bold' : null,
    }).text(text.replace(/[\u0000-\u001f\ufffe\uffff]/g, ' ')); // XML has no such characters.
  }

  paragraph(text, style = {}) {
    const height = (style.size ?? textSize) + 5;
    for (const line of wrapped(text, this.right - this.left, style)) {
      this.text(line, this.left, this.y + height / 2, style);
      this.y += height;
    }
  }

  // Tooltips. `lines` may be a function, to put off the work. Where spots cover each other, those
  // of the highest rank are named.
  tipAt(x, y, lines, {rank = 0, radius = 4} = {}) {
    this.spots.push({x, y, lines, rank, radius});
  }

  tipOver(box, lines) {
    this.areas.push({box, lines});
  }

  // Dragging from within the box calls `move(x, y)`.
  handle(box, cursor, move) {
    this.handles.push({box, cursor, move});
  }

  finish() {
    const height = Math.ceil(this.y + sheetMargin / 2);
    this.svg
      .attr('width', this.width)
      .attr('height', height)
      .attr('viewBox', `0 0 ${this.width} ${height}`);
  }
}

const isWithin = ({left, top, right, bottom}, x, y) =>
  x >= left - 0.5 && x <= right + 0.5 && y >= top - 0.5 && y <= bottom + 0.5;

const grown = ({left, top, right, bottom}, by) => ({
  left: left - by,
  top: top - by,
  right: right + by,
  bottom: bottom + by,
});

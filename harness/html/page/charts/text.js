// Text in a chart. SVG neither wraps nor shortens it, so it is measured here.

const chartFont = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const textSize = 12;
const lineHeight = 16;
const ruler = document.createElement('canvas').getContext('2d');

function textWidth(text, {size = textSize, isBold = false} = {}) {
  ruler.font = `${isBold ? 'bold ' : ''}${size}px ${chartFont}`;
  return ruler.measureText(text).width;
}

const widestOf = (texts, style) => d3.max(texts, (text) => textWidth(text, style)) ?? 0;

// The longest start of `text` that fits, and at least one character.
function startThatFits(text, width, style) {
  const letters = [...text];
  let [fits, tooLong] = [1, letters.length + 1];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >> 1;
    if (textWidth(letters.slice(0, middle).join(''), style) <= width) fits = middle;
    else tooLong = middle;
  }
  return letters.slice(0, fits).join('');
}

// It drops the middle, since names often differ only at their ends.
function shortened(text, width, style) {
  if (textWidth(text, style) <= width) return text;
  const reversed = (letters) => [...letters].reverse().join('');
  const half = (width - textWidth('…', style)) / 2;
  const end = reversed(startThatFits(reversed(text), half, style));
  return `${startThatFits(text, half, style)}…${end}`;
}

function wrapped(text, width, style) {
  const lines = [];
  for (let word of text.split(' ')) {
    if (lines.length > 0 && textWidth(`${lines.at(-1)} ${word}`, style) <= width) {
      lines[lines.length - 1] += ` ${word}`;
      continue;
    }
    while (word) {
      lines.push(textWidth(word, style) <= width ? word : startThatFits(word, width, style));
      word = word.slice(lines.at(-1).length);
    }
  }
  return lines;
}

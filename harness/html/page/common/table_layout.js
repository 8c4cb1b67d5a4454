// Tables that fit the page. One that is too wide is split by columns, and each piece repeats the
// columns that name a row.

const longestWholeCell = 22;
const longestWord = 30;

// A browser would break 1e-6 and --code at their hyphens.
function withWholeNumbers(text) {
  return text
    .split(/(\d[\d.]{0,20}e-\d{1,3}|--[a-z-]{1,24})/)
    .map((piece, at) => (at % 2 === 1 ? element('span', 'whole', piece) : piece));
}

function tableCell(tag, text = '') {
  const hasLongWord = text.split(' ').some((word) => word.length > longestWord);
  const style = text.length <= longestWholeCell ? 'whole' : hasLongWord ? 'unbroken' : 'prose';
  return element(tag, style, ...(text ? withWholeNumbers(text) : []));
}

function showFacts(parent, rows) {
  const row = ([label, ...texts]) =>
    element('tr', '', tableCell('th', label), ...texts.map((text) => tableCell('td', text)));
  return add(parent, 'table', 'facts', ...rows.map(row));
}

function tableOf(columns, headOf, rows) {
  const row = (cells) =>
    element('tr', '', ...columns.map((column) => tableCell('td', cells[column])));
  return element(
    'table',
    '',
    element('thead', '', element('tr', '', ...columns.map(headOf))),
    element('tbody', '', ...rows.map(row)),
  );
}

// Shares the columns after the keys among the fewest pieces that fit, as evenly as it can.
function splitColumns(widths, keyColumns, room) {
  const fill = (limit) => {
    const pieces = [[]];
    let used = 0;
    for (const column of d3.range(keyColumns, widths.length)) {
      if (used > 0 && used + widths[column] > limit) {
        pieces.push([]);
        used = 0;
      }
      pieces.at(-1).push(column);
      used += widths[column];
    }
    return pieces;
  };
  let limit = room - d3.sum(widths.slice(0, keyColumns));
  const fewest = fill(limit).length;
  while (limit > 20 && fill(limit - 20).length === fewest) limit -= 20;
  return fill(limit).map((piece) => [...d3.range(keyColumns), ...piece]);
}

function layOutTable(into, columnCount, headOf, rows, keyColumns) {
  const whole = tableOf(d3.range(columnCount), headOf, rows);
  into.replaceChildren(whole);
  const room = into.clientWidth;
  if (whole.offsetWidth <= room) return;
  const widths = [...whole.rows[0].cells].map((cell) => cell.offsetWidth + 1);
  const fits = (keys) => d3.sum(widths.slice(0, keys)) + d3.max(widths.slice(keys)) <= room;
  let keys = Math.min(keyColumns, columnCount - 1);
  while (keys > 0 && !fits(keys)) --keys;
  into.replaceChildren(
    ...splitColumns(widths, keys, room).map((columns) => tableOf(columns, headOf, rows)),
  );
}

// A table of any length. A long one gets a filter and pages.

// With `sortKeyOf(row index, column)`, a click on a title sorts by that column.
function showTable(parent, titles, rows, {keyColumns = 1, pageRows = 50, sortKeyOf} = {}) {
  const box = add(parent, 'div', 'table');
  const state = {words: [], page: 0, sortedBy: null, isDescending: false};
  const change = (changes) => {
    Object.assign(state, {page: 0}, changes);
    layOut();
  };
  const pager = rows.length > pageRows ? addPager(box, state, change) : null;
  const into = add(box, 'div');

  const headOf = (column) => {
    if (!sortKeyOf) return element('th', '', titles[column]);
    const isSorted = state.sortedBy === column;
    const head = element(
      'th',
      '',
      button(titles[column], () =>
        change({sortedBy: column, isDescending: isSorted && !state.isDescending}),
      ),
    );
    if (isSorted) head.setAttribute('aria-sort', state.isDescending ? 'descending' : 'ascending');
    return head;
  };
  const layOut = () => {
    const chosen = chooseRows(rows, state, sortKeyOf);
    const first = state.page * pageRows;
    const shown = chosen.slice(first, first + pageRows).map((index) => rows[index]);
    pager?.(first, first + shown.length, chosen.length);
    layOutTable(into, titles.length, headOf, shown, keyColumns);
  };
  followWidth(into, layOut);
  return box;
}

// The indexes of the rows that hold every word of the filter, in order.
function chooseRows(rows, {words, sortedBy, isDescending}, sortKeyOf) {
  const matches = (index) => {
    const text = rows[index].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const chosen = words.length > 0 ? d3.range(rows.length).filter(matches) : d3.range(rows.length);
  if (sortedBy === null) return chosen;
  const keys = rows.map((row, index) => sortKeyOf(index, sortedBy));
  const compare = isDescending ? d3.descending : d3.ascending;
  return chosen.sort(
    (one, other) => isKnown(keys[other]) - isKnown(keys[one]) || compare(keys[one], keys[other]),
  );
}

// Returns the function that tells it which rows are shown.
function addPager(parent, state, change) {
  const filter = input({type: 'search', placeholder: 'words that a row must hold'}, ({value}) =>
    change({words: value.toLowerCase().split(/\s+/).filter(Boolean)}),
  );
  const previous = button('Previous', () => change({page: state.page - 1}));
  const next = button('Next', () => change({page: state.page + 1}));
  const status = element('span', 'status');
  add(
    parent,
    'div',
    'controls',
    labelled('Filter', filter),
    element('span', 'buttons', previous, next),
    status,
  );
  return (first, end, total) => {
    previous.disabled = first === 0;
    next.disabled = end === total;
    status.textContent =
      total === 0 ? 'No row matches' : `Rows ${first + 1} to ${end} of ${count(total)}`;
  };
}

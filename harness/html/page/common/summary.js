// The blocks that the terminal prints. A page places them by part, and `showRest` sees to it that
// none is lost.

class Summary {
  constructor(blocks) {
    this.parts = groupBy(blocks, (block) => block.part);
  }

  has(part) {
    return this.parts.has(part);
  }

  // For blocks that are shown later, or only on demand.
  take(part) {
    const blocks = this.parts.get(part) ?? [];
    this.parts.delete(part);
    return blocks;
  }

  show(parent, ...parts) {
    for (const part of parts) showBlocks(parent, this.take(part));
  }

  showRest(parent) {
    this.show(parent, ...this.parts.keys());
  }
}

function showBlocks(parent, blocks) {
  for (const block of blocks) showBlock(parent, block).dataset.part = block.part;
}

function showBlock(parent, {kind, text, titles, rows, key_columns: keyColumns}) {
  switch (kind) {
    case 'lead':
      return add(parent, 'p', 'lead', ...withWholeNumbers(text));
    case 'heading':
      return add(parent, 'h3', '', text);
    case 'warning':
      return add(parent, 'p', 'warning', element('b', '', 'Warning: '), ...withWholeNumbers(text));
    case 'verbatim':
      return add(parent, 'pre', '', text);
    case 'facts':
      return showFacts(parent, rows);
    case 'table':
      return showTable(parent, titles, rows, {keyColumns});
    default:
      return add(parent, 'p', '', ...withWholeNumbers(text));
  }
}

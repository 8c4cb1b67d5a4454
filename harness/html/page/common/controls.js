// Buttons and fields.

function button(text, onClick) {
  const node = element('button', '', text);
  node.addEventListener('click', onClick);
  return node;
}

function input(properties, onInput) {
  const node = Object.assign(element('input'), properties);
  node.addEventListener('input', () => onInput(node));
  return node;
}

const labelled = (text, control) => element('label', '', text, control);

// `onChange` gets the index of the option.
function choice(text, options, chosen, onChange) {
  const node = element('select', '', ...options.map((option) => element('option', '', option)));
  node.selectedIndex = chosen;
  node.addEventListener('change', () => onChange(node.selectedIndex));
  return labelled(text, node);
}

function checkbox(text, onChange) {
  return element(
    'label',
    '',
    input({type: 'checkbox'}, (box) => onChange(box.checked)),
    text,
  );
}

// Shows one of `options` at a time, by `fill(into, index)`.
function showOneOf(parent, text, options, first, fill) {
  const controls = options.length > 1 ? add(parent, 'div', 'controls') : null;
  const into = add(parent, 'div');
  const show = (index) => {
    into.replaceChildren();
    fill(into, index);
  };
  controls?.append(choice(text, options, first, show));
  show(first);
}

// One fault at a time, in symbols and in flits.

function showCloseUps(parent, run) {
  const closeUps = run.view.close_ups.filter(
    ({replay, errors}) => replay?.arrows.length > 0 || errors?.blocks.length > 0,
  );
  if (closeUps.length === 0) return;
  add(parent, 'h2', '', 'One fault, close up');
  const first = Math.max(
    closeUps.findIndex(({replay}) => replay),
    0,
  );
  showOneOf(
    parent,
    'Fault',
    closeUps.map(({fault}) => fault),
    first,
    (into, index) => {
      const {fault, replay, errors} = closeUps[index];
      if (errors?.blocks.length > 0)
        showBurstMap(into, run, fault, errors, replay?.since ?? 'the fault struck');
      if (replay?.arrows.length > 0) showReplay(into, run, fault, replay);
    },
  );
}

// Decides which nodes get a box of their own, and which share one: a loop, a run of control flow, data, or a trap.
//
// An item is a loop with its `items`, or a cell: an anchor with its nodes and traps. Its `weight` is the number of
// boxes that it needs when open, and `leastWeight` when folded as far as it can be.

const MOST_BOXES = isRecording ? 240 : 140;
const FEW_BOXES = 12;
const MOST_PHIS = 48;
// A long sequence is cut into about this many runs.
const RUNS = 10;

const outlinedLoop = (node) => (node.anchor?.loop?.isMethod ? undefined : node.anchor?.loop);
const nodesIn = (item) => (item.items ? item.items.flatMap(nodesIn) : [item.nodes, ...(item.traps ?? [])].flat());

// The items outside all loops. `nodes` are in order.
function itemsOf(nodes) {
  const [top, loops, cells, traps] = [{ items: [] }, new Map(), new Map(), new Map()];
  const itemOf = (loop) => {
    if (!loop || loop.isMethod) return top;
    if (!loops.has(loop)) itemOf(loop.parent).items.push(loops.set(loop, { loop, items: [] }).get(loop));
    return loops.get(loop);
  };
  for (const node of nodes) {
    const { anchor } = node;
    const source = anchor?.trap && cells.get(anchor.trap.source);
    if (source) {
      if (!traps.has(anchor.trap)) source.traps.push(traps.set(anchor.trap, []).get(anchor.trap));
      traps.get(anchor.trap).push(node);
    } else {
      if (!cells.has(anchor)) itemOf(anchor?.loop).items.push(cells.set(anchor, { anchor, nodes: [], traps: [] }).get(anchor));
      cells.get(anchor).nodes.push(node);
    }
  }
  return top.items;
}

function weigh(item, pinned) {
  if (item.items) {
    item.items.forEach((inner) => weigh(inner, pinned));
    const isPinned = item.items.some((inner) => inner.isPinned);
    return Object.assign(item, { weight: sum(item.items, (inner) => inner.weight), leastWeight: 1, isPinned });
  }
  const leading = item.nodes.filter((node) => node.isControl || node.kind === "phi").length;
  const traps = item.traps.length;
  const leastWeight = Math.min(item.nodes.length, leading + 1) + traps;
  Object.assign(item, { weight: item.nodes.length + traps, leastWeight, isPinned: nodesIn(item).some((node) => pinned.has(node)) });
}

// Splits `list` into what is kept, and the runs in between. A run of one is kept too.
function keptAndRuns(list, isKept, longest) {
  const stretches = [[]];
  list.forEach((each, at) => {
    if (isKept(each, at)) return stretches.push([each], []);
    if (stretches.at(-1).length >= longest) stretches.push([]);
    stretches.at(-1).push(each);
  });
  return [stretches.filter((run) => run.length === 1).flat(), stretches.filter((run) => run.length > 1)];
}

// What to pin so that a fold opens: all of a short one, and points along a long one.
function openers(firsts, weight) {
  const stride = weight <= MOST_BOXES / 2 ? 1 : Math.ceil(firsts.length / RUNS);
  return firsts.filter((_, at) => at % stride === 0);
}

// Returns the nodes that are shown singly, and the folds. `closed` holds the ids of loops that the user has folded.
function fold(nodes, pinned, closed) {
  const [single, folds] = [[], []];

  function showCell({ anchor, nodes, traps }, isOpen) {
    const isKept = (node, at) =>
      isOpen || node === anchor || node.isControl || pinned.has(node) || (node.kind === "phi" && at <= MOST_PHIS);
    const [kept, runs] = keptAndRuns(nodes, isKept, Infinity);
    kept.forEach((node) => single.push(node));
    for (const run of runs) folds.push({ kind: "data", nodes: run, anchor, openers: run.slice(0, MOST_PINNED) });
    for (const trap of traps) {
      if (trap.some((node) => pinned.has(node))) trap.forEach((node) => single.push(node));
      else folds.push({ kind: "trap", nodes: trap, loop: outlinedLoop(trap[0]), openers: trap.slice(0, 1) });
    }
  }

  function showItems(items, loop, budget) {
    const ends = new Set(loop ? [loop.head, ...lastControlsOf(loop).flatMap((node) => [node, ...node.predecessors])] : []);
    const reach = items.filter((item) => item.isPinned).length <= RUNS ? 2 : 0;
    const isKept = (item, at) =>
      at === 0 || (!item.items && !item.anchor) || ends.has(item.anchor) ||
      items.slice(Math.max(0, at - reach), at + reach + 1).some((near) => near.isPinned);
    const fits = sum(items, (item) => item.leastWeight) <= budget;
    const [kept, runs] = fits ? [items, []] : keptAndRuns(items, isKept, Math.max(RUNS, items.length / RUNS));
    for (const run of runs) {
      const firsts = run.filter((item) => !item.items).map((item) => item.nodes[0]);
      const nodes = run.flatMap(nodesIn);
      const points = firsts.length ? firsts : run.map((item) => nodesIn(item)[0]);
      folds.push({ kind: "run", nodes, loop, openers: openers(points, sum(run, (item) => item.leastWeight)) });
    }
    let spare = budget - runs.length - sum(kept, (item) => item.leastWeight);
    const wanted = kept.filter((item) => item.isPinned);
    const share = Math.max(FEW_BOXES, budget / Math.max(1, wanted.filter((item) => item.items).length));
    const cellsFirst = (a, b) => Boolean(a.items) - Boolean(b.items);
    for (const item of [...wanted, ...kept.filter((item) => !item.isPinned).sort(cellsFirst)]) {
      const extra = item.weight - item.leastWeight;
      const hasRoom = extra <= Math.max(0, spare);
      if (!item.items) {
        showCell(item, hasRoom);
        if (hasRoom) spare -= extra;
      } else if ((hasRoom || item.isPinned) && !closed.has(item.loop.id)) {
        showItems(item.items, item.loop, hasRoom ? item.weight : share);
        spare -= hasRoom ? extra : share;
      } else {
        const nodes = nodesIn(item);
        folds.push({ kind: "loop", nodes, loop, folded: item.loop, openers: nodes.slice(0, 1) });
      }
    }
  }

  const items = itemsOf(nodes);
  items.forEach((item) => weigh(item, pinned));
  showItems(items, undefined, MOST_BOXES);
  return { single, folds };
}

// Decides which nodes get a box of their own, and which share one: a loop, a run of control flow, data, or a trap.
//
// An item is a loop with its `items`, or a cell: an anchor with its nodes and traps. Its `weight` is the number of
// boxes that it needs when open, and `leastWeight` when folded as far as it can be.

const MOST_BOXES = isRecording ? 400 : 160;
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
      if (!cells.has(anchor))
        itemOf(anchor?.loop).items.push(cells.set(anchor, { anchor, nodes: [], traps: [] }).get(anchor));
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
  Object.assign(item, {
    weight: item.nodes.length + traps,
    leastWeight,
    isPinned: nodesIn(item).some((node) => pinned.has(node)),
  });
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

// The nodes that had a box in the scene `before`, and the new ones below those. Undefined if that won't do.
function stillOpen(nodes, before) {
  const wasOpen = new Map(before.nodes.map((node) => [node.id, Boolean(before.boxOf.get(node).node)]));
  const isOpen = new Map();
  for (const node of nodes) {
    const above = node.anchor === node ? (node.idom ?? node.predecessors[0]) : node.anchor;
    isOpen.set(node, wasOpen.get(node.id) ?? (!node.anchor?.trap && (isOpen.get(above) ?? true)));
  }
  const open = nodes.filter((node) => isOpen.get(node));
  return open.length <= 1.5 * MOST_BOXES && open.some((node) => wasOpen.has(node.id)) ? open : undefined;
}

// Returns the nodes that are shown singly, and the folds. `closed` holds the ids of loops that the user has folded.
// With a `mostBoxes` of 0, only what is pinned is open.
function fold(nodes, pinned, closed, mostBoxes) {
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
    const ends = new Set(
      loop ? [loop.head, ...lastControlsOf(loop).flatMap((node) => [node, ...node.predecessors])] : [],
    );
    const reach = budget > 2 * FEW_BOXES && items.filter((item) => item.isPinned).length <= RUNS ? 2 : 0;
    const hasFewLoops = items.filter((item) => item.items).length <= RUNS;
    const isKept = (item, at) =>
      at === 0 ||
      (item.items && hasFewLoops) ||
      (!item.items && !item.anchor) ||
      ends.has(item.anchor) ||
      items.slice(Math.max(0, at - reach), at + reach + 1).some((near) => near.isPinned);
    const fits = sum(items, (item) => item.leastWeight) <= budget;
    const [kept, runs] = fits ? [items, []] : keptAndRuns(items, isKept, Math.max(4 * RUNS, items.length / RUNS));
    for (const run of runs) {
      const firsts = run.filter((item) => !item.items).map((item) => item.nodes[0]);
      const nodes = run.flatMap(nodesIn);
      const points = firsts.length ? firsts : run.map((item) => nodesIn(item)[0]);
      folds.push({
        kind: "run",
        nodes,
        loop,
        openers: openers(
          points,
          sum(run, (item) => item.leastWeight),
        ),
      });
    }
    let spare = budget - runs.length - sum(kept, (item) => item.leastWeight);
    const wanted = kept.filter((item) => item.isPinned);
    const loopsIn = (list) => Math.max(1, list.filter((item) => item.items).length);
    const share = mostBoxes && Math.max(FEW_BOXES, budget / loopsIn(wanted));
    // One of a few loops is worth opening even if what is in it must be folded.
    const isWorthOpening = (item) => item.isPinned || spare / loopsIn(kept) >= 3 * FEW_BOXES;
    // Small cells get room first, then loops, and then large heaps of data.
    const turn = (item) => (item.items ? 1 : item.weight <= 2 * FEW_BOXES ? 0 : 2);
    for (const item of [...wanted, ...kept.filter((item) => !item.isPinned).sort((a, b) => turn(a) - turn(b))]) {
      const extra = item.weight - item.leastWeight;
      const hasRoom = extra <= Math.max(0, spare);
      if (!item.items) {
        showCell(item, hasRoom);
        if (hasRoom) spare -= extra;
      } else if ((hasRoom || isWorthOpening(item)) && !closed.has(item.loop.id)) {
        const before = single.length + folds.length;
        showItems(item.items, item.loop, hasRoom ? item.weight : item.isPinned ? share : spare / loopsIn(kept));
        spare -= single.length + folds.length - before - 1;
      } else {
        const nodes = nodesIn(item);
        folds.push({ kind: "loop", nodes, loop, folded: item.loop });
      }
    }
  }

  const items = itemsOf(nodes);
  items.forEach((item) => weigh(item, pinned));
  showItems(items, undefined, mostBoxes);
  return { single, folds };
}

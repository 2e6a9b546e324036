// The order in which nodes stand from top to bottom, and the anchor beside which each is drawn.

// The longest path to a Halt that counts as a trap: a projection, a call, its projection, a Catch and its own.
const TRAP_LENGTH = 6;

// Each node after all that `next` leads to, except in a cycle.
function postorder(starts, next) {
  const [order, seen] = [[], new Set()];
  for (const start of starts) {
    const pending = [[start, false]];
    while (pending.length) {
      const [node, isFinished] = pending.pop();
      if (isFinished) order.push(node);
      if (seen.has(node)) continue;
      seen.add(node);
      pending.push([node, true]);
      for (const other of next(node)) if (!seen.has(other)) pending.push([other, false]);
    }
  }
  return order;
}

// Back from `end` to a merge, or to the projection of a branch.
function straightPathTo(end) {
  const path = [end];
  const goesOn = ({ predecessors }) => predecessors.length === 1 && predecessors[0].successors.length === 1;
  while (path.length < TRAP_LENGTH && goesOn(path[0])) path.unshift(path[0].predecessors[0]);
  return path;
}

// A trap is a straight path from a branch to a Halt. Where several merge first, what they share goes with the first.
function markTraps(halt) {
  const shared = straightPathTo(halt);
  const merging = shared[0].predecessors.filter((node) => node.successors.length === 1);
  const paths = shared[0].predecessors.length > 1 ? merging.map(straightPathTo) : [[]];
  paths[0]?.push(...shared);
  const isAfterBranch = ([{ predecessors }]) => predecessors.length === 1 && predecessors[0].successors.length > 1;
  if (!paths.length || !isAfterBranch(paths[0])) return;
  const reason = texts[shared.find((node) => node.row.trap_reason !== undefined)?.row.trap_reason];
  for (const path of paths.filter(isAfterBranch)) {
    const trap = { source: path[0].predecessors[0], reason, merge: paths.length > 1 ? shared[0] : undefined };
    path.forEach((node) => (node.trap = trap));
  }
}

const isMentioned = (node) => node.row.presence === "mentioned";

// For a node whose line is missing, the hints are a control node that lists it as an output, and what it leads to.
function presumedAbove(node) {
  if (!isMentioned(node) || node.predecessors.length) return undefined;
  const [listing, closed] = [node.defs.find((edge) => edge.kind === "control"), node.uses.find((edge) => edge.isBack)];
  return [listing?.from, closed?.to, node.successors[0]?.idom].find((other) => other?.isControl && other !== node);
}

// Reverse postorder, in which a node also follows its idom, a trap its test, and a loop's exit its body.
function controlOrder(controls) {
  const below = new Map(controls.map((node) => [node, []]));
  const isBack = (from, to) => from.uses.some((edge) => edge.to === to && edge.isBack);
  const entered = new Set();
  for (const node of controls) {
    const above = node.predecessors.filter((from) => !isBack(from, node));
    for (const from of distinct([...above, node.idom ?? presumedAbove(node)]))
      if (below.get(from)?.push(node)) entered.add(node);
  }
  // What is searched last comes first.
  const rank = (from, to) => (to.trap ? 0 : to.loop === from.loop || to.loop?.parent === from.loop ? 1 : 2);
  const next = (from) => below.get(from).sort((a, b) => rank(from, a) - rank(from, b) || a.id - b.id);
  const starts = [
    controls.filter((node) => node.kind === "root"),
    controls.filter((node) => !entered.has(node)),
    controls,
  ];
  return postorder(starts.flat(), next).reverse();
}

// A data node's anchor is its control, and a scheduled node's the head of its block. Constants have none.
function inOrder(nodes) {
  nodes.filter((node) => node.kind === "halt" && !node.block && !node.isGone).forEach(markTraps);
  const controls = nodes.filter((node) => node.isControl);
  const members = new Map(controlOrder(controls).map((node) => [node, []]));
  const inputsFirst = postorder(nodes, (node) => (node.isControl || node.kind === "phi" ? [] : inputsOf(node)));
  const isLeading = (node) => node.isControl || node.kind === "phi";
  const scheduled = distinct(nodes.map((node) => node.block)).flatMap((block) => block?.nodes ?? []);
  const unscheduled = [controls, nodes.filter(isLeading), inputsFirst].flat();
  for (const node of distinct([...scheduled, ...unscheduled])) {
    const control = isConstant(node) || !controlOf(node)?.isControl ? undefined : controlOf(node);
    node.anchor = node.block ? node.block.head : control?.block ? undefined : control;
    if (!members.has(node.anchor)) members.set(node.anchor, []);
    members.get(node.anchor).push(node);
  }
  const ordered = [...members.values()].flat();
  ordered.forEach((node, order) => (node.order = order));
  return ordered;
}

const byOrder = (a, b) => a.order - b.order;

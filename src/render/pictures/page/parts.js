// The parts of a graph that can be shown. Each has its `nodes`, and among them the `pinned` ones, which no fold hides.

const MOST_NEIGHBOURS = 24;
const MOST_AROUND = 30;
const MOST_PINNED = 60;
// Of a longer dominator chain, a finding shows the two ends.
const CHAIN_END = 8;

function neighbourhood(centre, depth, mostOnOneSide = MOST_NEIGHBOURS) {
  const found = new Set([centre]);
  for (let ring = [centre]; depth > 0; depth--) {
    const passable = ring.filter((node) => node === centre || (node.kind !== "root" && !isConstant(node)));
    const around = passable.flatMap((node) => [operandsOf(node), outputsOf(node)]);
    ring = distinct(around.flatMap((side) => side.slice(0, mostOnOneSide))).filter((node) => !found.has(node));
    if (found.size > 1 && found.size + ring.length > MOST_AROUND) break;
    ring.forEach((node) => found.add(node));
  }
  return [...found];
}

const wholly = (title, nodes) => ({
  title,
  nodes,
  pinned: nodes.length <= 4 * MOST_PINNED ? nodes : nodes.slice(0, 1),
});

// With what enters it, and where its exits lead.
function loopPart(graph, loop) {
  const inside = new Set([loop]);
  graph.loops.forEach((each) => inside.has(each.parent) && inside.add(each));
  const exits = loop.exits.map(([, to]) => to);
  const traps = new Set(exits.flatMap((node) => node.trap ?? []));
  const nodes = graph.nodes.filter((node) => inside.has(node.anchor?.loop) || traps.has(node.anchor?.trap));
  const entries = (loop.head?.predecessors ?? []).filter((node) => !loop.backFrom.includes(node));
  const ways = loop.exits
    .filter(([, to]) => !to.trap)
    .slice(0, MOST_NEIGHBOURS)
    .flat();
  const pinned = [loop.head, ...lastControlsOf(loop), ...entries.slice(0, MOST_NEIGHBOURS), ...ways].filter(Boolean);
  return { title: `Loop ${loop.name}`, loop, nodes: [...nodes, ...exits, ...pinned], pinned };
}

// The dominator chains of `nodes` up to where they meet, and that place.
function chainsToFork(nodes) {
  const chains = nodes.map(dominatorsOf).filter((chain) => chain.length);
  const sets = chains.map((chain) => new Set(chain));
  const fork = chains[0]?.find((node) => sets.every((set) => set.has(node)));
  const ends = (chain) =>
    chain.length > 2 * CHAIN_END ? [...chain.slice(0, CHAIN_END), ...chain.slice(-CHAIN_END)] : chain;
  return { fork, nodes: chains.flatMap((chain) => ends(chain.slice(0, fork ? chain.indexOf(fork) + 1 : CHAIN_END))) };
}

// A shortest way by which `user` depends on `def`.
function dataPath(def, user) {
  const next = new Map([[user, undefined]]);
  for (const node of next.keys()) {
    if (next.has(def)) break;
    if (!node.isControl && node.kind !== "phi")
      inputsOf(node).forEach((input) => next.has(input) || next.set(input, node));
  }
  const path = [];
  for (let node = next.get(def); node; node = next.get(node)) path.push(node);
  return path;
}

// The contradiction: the nodes concerned with their roles, and the control flow that joins them.
function findingPart(graph, finding) {
  const role = (name) => finding.exhibits.find(([label]) => label === name)?.[1];
  const between = role("pinned") ? dataPath(role("pinned"), role("n")) : [];
  const concerned = distinct([...finding.nodes, ...finding.exhibits.map(([, node]) => node), ...between]).slice(
    0,
    MOST_AROUND,
  );
  const labels = finding.exhibits.map(([label, node]) => [node, label]);
  if (!labels.length && concerned.length) labels.push([concerned[0], "at fault"]);
  const part = (nodes, more) => ({
    ...wholly(finding.check, distinct([...concerned, ...nodes])),
    finding,
    concerned,
    labels,
    ...more,
  });
  if (!finding.dominance) {
    const around = concerned.slice(0, 1).flatMap((node) => neighbourhood(node, 1, MOST_NEIGHBOURS / 2));
    return part([...around, ...chainsToFork(concerned.filter((node) => !isConstant(node))).nodes]);
  }
  const [early, neededAt] = [finding.dominance.early, finding.dominance.needed_at].map((id) => graph.byId.get(id));
  // The paths into a merge show how the definition is bypassed.
  const paths = neededAt.predecessors.slice(0, CHAIN_END);
  const { fork } = chainsToFork([early, neededAt]);
  const belowFork = paths.filter((node) => fork !== neededAt && dominatorsOf(node).includes(fork));
  if (fork && fork !== neededAt) labels.push([fork, "common dominator"]);
  return part([...paths, ...chainsToFork([early, neededAt, ...belowFork]).nodes], { early, neededAt });
}

const changedIn = (graph) => graph.nodes.filter((node) => node.change && !isConstant(node));

function changesPart(graph) {
  const changed = changedIn(graph);
  const ends = changed.flatMap((node) => node.defs.filter((edge) => edge.isAdded || (edge.isRemoved && !node.isGone)));
  const nodes = distinct([...changed, ...ends.map((edge) => edge.from).filter((node) => !isConstant(node))]);
  return wholly("Changes of this step", nodes);
}

// `kind` says what `of` is: a node's id, a loop's id or a finding's position. Undefined if the graph has no such part.
function partOf(graph, { kind, of }) {
  switch (kind) {
    case "all":
      return { title: "Whole graph", nodes: graph.nodes.filter((node) => !isConstant(node)), pinned: [] };
    case "chosen":
      return wholly(
        "Chosen nodes",
        data.opens_on.chosen.flatMap((id) => graph.byId.get(id) ?? []),
      );
    case "changes":
      return changesPart(graph);
    case "loop": {
      const loop = graph.loops.find((each) => each.id === of);
      return loop && (loop.isMethod ? partOf(graph, { kind: "all" }) : loopPart(graph, loop));
    }
    case "node":
      return graph.byId.has(of)
        ? wholly(`Around ${nameOf(graph.byId.get(of))}`, neighbourhood(graph.byId.get(of), 2))
        : undefined;
    case "finding":
      return graph.findings[of] && findingPart(graph, graph.findings[of]);
    case "added":
      return wholly("Some nodes", []);
  }
}

// What a picture is made of: boxes with their lines of text, the cells that group them, and the links between them.

const MOST_LETTERS = 28;
const LETTER_WIDTHS = { name: 7.3, labels: 6.2, spec: 6.1, constants: 6.1 };
const LINE_HEIGHT = 13;
// As in `diff`.
const CHANGE_MARKS = { added: "+", removed: "−", rewired: "~", changed: "~" };

function shortened(text, mostLetters = MOST_LETTERS) {
  const letters = [...text.slice(0, 4 * mostLetters)];
  return letters.length > mostLetters ? `${letters.slice(0, mostLetters - 1).join("")}…` : text;
}

// `in(2)=int:0`
function constantsOf(node) {
  const edges = node.defs.filter((edge) => edge.from.kind === "constant" && edge.isRemoved === node.isGone);
  return edges.map(({ from, position }) => `in(${position ?? "?"})=${from.spec.replace(/^#/, "") || nameOf(from)}`);
}

function labelsOf(node, part) {
  const loops = enclosing(node.loop).filter((loop) => !loop.isMethod);
  return distinct([
    ...(part.labels ?? []).filter(([labelled]) => labelled === node).map(([, label]) => label),
    loops.some((loop) => loop.head === node) && "head",
    loops.some((loop) => loop.tail === node) && "tail",
    node.defs.some((edge) => edge.isExit) && "exit",
    node.place.break_off && node.row.presence === "live" && "idom unknown",
  ]).filter(Boolean);
}

function linesOfNode(node, part) {
  const isShort = /^#\d+$/.test(node.spec);
  const spec = node.spec.replace(/(#memory +)?Memory: /, "").replace(/\s+/g, " ");
  return {
    labels: labelsOf(node, part).join(", "),
    name:
      (CHANGE_MARKS[node.change] ?? "") +
      shortened(nameOf(node), 2 * MOST_LETTERS) +
      (isShort && !/^If/.test(node.class) ? ` ${node.spec}` : ""),
    spec: isShort ? "" : shortened(node.row.presence === "live" ? spec : `(${node.row.presence}) ${spec}`.trim()),
    constants: shortened(constantsOf(node).join(" ")),
  };
}

const trapText = ({ reason, merge }) =>
  (reason ? `trap: ${reason}` : "to a Halt") + (merge ? ` via ${merge.index}` : "");

function linesOfFold({ kind, nodes, folded }) {
  const [first, size] = [nodes[0], counted(nodes.length, "node")];
  const labels = kind === "trap" && first.defs.some((edge) => edge.isExit) ? "exit" : "";
  const loops = distinct(nodes.map((node) => node.loop)).filter((loop) => loop?.head?.order >= first.order).length;
  const traps = new Set(nodes.flatMap((node) => node.trap ?? [])).size;
  const last = () => nodes.findLast((node) => node.isControl && !node.trap) ?? nodes.at(-1);
  const [name, spec] = {
    loop: () => [
      `Loop ${folded.name} ${folded.role ?? ""}`.trim(),
      size + (loops > 1 ? `, ${counted(loops - 1, "inner loop")}` : ""),
    ],
    run: () => [
      `${nameOf(first)} … ${nameOf(last())}`,
      [size, loops && counted(loops, "loop"), !loops && traps && counted(traps, "trap")].filter(Boolean).join(", "),
    ],
    data: () => [size, first.anchor ? "" : "whose place is not known"],
    trap: () => [nameOf(first), trapText(first.anchor.trap)],
  }[kind]();
  return { labels, name: shortened(name, 2 * MOST_LETTERS), spec: shortened(spec) };
}

function newBox(id, first, named, more) {
  const lines = Object.entries(named).filter(([, text]) => text);
  // A mark fits into the margin, so that a box keeps its width from step to step.
  const marks = (role) => Number(role === "name" && Boolean(more.node?.change));
  const width = most(lines, ([role, text]) => (text.length - marks(role)) * LETTER_WIDTHS[role]) + 18;
  return { id, first, order: first.order, lines, width, height: lines.length * LINE_HEIGHT + 9, x: 0, y: 0, ...more };
}

// A cell is a control node's box with its data, a block, or a fold of control flow. Boxes without one are `loose`.
function cellsOf(boxes) {
  const cells = new Map();
  for (const box of boxes) {
    const isOwnCell = box.fold && box.fold.kind !== "data";
    const holder = isOwnCell ? box : box.first.anchor;
    if (!holder) continue;
    const [loop, block] = isOwnCell ? [box.fold.loop] : [outlinedLoop(box.first), box.first.block];
    if (!cells.has(holder))
      cells.set(holder, { id: box.id, order: box.order, loop, block, boxes: [], above: [], below: [] });
    box.cell = cells.get(holder);
    box.cell.boxes.push(box);
  }
  return [...cells.values()];
}

// One link for each pair of boxes, however many edges join them.
function linksOf(nodes, boxOf, part) {
  const [links, concerned] = [new Map(), new Set(part.concerned)];
  const hidesData = (box) => box.fold && (box.fold.kind !== "data" || !box.cell);
  for (const edge of nodes.flatMap((node) => node.defs)) {
    const [from, to] = [boxOf.get(edge.from), boxOf.get(edge.to)];
    const isSelfUse = from === to && from.node && edge.position > 0;
    // Constants hang on Root, and Root on every end of the method, only for form's sake.
    const isFormal = edge.to.kind === "root" || (edge.from.kind === "root" && isConstant(edge.to));
    if (!from || (from === to && !isSelfUse) || (isFormal && !(concerned.has(edge.from) && concerned.has(edge.to))))
      continue;
    const wasFlow = edge.isRemoved && edge.kind === "control" && edge.from.isControl && edge.to.isControl;
    const isFlow =
      (wasFlow || edge.to.predecessors.includes(edge.from)) && Boolean(from.cell && to.cell) && from !== to;
    if (isFlow ? from.cell === to.cell && !edge.isBack : hidesData(from) || hidesData(to)) continue;
    // The box of a folded trap says where it merges.
    if (edge.from.trap && edge.to.trap && to.fold) continue;
    const name = `${from.id}>${to.id}${edge.isRemoved ? " removed" : ""}`;
    if (!links.has(name))
      links.set(name, { ...edge, from, to, isFlow, kind: isFlow ? "control" : edge.kind, edges: [] });
    const link = links.get(name);
    link.edges.push(edge);
    link.isAdded ||= edge.isAdded;
    link.isAtFault ||= concerned.has(edge.from) && concerned.has(edge.to) && !(part.early && edge.from.isControl);
  }
  return [...links.values()];
}

// Joins each cell to the nearest dominator that is shown, with a link of its own unless control flows straight from there.
function dominatorLinks(cells, boxOf, flows) {
  const links = [];
  for (const cell of cells) {
    const [to, passed] = [boxOf.get(cell.block?.head) ?? cell.boxes[0], new Set()];
    let dominator = to.first.idom;
    for (; dominator && !boxOf.has(dominator) && !passed.has(dominator); dominator = dominator.idom)
      passed.add(dominator);
    const from = boxOf.get(dominator);
    cell.dominator = (from ?? boxOf.get(presumedAbove(to.first)))?.cell;
    if (!from?.cell || from.cell === cell) continue;
    const entering = flows.filter((link) => link.to.cell === cell && !link.isRemoved);
    const isPlain = entering.some((link) => link.from.cell === from.cell && (!passed.size || from.fold));
    if (!isPlain && !to.first.isGone && !(entering.length && (from.fold || to.fold))) {
      links.push({ from, to, kind: "idom", between: passed.size, dominator });
    }
  }
  return links;
}

const withAnchors = (nodes) => distinct([...nodes, ...nodes.flatMap((node) => node.anchor ?? [])]).sort(byOrder);

// `added` are shown beside the part's own nodes. With the scene `before`, what was folded there stays folded.
function sceneOf(part, { added, closed, controlOnly, before, detail }) {
  const changed = part.nodes.filter((node) => node.change);
  const fewChanged = [changed, changed.filter((node) => node.isControl), []].find((list) => list.length <= MOST_PINNED);
  const own = withAnchors(part.nodes.filter((node) => node.isControl || !controlOnly));
  const nodes = added.length ? withAnchors([...own, ...added]) : own;
  // What the user adds or folds changes nothing else, so the part is first folded by itself.
  const openable = detail.foldsData ? own.filter((node) => node === node.anchor) : own;
  const open =
    (before && stillOpen(nodes, before)) ??
    fold(openable, new Set([...part.pinned, ...fewChanged]), new Set(), detail.mostBoxes).single;
  const { single, folds } = fold(nodes, new Set([...part.pinned, ...added, ...open]), closed, 0);
  const boxes = [
    ...single.map((node) =>
      newBox(`n${node.id}`, node, linesOfNode(node, part), { node, isConcerned: part.concerned?.includes(node) }),
    ),
    ...folds.map((fold) => newBox(`${fold.kind}${fold.nodes[0].id}`, fold.nodes[0], linesOfFold(fold), { fold })),
  ].sort(byOrder);
  const boxOf = new Map();
  boxes.forEach((box) => (box.fold?.nodes ?? [box.node]).forEach((node) => boxOf.set(node, box)));
  const cells = cellsOf(boxes);
  const links = linksOf(nodes, boxOf, part);
  links.push(
    ...dominatorLinks(
      cells,
      boxOf,
      links.filter((link) => link.isFlow),
    ),
  );
  for (const { from, to, isFlow, kind } of links) {
    if ((isFlow || kind === "idom") && from.cell.order < to.cell.order) {
      to.cell.above.push(from.cell);
      if (isFlow) from.cell.below.push(to.cell);
    }
  }
  const [early, neededAt] = [part.early, part.neededAt].map((node) => boxOf.get(node));
  if (early?.cell && neededAt?.cell && early !== neededAt) links.push({ from: early, to: neededAt, kind: "missing" });
  return { nodes, boxes, boxOf, cells, links, loose: boxes.filter((box) => !box.cell), outlines: [] };
}

// Turns a scene into SVG. Text only ever enters as a text node.

const canvas = document.getElementById("canvas");
const sceneElement = document.getElementById("scene");
const SHORTEST_LABELLED = 50;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS(canvas.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const classes = (...names) => names.filter(Boolean).join(" ");
const rectangle = ({ left, right, top, bottom }, more) =>
  shape("rect", { x: left, y: top, width: right - left, height: bottom - top, rx: 7, ...more });

// Those that have no box of their own.
const hiddenAmong = (scene, nodes) => nodes.filter((node) => !scene.boxOf.get(node)?.node);

function badge(side, hidden, x, y) {
  if (!hidden.length) return "";
  const width = 12 + 5.5 * String(hidden.length).length;
  return shape(
    "g",
    { class: "more", "data-side": side, transform: `translate(${x} ${y})` },
    shape("title", {}, `Show ${side}`),
    shape("rect", { x: -width / 2, y: -5.5, width, height: 11, rx: 5.5 }),
    shape("text", { y: 3 }, `+${hidden.length}`),
  );
}

function drawBox(box, scene) {
  const { node, fold, width, height } = box;
  const frame = (name, margin, shift = 0) =>
    shape("rect", {
      class: name,
      x: shift - width / 2 - margin,
      y: shift - margin,
      width: width + 2 * margin,
      height: height + 2 * margin,
      rx: 4 + margin,
    });
  const findings = (fold?.nodes ?? [node]).flatMap((each) =>
    each.findings.filter((finding) => finding.nodes[0] === each),
  );
  const severity = ["error", "note"].find((each) => findings.some((finding) => finding.severity === each));
  const lines = box.lines.map(([role, text], at) => shape("text", { class: role, y: 15 + at * LINE_HEIGHT }, text));
  const group = (attributes, ...children) =>
    shape("g", { ...attributes, id: box.id, transform: `translate(${box.x} ${box.y})` }, ...children);
  if (fold) {
    const changed = fold.nodes.filter((each) => each.change);
    const change = changed.length === fold.nodes.length ? changed[0].change : changed.length && "rewired";
    const attributes = { class: classes("fold", fold.kind, severity, change), "data-first": box.first.key };
    const title = changed.length ? `${counted(changed.length, "change")} inside. Click to unfold` : "Click to unfold";
    return group(
      attributes,
      shape("title", {}, title),
      frame("mark", 5),
      frame("box", 0, 3),
      frame("box", 0),
      ...lines,
    );
  }
  // A folded trap is drawn as its first node.
  const hidden = (nodes) =>
    hiddenAmong(scene, nodes).filter((other) => other.trap?.source !== node || !scene.boxOf.has(other));
  return group(
    {
      class: classes(
        "node",
        node.row.category,
        severity,
        box.isConcerned && "concerned",
        node.change,
        node.row.presence !== "live" && "stray",
      ),
      "data-key": node.key,
    },
    shape("title", {}, node.line),
    frame("mark", 4),
    frame("box", 0),
    ...lines,
    badge("inputs", hidden(operandsOf(node)), 2 - width / 2, -1),
    badge("outputs", hidden(outputsOf(node)), width / 2 - 2, height + 1),
  );
}

// What a link's tooltip says, and what is written beside it.
function wordsFor(link) {
  const [from, to] = [link.dominator ?? link.edges?.[0].from ?? link.from.first, link.edges?.[0].to ?? link.to.first];
  if (link.kind === "missing")
    return [`${nameOf(from)} would have to dominate ${nameOf(to)}`, `${from.index} doesn't\ndominate ${to.index}`];
  if (link.kind === "idom") {
    const title = link.between
      ? `${nameOf(from)} dominates ${nameOf(to)}`
      : `${nameOf(from)} is the idom of ${nameOf(to)}`;
    return [title, link.between ? `${link.between} between` : ""];
  }
  const positions = `in(${link.edges
    .filter((edge) => edge.to === to)
    .map((edge) => edge.position ?? "?")
    .join(", ")})`;
  const title = `${nameOf(from)} ${link.isRemoved ? "was" : "is"} ${positions} of ${nameOf(to)}`;
  return [
    title,
    link.isBack
      ? "back edge"
      : link.isAtFault && link.length > SHORTEST_LABELLED
        ? shortened(`${positions} of ${to.index}`)
        : "",
  ];
}

function drawLink(link) {
  const [title, label] = wordsFor(link);
  const change = link.isRemoved ? "removed" : link.isAdded && "added";
  const look = classes(
    link.kind,
    link.isFlow && "flow",
    link.isBack && "back",
    link.isExit && "exit",
    link.isAtFault && "at-fault",
    change,
  );
  const ends = { "data-from": link.from.first.key, "data-to": link.to.first.key };
  const arrow = link.isAtFault || link.kind === "missing" ? "url(#fault-arrow)" : "url(#arrow)";
  link.element = shape(
    "path",
    { class: `edge ${look}`, d: link.path, "marker-end": arrow, ...ends },
    shape("title", {}, title),
  );
  if (!label) return undefined;
  const [x, y] = link.middle;
  if (link.isBack)
    return shape("text", { class: "edge-label back", transform: `translate(${x - 3} ${y}) rotate(-90)` }, label);
  const isLeft = link.kind === "missing" && !link.isCurved;
  const lines = label
    .split("\n")
    .map((line, at) => shape("tspan", { x: x + (isLeft ? -6 : 6), y: y + 4 + at * LINE_HEIGHT }, line));
  return shape("text", { class: `edge-label ${look}`, "text-anchor": isLeft ? "end" : "start" }, ...lines);
}

const drawOutline = (outline) => rectangle(outline, { class: "outline", "data-loop": outline.loop.key });

function drawLoopLabel({ loop, x, top }) {
  const attributes = { class: "loop-label", "data-loop": loop.key, x: x + 10, y: top + 15 };
  return shape("text", attributes, shape("title", {}, "Click to fold"), loopLabel(loop));
}

function drawBlock(cell) {
  const label = shape("text", { x: cell.left + 8, y: cell.top + 14 }, blockLabel(cell.block));
  return shape(
    "g",
    { class: "block", "data-block": cell.block.name },
    shape("title", {}, cell.block.heading),
    rectangle(cell),
    label,
  );
}

function draw(scene) {
  const labels = scene.links.flatMap((link) => drawLink(link) ?? []);
  scene.boxes.forEach((box) => (box.element = drawBox(box, scene)));
  const isFault = (link) => link.isAtFault || link.kind === "missing";
  const elements = (list) => list.map((each) => each.element);
  sceneElement.replaceChildren(
    ...scene.outlines.map(drawOutline),
    ...scene.cells.filter((cell) => cell.block).map(drawBlock),
    ...elements(scene.links.filter((link) => !isFault(link))),
    ...elements(scene.boxes),
    ...elements(scene.links.filter(isFault)),
    ...scene.outlines.map(drawLoopLabel),
    ...labels,
  );
  const { x, y, width, height } = sceneElement.getBBox();
  scene.bounds = { left: x, right: x + width, top: y, bottom: y + height };
}

// The selected box, its edges, and its dominator chain.
function highlight(scene, selected) {
  const chain = new Set(selected?.node ? dominatorsOf(selected.node) : []);
  for (const box of scene.boxes) {
    box.element.classList.toggle("selected", box === selected);
    box.element.classList.toggle("dominates", chain.has(box.node) && box !== selected);
  }
  for (const link of scene.links) {
    const isIdom = (edge) => chain.has(edge.to) && edge.to.idom === edge.from && !edge.isRemoved;
    link.element.classList.toggle("touches", link.from === selected || link.to === selected);
    link.element.classList.toggle(
      "dominates",
      link.kind === "idom" ? chain.has(link.to.first) : Boolean(link.edges?.some(isIdom)),
    );
  }
  canvas.setAttribute("aria-activedescendant", selected?.id ?? "");
}

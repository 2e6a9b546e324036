// Lays out the shown nodes with dagre, draws them, and moves the camera. Text only ever enters as a text node.

const canvas = document.getElementById("canvas");
const scene = document.getElementById("scene");
const MOST_SPEC_LETTERS = 30;
const READABLE_ZOOM = 0.7;

const drawn = { nodes: new Map(), edges: [], width: 0, height: 0 };
const camera = { x: 0, y: 0, zoom: 1 }; // x and y are the point of the scene at the canvas's centre

function shape(tag, attributes, ...children) {
  const element = document.createElementNS(canvas.namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

function subtitle(node) {
  const constants = inputsOf(node).filter((input) => input.is_constant && input.spec !== "#top");
  const letters = [...(node.spec || constants.map((constant) => constant.spec).join(" "))];
  return letters.length > MOST_SPEC_LETTERS ? `${letters.slice(0, MOST_SPEC_LETTERS - 1).join("")}…` : letters.join("");
}

// One line for each pair of nodes, however many inputs join them. Constants hang on Root only for form's sake.
function linesAmong(shown) {
  const lines = new Map();
  for (const edge of [...shown].flatMap((node) => node.defs)) {
    if (!shown.has(edge.from) || edge.from === edge.to || (edge.to.is_constant && edge.from.class === "Root")) continue;
    const name = `${edge.from.key}>${edge.to.key}`;
    if (!lines.has(name)) lines.set(name, { ...edge, name, positions: [] });
    lines.get(name).positions.push(edge.position ?? "?");
  }
  return [...lines.values()];
}

// A back edge is laid out as if it ran forwards, which keeps a loop's head on top.
const ends = (line) => (line.isBack ? [line.to.key, line.from.key] : [line.from.key, line.to.key]);

function layOut(shown, lines) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ nodesep: 18, ranksep: 30, edgesep: 8, marginx: 20, marginy: 20 });
  for (const node of shown) {
    const spec = subtitle(node);
    const width = Math.max(nameOf(node).length * 7.3, spec.length * 6.1) + 16;
    graph.setNode(node.key, { spec, width, height: spec ? 38 : 26 });
  }
  lines.forEach((line) => graph.setEdge(...ends(line), { weight: line.kind === "control" && !line.isBack ? 4 : 1 }));
  if (shown.size) dagre.layout(graph);
  return graph;
}

function curveThrough(points) {
  const at = (point) => `${point.x.toFixed(1)} ${point.y.toFixed(1)}`;
  const bends = points.slice(1, -1).map((point, before) => {
    const next = points[before + 2];
    const end = next === points.at(-1) ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${at(point)} ${at(end)}`;
  });
  return `M${at(points[0])}${bends.join("") || `L${at(points.at(-1))}`}`;
}

function badge(side, hidden, x, y) {
  if (!hidden.length) return "";
  const width = 14 + 5.5 * String(hidden.length).length;
  return shape(
    "g",
    { class: "more", "data-side": side, transform: `translate(${x} ${y})` },
    shape("title", {}, `Show ${side}`),
    shape("rect", { x: -width / 2, y: -6, width, height: 12, rx: 6 }),
    shape("text", { y: 3 }, `+${hidden.length}`),
  );
}

function box(node, { x, y, width, height, spec }, shown) {
  const frame = (name, margin) => {
    const size = { width: width + 2 * margin, height: height + 2 * margin };
    return shape("rect", { class: name, x: -size.width / 2, y: -size.height / 2, ...size, rx: 4 + margin });
  };
  const hidden = (list) => list.filter((other) => !shown.has(other));
  const severity = ["error", "note"].find((each) => node.findings.some((finding) => finding.severity === each));
  const classes = ["node", node.category, severity, node.presence === "live" ? "" : "stray"];
  return shape(
    "g",
    { class: classes.join(" "), "data-key": node.key, transform: `translate(${x} ${y})` },
    shape("title", {}, node.line),
    frame("mark", 4),
    frame("box", 0),
    shape("text", { class: "name", y: spec ? -2 : 4 }, nameOf(node)),
    shape("text", { class: "spec", y: 11 }, spec),
    badge("inputs", hidden(operandsOf(node)), 4 - width / 2, -height / 2),
    badge("outputs", hidden(outputsOf(node)), width / 2 - 4, height / 2),
  );
}

function draw(shown) {
  const lines = linesAmong(shown);
  const graph = layOut(shown, lines);
  drawn.edges = lines.map((line) => {
    const path = { class: `edge ${line.kind}`, d: curveThrough(graph.edge(...ends(line)).points) };
    path[line.isBack ? "marker-start" : "marker-end"] = "url(#arrow)";
    const title = `${nameOf(line.from)} is in(${line.positions.join(", ")}) of ${nameOf(line.to)}`;
    return { ...line, element: shape("path", path, shape("title", {}, title)) };
  });
  const place = (node) => ({ ...graph.node(node.key), element: box(node, graph.node(node.key), shown) });
  drawn.nodes = new Map([...shown].map((node) => [node, place(node)]));
  Object.assign(drawn, { width: graph.graph().width ?? 1, height: graph.graph().height ?? 1 });
  scene.replaceChildren(...[...drawn.edges, ...drawn.nodes.values()].map((each) => each.element));
}

function highlight(selected) {
  const chain = new Set(selected ? dominatorsOf(selected) : []);
  for (const [node, { element }] of drawn.nodes) {
    element.classList.toggle("selected", node === selected);
    element.classList.toggle("dominates", chain.has(node) && node !== selected);
  }
  for (const { from, to, element } of drawn.edges) {
    element.classList.toggle("touches", from === selected || to === selected);
    element.classList.toggle("dominates", chain.has(to) && nodes[to.idom] === from);
  }
}

function moveCamera(change) {
  Object.assign(camera, change);
  camera.zoom = Math.min(4, Math.max(0.02, camera.zoom));
  const centre = `${canvas.clientWidth / 2} ${canvas.clientHeight / 2}`;
  scene.setAttribute("transform", `translate(${centre}) scale(${camera.zoom}) translate(${-camera.x} ${-camera.y})`);
}

function fit() {
  const zoom = Math.min(1.2, canvas.clientWidth / drawn.width, canvas.clientHeight / drawn.height);
  moveCamera({ x: drawn.width / 2, y: drawn.height / 2, zoom });
}

// Everything if that is still readable, and otherwise as much as fits around `node`.
function frameAround(node) {
  fit();
  const place = drawn.nodes.get(node) ?? drawn.nodes.values().next().value;
  if (camera.zoom >= READABLE_ZOOM || !place) return;
  const within = (wanted, extent, pixels) => {
    const half = pixels / READABLE_ZOOM / 2;
    return extent <= 2 * half ? extent / 2 : Math.min(extent - half, Math.max(half, wanted));
  };
  const [x, y] = [within(place.x, drawn.width, canvas.clientWidth), within(place.y, drawn.height, canvas.clientHeight)];
  moveCamera({ x, y, zoom: READABLE_ZOOM });
}

// Keeps the point under the pointer where it is.
function zoomAt(factor, { clientX, clientY }) {
  const bounds = canvas.getBoundingClientRect();
  const [dx, dy] = [clientX - bounds.x - bounds.width / 2, clientY - bounds.y - bounds.height / 2];
  const before = camera.zoom;
  moveCamera({ zoom: before * factor });
  const shift = 1 / before - 1 / camera.zoom;
  moveCamera({ x: camera.x + dx * shift, y: camera.y + dy * shift });
}

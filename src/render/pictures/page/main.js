// What is shown, what the user does to change it, and the address that brings it back.

const view = { part: "all", page: 0, added: [], controlOnly: false, selected: undefined };

function nodesOfPart() {
  return partNamed(view.part).nodes.filter((node) => node.is_cfg || !view.controlOnly);
}

function redraw() {
  const all = nodesOfPart();
  const pages = Math.max(1, Math.ceil(all.length / PAGE));
  view.page = Math.min(view.page, pages - 1);
  const first = view.page * PAGE;
  const page = all.slice(first, first + PAGE);
  view.added = view.added.slice(PAGE - MOST_SHOWN);
  const shown = new Set([...page, ...view.added]);
  draw(shown);
  const range = pages > 1 ? `nodes ${first + 1}–${first + page.length} of ${all.length}` : `${all.length} nodes`;
  byId("count").textContent = shown.size > page.length ? `${range} and ${shown.size - page.length} more` : range;
  byId("part").textContent = partNamed(view.part).title;
  Object.assign(byId("previous"), { hidden: pages === 1, disabled: view.page === 0 });
  Object.assign(byId("next"), { hidden: pages === 1, disabled: view.page === pages - 1 });
  byId("control-only").checked = view.controlOnly;
  for (const each of document.querySelectorAll("nav [data-part]")) {
    each.toggleAttribute("aria-current", each.dataset.part === view.part);
  }
  select(view.selected);
}

function select(node) {
  view.selected = node;
  highlight(node);
  describe(node);
}

function remember(isNewPlace = false) {
  const fields = {
    part: view.part,
    page: view.page,
    added: view.added.map((node) => node.key).join("_"),
    control: view.controlOnly ? 1 : 0,
    node: view.selected?.key,
    search: byId("search").value,
    camera: [camera.x.toFixed(0), camera.y.toFixed(0), camera.zoom.toFixed(3)].join("_"),
  };
  const hash = `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`.replace("%3A", ":");
  byId("link").href = hash;
  history[isNewPlace ? "pushState" : "replaceState"](null, "", hash);
}

// Browsers limit how often the address may change.
let pendingRemember;
function rememberSoon() {
  clearTimeout(pendingRemember);
  pendingRemember = setTimeout(remember, 150);
}

const pageOf = (node) => Math.max(0, Math.floor(nodesOfPart().indexOf(node) / PAGE));

// Also reads addresses written by hand: `#node=591`, `#part=loop:363`.
function recall() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const named = byKey.get(fields.get("node"));
  const part = [fields.get("part"), named && `node:${named.key}`].find((name) => name && partNamed(name));
  view.part = part ?? data.opens_on.part;
  view.selected = part ? named : nodes[data.opens_on.node];
  view.controlOnly = fields.has("control");
  view.added = (fields.get("added") ?? "").split("_").flatMap((key) => byKey.get(key) ?? []);
  const [x, y, zoom] = (fields.get("camera") ?? "").split("_").map(Number);
  const hasCamera = Boolean(part) && [x, y, zoom].every(Number.isFinite);
  const page = Math.max(0, parseInt(fields.get("page"), 10) || 0);
  view.page = hasCamera || page ? page : pageOf(view.selected);
  byId("search").value = fields.get("search") ?? "";
  listResults(byId("search").value.trim());
  redraw();
  if (hasCamera) moveCamera({ x, y, zoom });
  else frameAround(view.selected);
  remember();
}

function change(changes) {
  Object.assign(view, changes);
  redraw();
  frameAround(view.selected);
  remember(true);
}

function showPart(part, selected) {
  Object.assign(view, { part, controlOnly: view.controlOnly && (!selected || selected.is_cfg) });
  change({ page: pageOf(selected), added: [], selected });
}

function goTo(node) {
  if (!drawn.nodes.has(node)) return showPart(`node:${node.key}`, node);
  select(node);
  const { x, y } = drawn.nodes.get(node);
  moveCamera({ x, y, zoom: Math.max(camera.zoom, READABLE_ZOOM) });
  remember(true);
}

// Adds a few of `others`, and keeps `node` where it is on the screen.
function expand(node, others) {
  const before = drawn.nodes.get(node) ?? camera;
  const hidden = distinct([node, ...others]).filter((other) => !drawn.nodes.has(other));
  view.added = distinct([...view.added, ...hidden.slice(0, MOST_NEIGHBOURS)]);
  view.selected = node;
  redraw();
  const after = drawn.nodes.get(node) ?? before;
  moveCamera({ x: camera.x + after.x - before.x, y: camera.y + after.y - before.y });
  remember(true);
}

const nodeAt = (event) => byKey.get(event.target.closest(".node")?.dataset.key);

let drag;
canvas.onpointerdown = (event) => {
  drag = { x: event.clientX, y: event.clientY, start: { ...camera }, hasMoved: false };
};
onpointermove = (event) => {
  if (!drag || !event.buttons) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  drag.hasMoved ||= Math.hypot(dx, dy) > 4;
  if (drag.hasMoved) moveCamera({ x: drag.start.x - dx / camera.zoom, y: drag.start.y - dy / camera.zoom });
};
let wasDragged = false;
onpointerup = () => {
  wasDragged = Boolean(drag?.hasMoved);
  drag = undefined;
  if (wasDragged) remember();
};
canvas.onclick = (event) => {
  if (wasDragged) return;
  const [node, side] = [nodeAt(event), event.target.closest(".more")?.dataset.side];
  if (side) return expand(node, side === "inputs" ? operandsOf(node) : outputsOf(node));
  select(node);
  remember();
};
canvas.ondblclick = (event) => {
  const node = nodeAt(event);
  if (node) expand(node, [...operandsOf(node), ...outputsOf(node)]);
};
canvas.onwheel = (event) => {
  event.preventDefault();
  zoomAt(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), event);
  rememberSoon();
};

const cameraButtons = {
  fit,
  "zoom-in": () => moveCamera({ zoom: camera.zoom * 1.3 }),
  "zoom-out": () => moveCamera({ zoom: camera.zoom / 1.3 }),
};
for (const [id, action] of Object.entries(cameraButtons)) {
  byId(id).onclick = () => {
    action();
    remember();
  };
}
byId("previous").onclick = () => change({ page: view.page - 1, added: [] });
byId("next").onclick = () => change({ page: view.page + 1, added: [] });
byId("control-only").onchange = (event) => change({ controlOnly: event.target.checked, page: 0, added: [] });
byId("search").oninput = (event) => {
  listResults(event.target.value.trim());
  rememberSoon();
};
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") byId("results").querySelector(".row")?.click();
};
onpopstate = recall;
new ResizeObserver(() => moveCamera({})).observe(canvas);

document.title = `${data.title} · c2scope`;
byId("title").textContent = data.title;
byId("context").append(...data.context.map((line) => element("div", {}, line)));
listFindings();
listLoops();
recall();
document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest" });

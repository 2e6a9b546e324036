// What is shown, and what the user can do to change it. The view names nodes by id, which lasts from step to step.

const MOST_ADDED = 300;
const TALLEST_LOOP = 1600;
const FULL_DETAIL = { mostBoxes: MOST_BOXES, foldsData: false };
// A contradiction or a loop is shown whole even if its text is then small.
const LEAST_WHOLE_ZOOM = 0.45;

// Stored controls come and go from step to step, and would shake a recording's picture.
const FRESH = {
  part: { kind: "all" },
  added: [],
  closed: [],
  controlOnly: false,
  recompute: isRecording,
  selected: undefined,
};
const view = { ...FRESH, step: 0 };
// What is made of the view. `box` is the selected one, which may be a fold.
const shown = { graph: undefined, part: undefined, scene: undefined, box: undefined };

const nodesWith = (ids) => ids.flatMap((id) => shown.graph.byId.get(id) ?? []);
const idsOf = (nodes) => nodes.map((node) => node.id);
const tell = (text) => (byId("notice").textContent = text);

function countText({ graph, scene }) {
  const [nodes, single] = [
    scene.nodes.filter((node) => !node.isGone),
    scene.boxes.filter((box) => box.node && !box.node.isGone),
  ];
  const folded = nodes.length > single.length ? `, ${nodes.length - single.length} of them folded` : "";
  const elsewhere = changedIn(graph).filter((node) => !scene.boxOf.has(node)).length;
  return `${counted(nodes.length, "node")}${folded}${elsewhere ? `; ${counted(elsewhere, "change")} elsewhere` : ""}`;
}

// A loop is folded until its head and its tail can be seen together: first its data, then more and more control.
function detailAtAGlance(part) {
  const fits = (detail) => {
    const scene = sceneOf(part, { added: [], closed: new Set(), controlOnly: view.controlOnly, detail });
    layOut(scene);
    return scene.bounds.bottom - scene.bounds.top <= TALLEST_LOOP;
  };
  const coarser = [MOST_BOXES, 3 * FEW_BOXES, FEW_BOXES].map((mostBoxes) => ({ mostBoxes, foldsData: true }));
  return [FULL_DETAIL, ...coarser].find(fits) ?? coarser.at(-1);
}

// With `staysStill`, boxes keep the places that they had.
function redraw(staysStill = false) {
  const [graph, before] = [graphAt(view.step, view.recompute), shown.scene];
  if (graph !== shown.graph) listGraph((shown.graph = graph));
  view.added = view.added.slice(-MOST_ADDED);
  const part = partOf(graph, view.part);
  const scene = sceneOf(part, {
    added: nodesWith(view.added),
    closed: new Set(view.closed),
    controlOnly: view.controlOnly,
    before: staysStill ? before : undefined,
    detail: part.loop && !isRecording ? detailAtAGlance(part) : FULL_DETAIL,
  });
  staysStill ? layOutAfter(scene, before) : layOut(scene);
  route(scene);
  draw(scene);
  Object.assign(shown, { part, scene });
  tell(view.part.kind === "changes" && !scene.boxes.length ? "This step changes nothing, or only constants." : "");
  byId("part").textContent = part.title;
  byId("count").textContent = countText(shown);
  byId("step").textContent = isRecording ? stepName(graph.step.change) : "";
  byId("control-only").checked = view.controlOnly;
  byId("recompute").checked = view.recompute;
  byId("recompute").parentElement.hidden = !graph.step.recomputed;
  byId("previous").ariaDisabled = view.step === 0;
  byId("next").ariaDisabled = view.step === steps.length - 1;
  markCurrent(view.step, partName(view.part));
  describeFinding(part.finding);
  select(view.selected);
  return before;
}

function select(id) {
  const node = shown.graph.byId.get(id);
  view.selected = id;
  shown.box = shown.scene.boxOf.get(node);
  highlight(shown.scene, shown.box);
  describeNode(shown.graph, node);
}

const frameView = () =>
  frame(shown.scene, shown.box, shown.part.finding || shown.part.loop ? LEAST_WHOLE_ZOOM : READABLE_ZOOM);

// A finding is shown with the dominators that it was made with.
function setPart(part, selected) {
  const mustRecompute = part.kind === "finding" && steps[view.step].findings[part.of]?.dominance?.needs_recomputing;
  const added = selected === undefined || part.kind === "finding" ? [] : [selected];
  Object.assign(view, { part, selected, added, closed: [], recompute: Boolean(view.recompute || mustRecompute) });
  if (part.kind === "finding") view.controlOnly = false;
}

function showPart(part, selected) {
  setPart(part, selected);
  uncoverPicture();
  if (part.kind === "finding") byId("explanation").open = true;
  redraw();
  frameView();
  remember(true);
}

function goTo(id) {
  const node = shown.graph.byId.get(id);
  const box = shown.scene.boxOf.get(node);
  if (!box) showPart({ kind: "node", of: id }, id);
  else {
    uncoverPicture();
    if (box.fold) add([node], node);
    select(id);
    moveCamera({ x: shown.box.x, y: shown.box.y, zoom: Math.max(camera.zoom, READABLE_ZOOM) });
    remember(!box.fold);
  }
  canvas.focus();
}

// Gives each of `nodes` a box, selects `selected`, and brings `seen` into view.
function add(nodes, selected, seen = [selected, ...nodes]) {
  const opened = new Set(
    nodes.flatMap((node) => enclosing((node.anchor?.trap?.source ?? node.anchor)?.loop)).map((loop) => loop.id),
  );
  view.closed = view.closed.filter((id) => !opened.has(id));
  const ids = idsOf([selected, ...nodes]);
  view.added = [...view.added.filter((id) => !ids.includes(id)), ...distinct(ids)];
  view.selected = selected.id;
  const anchor = shown.scene.boxOf.get(selected);
  uncoverPicture();
  follow(redraw(), shown.scene, anchor);
  const boxes = nodesWith(idsOf(seen)).flatMap((node) => shown.scene.boxOf.get(node) ?? []);
  if (boxes.length) bringIntoView(around(boxes.map(boundsOf)));
  remember(true);
}

const expand = (node, others) => add(hiddenAmong(shown.scene, distinct(others)).slice(0, MOST_NEIGHBOURS), node);
const showNeighbours = (node) => expand(node, [...inputsOf(node), ...outputsOf(node)]);

function showDominators({ id, place }) {
  view.recompute ||= Boolean(place.is_unplaced);
  const node = graphAt(view.step, view.recompute).byId.get(id);
  const chain = dominatorsOf(node);
  add([...chain.slice(0, MOST_PINNED), ...chain.slice(-1)], node);
}

function unfold({ fold: { kind, nodes, openers } }) {
  const opened = openers ?? fold(nodes, new Set(nodes.slice(0, 1)), new Set(), MOST_PINNED).single.sort(byOrder);
  add(opened, opened[0], kind === "data" ? opened : opened.slice(0, 1));
}

function foldLoop(loop) {
  view.closed = [...view.closed, loop.id];
  const before = redraw();
  const box = shown.scene.boxes.find((each) => each.fold?.folded === loop);
  follow(before, shown.scene);
  if (box) bringIntoView(boundsOf(box));
  remember(true);
}

function setOption(change) {
  Object.assign(view, change);
  carryPartTo(graphAt(view.step, view.recompute));
  if (!follow(redraw(), shown.scene, shown.box)) frameView();
  remember(true);
}

// A loop whose head is replaced is still that loop.
function sameLoopIn(graph, id) {
  const members = shown.scene.nodes.filter((node) => node.isControl && node.loop?.id === id);
  const heirs = members.map((node) => graph.byId.get(node.id)?.loop);
  return graph.loops.find((loop) => loop.id === id) ?? heirs.find((loop) => loop && !loop.isMethod);
}

// Of a finding, a neighbourhood, or a loop that is gone, another step shows the same nodes.
function carryPartTo(graph) {
  const { kind, of } = view.part;
  const loop = kind === "loop" && sameLoopIn(graph, of);
  const isOfOneStep = ["finding", "node"].includes(kind) && graph.position !== shown.graph.position;
  if (loop) view.part = { kind, of: loop.id };
  else if (kind === "loop" || isOfOneStep) {
    view.part = { kind: "added" };
    view.added = idsOf(shown.scene.boxes.flatMap((box) => box.node ?? []));
  }
}

function showStep(step) {
  if (!steps[step] || step === view.step) return;
  carryPartTo(graphAt(step, view.recompute));
  view.step = step;
  const staysStill = view.part.kind !== "changes";
  const before = redraw(staysStill);
  if (!staysStill || !follow(before, shown.scene)) frameView();
  rememberSoon();
}

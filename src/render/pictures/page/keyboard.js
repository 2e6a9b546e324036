// The keys. `body.html` lists them for the user.

const PAN_PIXELS = 80;
const ZOOM_FACTOR = 1.3;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The ends of the other edges that the last move could have taken.
let choices = [];

function moveTo(node) {
  if (!shown.scene.boxOf.has(node)) return add([node], node);
  select(node.id);
  bringIntoView(boundsOf(shown.box));
}

// Prefers what is drawn, and then control flow that goes on.
function followEdge(isUp) {
  const { boxOf } = shown.scene;
  const from = shown.box?.fold?.nodes ?? nodesWith([view.selected]);
  const ends = distinct(from.flatMap(isUp ? inputsOf : outputsOf)).filter((node) => !from.includes(node));
  const isFlow = (node) => node.isControl && from[0].isControl && node.order < from[0].order === isUp;
  const rank = (node) => 8 * isConstant(node) + 4 * !boxOf.has(node) + 2 * !isFlow(node) + Boolean(node.trap);
  choices = ends.sort((a, b) => rank(a) - rank(b));
  if (choices.length) moveTo(choices[0]);
}

function takeOtherEdge(offset) {
  const at = choices.findIndex((node) => node.id === view.selected);
  if (at >= 0) nodesWith([choices.at((at + offset) % choices.length).id]).forEach(moveTo);
}

// Without a selection, the box nearest to the middle of the window is the start.
function selectNearest() {
  const distance = (box) => Math.hypot(box.x - camera.x, box.y - camera.y);
  const nearest = shown.scene.boxes.toSorted((a, b) => distance(a) - distance(b))[0];
  if (nearest) moveTo(nearest.first);
}

function pictureAction({ key, shiftKey }) {
  const [node] = nodesWith([view.selected]);
  const [dx, dy] = DIRECTIONS[key] ?? [];
  if (dx !== undefined && shiftKey) return () => pan(dx * PAN_PIXELS, dy * PAN_PIXELS);
  if (dx !== undefined) return !node ? selectNearest : dy ? () => followEdge(dy < 0) : () => takeOtherEdge(dx);
  const loop = node && outlinedLoop(node);
  return new Map([
    [",", () => takeOtherEdge(-1)],
    [".", () => takeOtherEdge(1)],
    ["+", () => zoomBy(ZOOM_FACTOR)],
    ["=", () => zoomBy(ZOOM_FACTOR)],
    ["-", () => zoomBy(1 / ZOOM_FACTOR)],
    ["0", () => fit(shown.scene.bounds)],
    ["Enter", node && (() => (shown.box?.fold ? unfold(shown.box) : showNeighbours(node)))],
    ["d", node && (() => showDominators(node))],
    ["f", loop && (() => foldLoop(loop))],
    ["Escape", () => select(undefined)],
  ]).get(key);
}

function listAction({ key, target }) {
  const rows = target.parentElement;
  const next = new Map([
    ["ArrowUp", target.previousElementSibling],
    ["ArrowDown", target.nextElementSibling],
    ["Home", rows.firstElementChild],
    ["End", rows.lastElementChild],
  ]).get(key);
  return next && (() => (byId("steps").contains(next) ? next.click() : next.focus()));
}

function searchAction({ key }) {
  const first = byId("results").querySelector(".row");
  return (
    first &&
    new Map([
      ["Enter", () => first.click()],
      ["ArrowDown", () => first.focus()],
    ]).get(key)
  );
}

function focusSearch() {
  showPanel("lists", true);
  byId("search").select();
  byId("search").focus();
}

function actionFor(event) {
  const { key, target, shiftKey } = event;
  if (key === "Escape" && target !== canvas) return () => (uncoverPicture(), canvas.focus());
  if (target === byId("search")) return searchAction(event);
  if (key === "/") return focusSearch;
  if (isRecording && DIRECTIONS[key]?.[0] && !shiftKey) return () => showStep(view.step + DIRECTIONS[key][0]);
  if (target.matches(".row")) return listAction(event);
  return target === canvas || target === document.body ? pictureAction(event) : undefined;
}

onkeydown = (event) => {
  const action = !event.ctrlKey && !event.metaKey && !event.altKey && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
  rememberSoon();
};

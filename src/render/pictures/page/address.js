// The address that brings a view back. It names nodes and steps as the commands do.

function partName({ kind, of }) {
  if (kind === "loop") return `loop:${shown.graph.loops.find((loop) => loop.id === of).key}`;
  if (kind === "node") return `node:${shown.graph.byId.get(of).key}`;
  return kind === "finding" ? `finding:${of}` : kind;
}

// The part, or the sentence that says why there is none.
function partNamed(graph, name) {
  const [kind, key = ""] = name.split(":");
  const [node, loop] = [nodeNamed(graph, key), graph.loops.find((each) => each.key === key.replace(/^N/, ""))];
  if (kind === "node") return node ? { kind, of: node.id } : noSuchNode(graph, key);
  if (kind === "loop") return loop ? { kind, of: loop.id } : `There is no loop ${key}.`;
  if (kind === "finding")
    return /^\d+$/.test(key) && graph.findings[key] ? { kind, of: Number(key) } : `There is no finding ${key}.`;
  return ["all", "chosen", "changes", "added"].includes(kind) ? { kind } : `There is no part called ${kind}.`;
}

// The camera is stored as seen from the selected box, which another layout may put elsewhere.
const cameraOrigin = () => shown.box ?? { x: 0, y: 0 };

let pendingRemember;

function remember(isNewPlace = false) {
  clearTimeout(pendingRemember);
  const { graph } = shown;
  const fields = {
    step: isRecording ? String(graph.step.change.number) : "",
    part: partName(view.part),
    added: nodesWith(view.added)
      .map((node) => node.key)
      .join("_"),
    folded: graph.loops
      .filter((loop) => view.closed.includes(loop.id))
      .map((loop) => loop.key)
      .join("_"),
    control: view.controlOnly ? "1" : "",
    recompute: view.recompute === FRESH.recompute ? "" : String(Number(view.recompute)),
    node: graph.byId.get(view.selected)?.key,
    search: byId("search").value,
    camera: [
      (camera.x - cameraOrigin().x).toFixed(0),
      (camera.y - cameraOrigin().y).toFixed(0),
      camera.zoom.toFixed(3),
    ].join("_"),
  };
  const hash = `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`.replace("%3A", ":");
  byId("link").href = hash;
  history[isNewPlace ? "pushState" : "replaceState"](null, "", hash);
}

// Browsers limit how often the address may change.
function rememberSoon() {
  clearTimeout(pendingRemember);
  pendingRemember = setTimeout(remember, 150);
}

function openAsWritten() {
  const { part: kind, position, node } = data.opens_on;
  const of = { loop: graphAt(view.step, false).loops[position]?.id, finding: position, node }[kind];
  // `--loop` and the frames name a loop of the tree that the commands go by.
  if (kind === "loop" && !graphAt(view.step, view.recompute).loops.some((loop) => loop.id === of))
    view.recompute = false;
  setPart({ kind, of }, node ?? undefined);
}

// Also reads addresses written by hand: `#node=591`, `#part=loop:363`, `#step=12`. What they name in vain is not replaced.
function recall() {
  clearTimeout(pendingRemember);
  const fields = new URLSearchParams(location.hash.slice(1));
  const problems = [];
  const step = fields.has("step")
    ? steps.findIndex(({ change }) => String(change?.number) === fields.get("step"))
    : data.opens_on.step;
  if (step < 0) problems.push(`There is no step ${fields.get("step")}.`);
  Object.assign(view, FRESH, { step: step < 0 ? data.opens_on.step : step });
  if (fields.has("recompute")) view.recompute = fields.get("recompute") === "1";
  const graph = graphAt(view.step, view.recompute);
  const node = fields.has("node") ? nodeNamed(graph, fields.get("node")) : undefined;
  if (fields.has("node") && !node) problems.push(noSuchNode(graph, fields.get("node")));
  const part = fields.has("part") ? partNamed(graph, fields.get("part")) : node && { kind: "node", of: node.id };
  if (typeof part === "string") problems.push(part);
  const keys = (name) => (fields.get(name) ?? "").split("_");
  if (problems.length) setPart({ kind: "added" });
  else if (part) setPart(part, node?.id);
  else if (fields.has("step")) setPart({ kind: changedIn(graph).length ? "changes" : "all" });
  else openAsWritten();
  const [x, y, zoom] = keys("camera").map(Number);
  const hasCamera = Boolean(part) && !problems.length && [x, y, zoom].every(Number.isFinite);
  const added = idsOf(keys("added").flatMap((key) => graph.byKey.get(key) ?? []));
  view.added = hasCamera ? added : [...view.added, ...added];
  view.closed = graph.loops.filter((loop) => keys("folded").includes(loop.key)).map((loop) => loop.id);
  view.controlOnly = fields.has("control");
  byId("search").value = fields.get("search") ?? "";
  redraw();
  listResults(shown.graph);
  if (problems.length) return tell(problems.join(" "));
  if (hasCamera) moveCamera({ x: x + cameraOrigin().x, y: y + cameraOrigin().y, zoom });
  else frameView();
  remember();
}

async function copyAddress(event) {
  event.preventDefault();
  remember();
  try {
    await navigator.clipboard.writeText(location.href);
    tell("The address is copied.");
  } catch {
    tell(`The browser doesn't let this page copy. The address is ${location.href}`);
  }
}

// Connects the controls, and opens the page.

const actions = {
  fit: () => fit(shown.scene.bounds),
  "zoom-in": () => zoomBy(ZOOM_FACTOR),
  "zoom-out": () => zoomBy(1 / ZOOM_FACTOR),
  previous: () => showStep(view.step - 1),
  next: () => showStep(view.step + 1),
  changes: () => showPart({ kind: "changes" }),
  "toggle-lists": () => showPanel("lists", byId("lists").hidden),
  "toggle-side": () => showPanel("side", byId("side").hidden),
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).onclick = () => {
    action();
    rememberSoon();
  };
}
byId("link").onclick = copyAddress;
byId("control-only").onchange = ({ target }) => setOption({ controlOnly: target.checked });
byId("recompute").onchange = ({ target }) => setOption({ recompute: target.checked });
byId("search").oninput = () => {
  listResults(shown.graph);
  rememberSoon();
};
onpopstate = recall;
isNarrow.onchange = () => ["lists", "side"].forEach((name) => showPanel(name, !isNarrow.matches));
new ResizeObserver(() => moveCamera({})).observe(canvas);

document.title = `${data.title} · c2scope`;
byId("title").textContent = data.title;
document.querySelectorAll(".of-recording").forEach((each) => (each.hidden = !isRecording));
isNarrow.onchange();
if (isRecording) listSteps();
showExplanation();
recall();
byId("explanation").open = Boolean(shown.part.finding);
canvas.focus();

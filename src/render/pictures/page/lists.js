// The lists left of the picture: search results, steps, findings and the loop tree.

const MOST_INDENTED = 8;

function partRow(part, content, selected, more) {
  const made = row(content, () => showPart(part, selected?.id), more);
  made.dataset.part = partName(part);
  return made;
}

function loopRow(loop, selected = loop.head) {
  const role = loop.role ? [" ", element("b", {}, loop.role)] : [];
  const words = element("span", { className: "quiet" }, wordsBesideRole(loop));
  const faults = loop.faults.map((fault) => element("span", { className: "error" }, ` ${fault}`));
  const made = row([loop.name, ...role, " ", words, ...faults], () =>
    showPart({ kind: "loop", of: loop.id }, selected?.id),
  );
  made.dataset.part = `loop:${loop.key}`;
  return made;
}

function listSteps() {
  const stepRow = ({ change }, position) => {
    const mark = change.blame ? [" ", element("b", {}, change.blame)] : [];
    const content = [stepName(change), ...mark, element("span", { className: "quiet" }, ` ${change.summary}`)];
    return row(content, () => showStep(position), change.is_broken || change.blame ? "error" : "");
  };
  byId("steps").append(...section("Steps", steps.map(stepRow)));
}

function listGraph(graph) {
  const findingRow = (finding, of) =>
    partRow({ kind: "finding", of }, finding.headline, finding.nodes[0], finding.severity);
  refill(byId("findings"), ...section("Findings", listed(graph.findings, findingRow), remark(graph.step.verdict)));
  const loopRows = graph.loops.map((loop) => {
    const made = loopRow(loop);
    made.style.paddingLeft = `${Math.min(loop.depth, MOST_INDENTED) + 1.4}em`;
    return made;
  });
  const whyNone = graph.whyNoLoops ? [remark(`No loop tree: ${graph.whyNoLoops}.`)] : [];
  refill(
    byId("loops"),
    ...section(
      graph.whyNoLoops ? "Loop tree" : `Loop tree (${graph.provenance})`,
      [partRow({ kind: "all" }, "Whole graph"), ...loopRows],
      ...whyNone,
    ),
  );
  const mentioned = graph.nodes.filter(isMentioned).length;
  const partial = `${mentioned} of ${graph.nodes.length} nodes are only mentioned: their boxes are dashed, and their edges are not known.`;
  byId("context").replaceChildren(...graph.step.context.map((line) => element("div", {}, line)));
  byId("partial").textContent = mentioned ? partial : "";
  listResults(graph);
}

function listResults(graph) {
  const query = byId("search").value;
  if (!query.trim()) return refill(byId("results"));
  const { found, problem } = search(graph, query);
  const count = remark(problem ?? (found.length ? counted(found.length, "node") : "No node matches."));
  refill(byId("results"), count, list(listed(found, (node) => nodeRow(node))));
}

// Marks the rows of the step and the part that are shown.
function markCurrent(position, part) {
  const rows = [
    byId("steps").querySelectorAll(".row")[position],
    ...byId("lists").querySelectorAll(`[data-part="${part}"]`),
  ];
  const former = [...byId("lists").querySelectorAll("[aria-current]")];
  former.forEach((each) => each.removeAttribute("aria-current"));
  for (const each of rows.filter(Boolean)) {
    each.setAttribute("aria-current", "true");
    if (former.includes(each)) continue;
    makeTabStop(each);
    if (each.parentElement.contains(document.activeElement)) each.focus();
    each.scrollIntoView({ block: "nearest" });
  }
}

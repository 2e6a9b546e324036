// The lists beside the graph: search results, findings, the loop tree, and the selected node's details.

const MOST_LISTED = 50;

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const heading = (text) => element("h2", {}, text);
const remark = (text, className = "quiet") => element("p", { className }, text);
const row = (text, onclick, more = "") => element("button", { className: `row ${more}`, title: text.trim(), onclick }, text);
const nodeRow = (node, prefix = "") => row(`${prefix}${nameOf(node)}  ${node.spec}`, () => goTo(node));

// The first rows, and a button that lists the next.
function listed(items, makeRow, from = 0) {
  const rows = items.slice(from, from + MOST_LISTED).map((item, at) => makeRow(item, from + at));
  const rest = items.length - from - rows.length;
  const more = row(`… ${rest} more`, () => more.replaceWith(...listed(items, makeRow, from + MOST_LISTED)), "quiet");
  return rest > 0 ? [...rows, more] : rows;
}

function partRow(part, text, selected, more) {
  const made = row(text, () => showPart(part, selected), more);
  made.dataset.part = part;
  return made;
}

function listFindings() {
  const findingRow = (finding, at) =>
    partRow(`finding:${at}`, `${finding.check}: ${finding.message}`, nodes[finding.nodes[0]], finding.severity);
  byId("findings").append(heading("Findings"), ...listed(findings, findingRow), remark(data.verdict));
}

function listLoops() {
  const loopRow = (loop) => partRow(`loop:${loop.key}`, " ".repeat(loop.depth) + loop.text, byKey.get(loop.key));
  byId("loops").append(heading(`Loop tree (${data.loops_are})`), partRow("all", "Whole graph"), ...loops.map(loopRow));
}

function listResults(query) {
  const found = query ? search(query) : [];
  const count = remark(`${found.length} node${found.length === 1 ? "" : "s"}`);
  byId("results").replaceChildren(...(query ? [count, ...listed(found, (node) => nodeRow(node))] : []));
}

function describe(node) {
  const panel = byId("details");
  panel.scrollTop = 0;
  if (!node) return panel.replaceChildren(remark("Click a node for its details. Drag to pan, and scroll to zoom."));
  const button = (label, onclick) => element("button", { onclick }, label);
  const section = (title, rows) => (rows.length ? [heading(title), ...rows] : []);
  const chain = dominatorsOf(node);
  const loop = loops[node.loop];
  const inputRow = (edge) => nodeRow(edge.from, `${edge.position ?? "?"}: `);
  panel.replaceChildren(
    heading(nameOf(node)),
    element("pre", {}, node.line),
    ...node.findings.slice(0, MOST_LISTED).map((each) => remark(`${each.check}: ${each.message}`, each.severity)),
    ...node.facts.map((fact) => remark(fact, "")),
    button("Show neighbours", () => expand(node, [...inputsOf(node), ...outputsOf(node)])),
    " ",
    button("Only this", () => showPart(`node:${node.key}`, node)),
    " ",
    chain.length ? button("Show dominators", () => expand(node, chain)) : "",
    ...section(`Loop (${data.loops_are})`, loop ? [partRow(`loop:${loop.key}`, loop.text, node)] : []),
    ...section("Inputs", listed(node.defs, inputRow)),
    ...section("Outputs", listed(outputsOf(node), (output) => nodeRow(output))),
    ...section(`Dominator chain (${data.dominators_are})`, listed(chain, (dominator) => nodeRow(dominator))),
  );
}

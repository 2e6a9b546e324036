// The graph as `html.rs` wrote it, and the parts of it that can be shown. Nodes are in the order of control flow.

const data = JSON.parse(document.getElementById("data").textContent);
const { nodes, loops, findings } = data;

// The layout's time grows faster than the number of nodes.
const PAGE = 80;
const MOST_SHOWN = 300;
const MOST_NEIGHBOURS = 24;
const FEW_EXHIBITS = 6;

const byKey = new Map(nodes.map((node) => [node.key, node]));
nodes.forEach((node) => Object.assign(node, { defs: [], uses: [], findings: [] }));
for (const [from, to, position, kind, isBack] of data.edges) {
  const edge = { from: nodes[from], to: nodes[to], position, kind, isBack };
  edge.from.uses.push(edge);
  edge.to.defs.push(edge);
}
findings.forEach((finding) => finding.nodes.forEach((at) => nodes[at].findings.push(finding)));

const nameOf = (node) => `${node.key} ${node.class}`;
const distinct = (list) => [...new Set(list)];
const inputsOf = (node) => distinct(node.defs.map((edge) => edge.from));
const outputsOf = (node) => distinct(node.uses.map((edge) => edge.to));

// Constants are written in their users' boxes instead.
const operandsOf = (node) => inputsOf(node).filter((input) => !input.is_constant);

function neighbourhood(centres, depth) {
  const found = new Set(centres);
  for (let ring = centres; depth > 0; depth--) {
    const passable = ring.filter((node) => centres.includes(node) || (node.class !== "Root" && !node.is_constant));
    const around = passable.flatMap((node) => [operandsOf(node), outputsOf(node)]);
    ring = distinct(around.flatMap((side) => side.slice(0, MOST_NEIGHBOURS))).filter((node) => !found.has(node));
    if (found.size > centres.length && found.size + ring.length > PAGE / 2) break;
    ring.forEach((node) => found.add(node));
  }
  return [...found];
}

// From the node's control up to Root. A stored chain may be broken, or run in a circle.
function dominatorsOf(node) {
  const chain = new Set();
  for (let at = node.is_cfg ? node : nodes[node.ctrl]; at && !chain.has(at); at = nodes[at.idom]) chain.add(at);
  return [...chain];
}

// Loops are in preorder, so those inside one follow it.
function nodesOfLoop(first) {
  let end = first + 1;
  while (end < loops.length && loops[end].depth > loops[first].depth) end++;
  return nodes.filter((node) => node.loop >= first && node.loop < end);
}

// The nodes concerned, the neighbours of the one at fault, and its dominators as far as they join the others.
function nodesOfFinding(finding) {
  const concerned = finding.nodes.map((at) => nodes[at]);
  const chain = concerned.slice(0, 1).flatMap(dominatorsOf).slice(0, MOST_NEIGHBOURS);
  const joining = chain.slice(0, chain.findLastIndex((node) => concerned.includes(node)) + 1);
  const exhibits = finding.exhibits.slice(0, FEW_EXHIBITS).map((at) => nodes[at]);
  return distinct([...concerned, ...neighbourhood(concerned.slice(0, 1), 1), ...joining, ...exhibits]);
}

// `name` is `all`, `chosen`, `loop:363`, `node:591` or `finding:0`. Returns null for any other.
function partNamed(name) {
  const [kind, key] = name.split(":");
  const loop = loops.findIndex((each) => each.key === key);
  if (kind === "all") return { title: "Whole graph", nodes };
  if (kind === "chosen" && data.chosen) return { title: "Chosen nodes", nodes: data.chosen.map((at) => nodes[at]) };
  if (kind === "loop" && loop >= 0) return { title: `Loop N${key}`, nodes: nodesOfLoop(loop) };
  if (kind === "node" && byKey.has(key)) {
    return { title: `Around ${nameOf(byKey.get(key))}`, nodes: neighbourhood([byKey.get(key)], 2) };
  }
  if (kind === "finding" && /^\d+$/.test(key) && findings[key]) {
    return { title: findings[key].check, nodes: nodesOfFinding(findings[key]) };
  }
  return null;
}

// An index finds that node first; anything is also a pattern for the nodes' lines.
function search(query) {
  const exact = byKey.get(query.replace(/^N(?=\d+$)/, ""));
  let matches;
  try {
    const pattern = new RegExp(query, "i");
    matches = (line) => pattern.test(line);
  } catch {
    matches = (line) => line.includes(query);
  }
  const found = nodes.filter((node) => matches(node.line));
  return distinct([...(exact ? [exact] : []), ...found.filter((node) => matches(node.class)), ...found]);
}

// Finds the nodes that `node` finds for an index, and that `find` finds for a pattern.

function noSuchNode(graph, index) {
  return graph.step.is_partial ? `The target doesn't hold node ${index}.` : `There is no node ${index}.`;
}

// `591`, `N591` or `o591`. A bare index also names an old node, if no new one has it.
const nodeNamed = (graph, name) =>
  graph.byKey.get(name.replace(/^N/, "")) ?? graph.byKey.get(`o${name.replace(/^N/, "")}`);

function search(graph, query) {
  if (/^[No]?\d+$/.test(query.trim())) {
    const node = nodeNamed(graph, query.trim());
    return node ? { found: [node] } : { found: [], problem: noSuchNode(graph, query.trim()) };
  }
  let pattern;
  try {
    pattern = new RegExp(query.replace(/^\(\?-?i\)/, ""), query.startsWith("(?-i)") ? "" : "i");
  } catch {
    return { found: [], problem: "That is not a regular expression." };
  }
  const matches = (node) => pattern.test(node.class) || pattern.test(node.line) || pattern.test(nameOf(node));
  const found = graph.nodes.filter((node) => !isMentioned(node) && !node.isGone && matches(node));
  found.sort((a, b) => a.index.length - b.index.length || (a.index < b.index ? -1 : 1));
  return { found: distinct([...found.filter((node) => pattern.test(node.class)), ...found]) };
}

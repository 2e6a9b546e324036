// The path of each link. Control and dominators run in lanes that no box stands in, and data in curves.

const LANE_GAP = 9;
const CORNER = 7;

const middleOf = (box) => box.y + box.height / 2;
const at = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function withRoundCorners(corners) {
  const points = corners.filter((point, index) => !index || at(point) !== at(corners[index - 1]));
  const towards = (from, to) => {
    const share = Math.min(0.5, CORNER / Math.hypot(to[0] - from[0], to[1] - from[1]));
    return from.map((value, axis) => value + (to[axis] - value) * share);
  };
  const bends = points
    .slice(1, -1)
    .map(
      (point, before) =>
        `L${at(towards(point, points[before]))}Q${at(point)} ${at(towards(point, points[before + 2]))}`,
    );
  return `M${at(points[0])}${bends.join("")}L${at(points.at(-1))}`;
}

// Links that share an end may share a lane.
function obstaclesFor(link, scene, lanes) {
  const isShared = (other) =>
    other.kind === link.kind &&
    !other.isRemoved === !link.isRemoved &&
    (other.to === link.to || other.from === link.from);
  return [
    ...scene.boxes.map(boundsOf),
    ...scene.cells.filter((cell) => cell.block),
    ...scene.outlines.filter((outline) => !outline.cells.includes(link.to.cell)),
    ...lanes.filter((other) => !isShared(other.link)),
  ];
}

// A path into a merge keeps to its own column, and any other goes over to the next one's at once.
function downward(link, obstacles) {
  const { from, to } = link;
  const leavesBySide = from.cell.block && from !== from.cell.boxes.at(-1);
  const end = to.cell.block ? to.cell.top : to.y;
  const [top, bottom] = [leavesBySide ? middleOf(from) : from.cell.bottom + GAP / 2 - 2, end - GAP / 2 - 2];
  const free = (wanted) => nearestFree([lane(top, bottom)], obstacles, wanted, LANE_GAP);
  const columns =
    link.isFlow && to.first.predecessors.length > 1 && to.first.loop?.head !== to.first
      ? [from.x, to.x]
      : [to.x, from.x];
  const x = columns.find((wanted) => free(wanted) === wanted) ?? free(columns[0]);
  const start = leavesBySide
    ? [[from.x + (Math.sign(x - from.x) * from.width) / 2, top]]
    : [
        [from.x, from.y + from.height],
        [from.x, top],
      ];
  const turn = Math.max(top, bottom);
  return { x, top, bottom, points: [...start, [x, top], [x, turn], [to.x, turn], [to.x, end]] };
}

// From the left side of one box to that of the other.
function sideways({ from, to, kind }, obstacles) {
  const offset = kind === "control" ? 0 : 7;
  const [start, end] = [from, to].map((box) => [box.x - box.width / 2, middleOf(box) + offset]);
  const [top, bottom] = [Math.min(start[1], end[1]), Math.max(start[1], end[1])];
  const x = nearestFree(
    [lane(top, bottom)],
    obstacles,
    Math.min(start[0], end[0]) - 14,
    kind === "control" ? LANE_GAP : 2 * LANE_GAP,
    -1,
  );
  return { x, top, bottom, points: [start, [x, start[1]], [x, end[1]], end] };
}

// An end of a curve: a point, and the direction in which the curve leaves the box there.
function curveEnds({ from, to, kind }) {
  const [a, b] = [boundsOf(from), boundsOf(to)];
  const along = (box, other) => box.x + Math.max(-0.3, Math.min(0.3, (other.x - box.x) / 600)) * box.width;
  const side = (box, sign, dy = 0) => [box.x + (sign * box.width) / 2, middleOf(box) + dy, sign, 0];
  const top = (box, other) => [along(box, other), box.y, 0, -1];
  const bottom = (box, other) => [along(box, other), box.y + box.height, 0, 1];
  const isOnSpine = (box) => box.cell && (box.cell.block || box.cell.boxes[0] === box);
  const toward = Math.sign(to.x - from.x) || 1;
  if (kind === "missing" && b.top > a.bottom) return [bottom(from, to), side(to, -toward)];
  if (from === to || (isOnSpine(from) && isOnSpine(to) && a.left < b.right && b.left < a.right))
    return [side(from, 1, 4), side(to, 1, -4)];
  if (overlapInHeight(a, b, DATA_GAP)) {
    const isNext = Math.max(b.left - a.right, a.left - b.right) < 4 * GAP;
    return [side(from, toward), isNext || isOnSpine(to) ? side(to, -toward) : top(to, from)];
  }
  const isDown = b.top > a.top;
  const leaves = isOnSpine(from) ? side(from, toward) : isDown ? bottom(from, to) : side(from, 1);
  return [leaves, isOnSpine(to) ? side(to, -toward) : isDown ? top(to, from) : side(to, 1)];
}

function curved(link) {
  const ends = curveEnds(link);
  const distance = Math.hypot(ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]);
  const pull = link.from === link.to ? 30 : Math.min(110, 6 + distance / 3);
  const [start, first, second, end] = [
    [0, 0],
    [0, pull],
    [1, pull],
    [1, 0],
  ].map(([which, length]) => {
    const [x, y, dx, dy] = ends[which];
    return [x + dx * length, y + dy * length];
  });
  const middle = [0, 1].map((axis) => (start[axis] + 3 * first[axis] + 3 * second[axis] + end[axis]) / 8);
  return { path: `M${at(start)}C${at(first)} ${at(second)} ${at(end)}`, middle, length: distance };
}

// Gives each link its `path`, and the `middle` at which a label goes. Back edges choose their lanes first.
function route(scene) {
  const lanes = [];
  const turn = (link) => (link.isFlow ? Number(!link.isBack) : link.kind === "idom" ? 2 : 3);
  for (const link of scene.links.toSorted((a, b) => turn(a) - turn(b))) {
    link.isCurved = link.kind === "missing" ? link.from.x !== link.to.x : !link.isFlow && link.kind !== "idom";
    if (link.isCurved) {
      Object.assign(link, curved(link));
      continue;
    }
    const isDown = link.to.cell.top > link.from.cell.bottom && link.kind !== "missing";
    const { x, top, bottom, points } = (isDown ? downward : sideways)(link, obstaclesFor(link, scene, lanes));
    lanes.push({ left: x, right: x, top, bottom, link });
    Object.assign(link, { path: withRoundCorners(points), middle: [x, (top + bottom) / 2], isDown });
  }
}

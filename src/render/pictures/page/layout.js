// Gives a scene its coordinates. Control flows downward, a cell stands below its dominator, and data to the right of
// its control. A box's x is its middle, and its y its top.

const GAP = 22;
const DATA_GAP = 14;
const DATA_WIDTH = 600;
const LOOP_MARGIN = { top: 30, bottom: 12, left: 26, right: 12 };
const BLOCK_MARGIN = { top: 22, side: 8, between: 9 };
const LABEL_LETTER = 6.7;

const boundsOf = (box) => ({
  left: box.x - box.width / 2,
  right: box.x + box.width / 2,
  top: box.y,
  bottom: box.y + box.height,
});
const overlapInHeight = (a, b, margin = 0) => a.top < b.bottom + margin && b.top < a.bottom + margin;
const lane = (top, bottom) => ({ left: 0, right: 0, top, bottom });
const shifted = (bounds, dx) => ({ ...bounds, left: bounds.left + dx, right: bounds.right + dx });

function around(list) {
  const [left, top] = [least(list, (each) => each.left), least(list, (each) => each.top)];
  return { left, top, right: most(list, (each) => each.right), bottom: most(list, (each) => each.bottom) };
}

// The x nearest to `wanted` by which `shapes` can be shifted and touch nothing in `taken`. `side` is -1 or 1 to look one way.
function nearestFree(shapes, taken, wanted, gap, side = 0) {
  const blocked = shapes.flatMap((shape) =>
    taken
      .filter((other) => overlapInHeight(shape, other))
      .map((other) => [other.left - shape.right - gap, other.right - shape.left + gap]),
  );
  let [left, right] = [wanted, wanted];
  for (const [from, to] of blocked.sort((a, b) => a[0] - b[0])) if (from < right && right < to) right = to;
  for (const [from, to] of blocked.sort((a, b) => b[1] - a[1])) if (from < left && left < to) left = from;
  return (side || wanted - left - (right - wanted)) <= 0 ? left : right;
}

// Phis stand beside their control, and other data in rows, each box below the last input that it waits for.
function arrangeData(cell, inputs, former) {
  const [head, ...rest] = cell.boxes;
  const rows = [];
  const start = Math.max(head.width / 2, 50) + GAP + 8;
  const spine = { left: -Infinity, right: start - DATA_GAP, top: 0, bottom: 1 };
  const place = (box, row, wanted) => {
    const shape = { ...spine, left: -box.width / 2, right: box.width / 2 };
    const free = () => nearestFree([shape], [spine, ...(rows[row] ?? [])], wanted, DATA_GAP);
    while (rows[row] && free() > wanted && free() + shape.right > start + DATA_WIDTH) row++;
    Object.assign(box, { x: free(), dx: free(), row });
    (rows[row] ??= []).push({ ...shifted(shape, box.x), box });
  };
  const was = new Map(former?.boxes?.slice(1).map((box) => [box.id, box]));
  rest.forEach((box) =>
    was.has(box.id) ? place(box, was.get(box.id).row, was.get(box.id).dx) : (box.row = undefined),
  );
  let rowsOfPhis = 0;
  for (const box of rest) {
    const isPhi = box.node?.kind === "phi";
    const used = isPhi ? [] : inputs.get(box).filter((input) => input.cell === cell && input.row !== undefined);
    const [last] = used.sort((a, b) => b.row - a.row);
    if (!was.has(box.id)) place(box, isPhi ? 0 : Math.max(rowsOfPhis, (last?.row ?? -1) + 1), last?.x ?? start);
    if (isPhi) rowsOfPhis = Math.max(rowsOfPhis, box.row + 1);
  }
  let y = 0;
  cell.rowTops = Array.from(rows, (row = [], at) => {
    const top = Math.max(y, former?.rowTops?.[at] ?? 0);
    row.forEach(({ box }) => (box.y = top));
    y =
      top +
      Math.max(
        0,
        most(row, ({ box }) => box.height + DATA_GAP + 4),
      );
    return top;
  });
  Object.assign(head, { x: 0, y: 0 });
  return around(cell.boxes.map(boundsOf));
}

// In the order of the schedule.
function arrangeBlock(cell) {
  const width = Math.max(
    most(cell.boxes, (box) => box.width),
    blockLabel(cell.block).length * LABEL_LETTER,
  );
  let y = BLOCK_MARGIN.top;
  for (const box of cell.boxes) {
    Object.assign(box, { x: 0, y, width });
    y += box.height + BLOCK_MARGIN.between;
  }
  return { left: -width / 2 - BLOCK_MARGIN.side, right: width / 2 + BLOCK_MARGIN.side, top: 0, bottom: y };
}

const blockLabel = (block) => `${block.name} ${block.heading.match(/Freq: \S+$/)?.[0] ?? ""}`;
const wordsBesideRole = (loop) =>
  loop.text
    .split(/\s+/)
    .filter((word) => word !== loop.role)
    .join(" ");
// The predicates stand first in a loop's line, and would crowd out its range.
const loopLabel = (loop) =>
  shortened(
    ["Loop", loop.name, loop.role, wordsBesideRole(loop).replace(/^.*(?=counted)/, "")].filter(Boolean).join(" "),
    56,
  );
const outlinedLoops = (loop) => enclosing(loop).filter((each) => !each.isMethod);
const isTrap = (unit) => Boolean(unit.boxes?.[0].first.trap);

// What follows a loop stands below all of it. Only a trap stays beside its test.
function chooseHeights(cells, former) {
  const bottoms = new Map();
  for (const cell of cells) {
    const loops = outlinedLoops(cell.loop);
    const below = (above) => {
      const theirs = outlinedLoops(above.loop);
      const left = isTrap(cell) ? [] : theirs.filter((loop) => !loops.includes(loop));
      const entered = loops.filter((loop) => !theirs.includes(loop)).length;
      return (left.length ? bottoms.get(left.at(-1)) : above.bottom) + GAP + entered * LOOP_MARGIN.top;
    };
    const aboves = [...cell.above, ...(cell.dominator?.order < cell.order ? [cell.dominator] : [])];
    const earliest = Math.max(loops.length * LOOP_MARGIN.top, most(aboves, below));
    cell.top = Math.max(earliest, former.get(cell.id)?.top ?? 0);
    cell.bottom = cell.top + cell.height;
    loops.forEach((loop, out) =>
      bottoms.set(loop, Math.max(bottoms.get(loop) ?? 0, cell.bottom + (out + 1) * LOOP_MARGIN.bottom)),
    );
  }
  for (const cell of cells.filter((each) => isMentioned(each.boxes[0].first) && each.below.length && !each.loop)) {
    cell.top = Math.max(
      cell.top,
      least(cell.below, (next) => next.top - outlinedLoops(next.loop).length * LOOP_MARGIN.top) - GAP - cell.height,
    );
    cell.bottom = cell.top + cell.height;
  }
}

// A column is a unit, the one below it that leads furthest down, and so on.
function columnsOf(units, unitOf) {
  for (const unit of units) {
    const { dominator, above } = unit.entry;
    unit.parent = [dominator, ...above].map(unitOf).find((other) => other?.order < unit.order);
    unit.reach = unit.bottom;
    unit.next = undefined;
  }
  for (const unit of units.toReversed().filter((each) => each.parent)) {
    const { parent } = unit;
    parent.reach = Math.max(parent.reach, unit.reach);
    const rank = (each) => (isTrap(each) ? -1 : each.reach);
    const wasApart = unit.wanted !== undefined && parent.wanted !== undefined && unit.wanted !== parent.wanted;
    if (unit.top >= parent.bottom && !wasApart && (!parent.next || rank(unit) > rank(parent.next))) parent.next = unit;
  }
  return units
    .filter((unit) => unit.parent?.next !== unit)
    .map((first) => {
      const column = [first];
      while (column.at(-1).next) column.push(column.at(-1).next);
      return column;
    });
}

// Places the cells and inner loops of one outline side by side, and returns the outline as a unit of the next.
function arrangeOutline(outline) {
  const units = outline.units.map((unit) => (unit.units ? arrangeOutline(unit) : unit));
  const holders = new Map(units.flatMap((unit) => (unit.cells ?? [unit]).map((cell) => [cell, unit])));
  const formerX = (column) => column.find((unit) => unit.wanted !== undefined)?.wanted;
  const turn = (column) => (formerX(column) !== undefined ? 0 : isTrap(column[0]) && column[0].parent ? 2 : 1);
  const taken = [];
  const columns = columnsOf(units, (cell) => holders.get(cell));
  for (const column of columns.sort((a, b) => turn(a) - turn(b))) {
    const [first, last] = [column[0], column.at(-1)];
    const from = first.entry.above.filter((cell) => holders.has(cell)).map((cell) => cell.bottom + GAP);
    const to = (last.below ?? []).filter((cell) => holders.has(cell)).map((cell) => cell.top - GAP);
    const shapes = column.map(({ left, right, top, bottom }) => ({
      left,
      right,
      top: top - GAP / 2,
      bottom: bottom + GAP / 2,
    }));
    shapes.push(lane(from.length ? Math.max(...from) : first.top, Math.max(last.bottom, ...to)));
    const x = nearestFree(shapes, taken, formerX(column) ?? first.parent?.x ?? 0, GAP);
    column.forEach((unit) => (unit.x = x));
    taken.push(...shapes.map((shape) => shifted(shape, x)));
  }
  const [spine, inner] = [units[0].x, around(units.map((unit) => shifted(unit, unit.x)))];
  const label = outline.loop ? loopLabel(outline.loop).length * LABEL_LETTER + GAP : 0;
  return Object.assign(outline, {
    spine,
    cells: [...holders.keys()],
    entry: units[0].entry,
    order: units[0].order,
    wanted: units.some((unit) => unit.wanted !== undefined) ? spine : undefined,
    left: inner.left - spine - LOOP_MARGIN.left,
    right: Math.max(inner.right - spine, label) + LOOP_MARGIN.right,
    top: inner.top - LOOP_MARGIN.top,
    bottom: inner.bottom + LOOP_MARGIN.bottom,
  });
}

// Turns the offsets inside `outline` into coordinates.
function settle(outline, scene, dx) {
  for (const unit of outline.units) {
    unit.x += dx;
    Object.assign(unit, { left: unit.left + unit.x, right: unit.right + unit.x });
    if (unit.units) {
      scene.outlines.push(unit);
      settle(unit, scene, unit.x - unit.spine);
    }
    unit.boxes?.forEach((box) => Object.assign(box, { x: box.x + unit.x, y: box.y + unit.top }));
  }
}

// Those whose control is not known stand outside all outlines, near what they are joined to.
function placeLoose(scene, taken, former) {
  const [waiting, links] = [new Set(scene.loose), new Map(scene.loose.map((box) => [box, []]))];
  scene.links.forEach((link) => [link.from, link.to].forEach((box) => links.get(box)?.push(link)));
  const placedEnds = (box, end) =>
    links
      .get(box)
      .map((link) => link[end])
      .filter((other) => !waiting.has(other));
  while (waiting.size) {
    const list = [...waiting];
    const box = list.find((each) => placedEnds(each, "from").length + placedEnds(each, "to").length) ?? list[0];
    const [inputs, users] = [placedEnds(box, "from"), placedEnds(box, "to")];
    const near = [...inputs, ...users];
    const belowInputs = most(inputs, (input) => input.y + input.height) + 2 * GAP;
    const aboveUsers = least(users, (user) => user.y) - 2 * GAP - box.height;
    const belowAll =
      Math.max(
        0,
        most(taken, (each) => each.bottom),
      ) + GAP;
    box.y = former.get(box.id)?.top ?? (inputs.length ? belowInputs : users.length ? aboveUsers : belowAll);
    const shape = {
      left: -box.width / 2,
      right: box.width / 2,
      top: box.y - GAP / 2,
      bottom: box.y + box.height + GAP / 2,
    };
    box.x = nearestFree(
      [shape],
      taken,
      former.get(box.id)?.x ?? sum(near, (other) => other.x) / (near.length || 1),
      GAP,
    );
    taken.push(shifted(shape, box.x));
    waiting.delete(box);
  }
}

// A cell in `former` stays where it was, unless another needs the room.
function layOut(scene, former = new Map()) {
  const inputs = new Map(scene.boxes.map((box) => [box, []]));
  scene.links.forEach(({ from, to }) => inputs.get(to).push(from));
  const [top, outlines] = [{ units: [] }, new Map()];
  const outlineOf = (loop) => {
    if (!loop || loop.isMethod) return top;
    if (!outlines.has(loop)) outlineOf(loop.parent).units.push(outlines.set(loop, { loop, units: [] }).get(loop));
    return outlines.get(loop);
  };
  for (const cell of scene.cells) {
    const { left, right, bottom } = cell.block
      ? arrangeBlock(cell)
      : arrangeData(cell, inputs, former.get(cell.id)?.block ? undefined : former.get(cell.id));
    Object.assign(cell, { left, right, height: bottom, entry: cell, wanted: former.get(cell.id)?.x, x: undefined });
    outlineOf(cell.loop).units.push(cell);
  }
  chooseHeights(scene.cells, former);
  scene.outlines = [];
  if (scene.cells.length) settle(arrangeOutline(top), scene, 0);
  const spines = scene.cells.map((cell) =>
    shifted(lane(cell.top, Math.max(cell.bottom, ...cell.below.map((next) => next.top))), cell.x),
  );
  placeLoose(scene, [...top.units, ...spines], former);
  scene.bounds = around([...top.units, ...scene.loose.map(boundsOf), ...(scene.boxes.length ? [] : [lane(0, 0)])]);
}

// Gaps add up from step to step, so a layout that has become too loose is given up.
function layOutAfter(scene, before) {
  const extent = ({ bounds }) => bounds.bottom - bounds.top + bounds.right - bounds.left;
  layOut(scene);
  const tight = extent(scene);
  const places = [...before.cells, ...before.loose.map((box) => ({ ...box, top: box.y }))];
  layOut(scene, new Map(places.map((place) => [place.id, place])));
  if (extent(scene) > 2 * tight + 1000) layOut(scene);
}

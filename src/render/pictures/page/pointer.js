// The mouse, and a finger, on the picture.

const DRAG_THRESHOLD = 4;

const boxAt = ({ target }) => shown.scene.boxes.find((box) => box.element.contains(target));

let drag;
let wasDragged = false;

canvas.onpointerdown = (event) => {
  drag = { x: event.clientX, y: event.clientY, start: { ...camera }, hasMoved: false };
};

onpointermove = (event) => {
  if (!drag || !event.buttons) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  drag.hasMoved ||= Math.hypot(dx, dy) > DRAG_THRESHOLD;
  if (drag.hasMoved) moveCamera({ x: drag.start.x - dx / camera.zoom, y: drag.start.y - dy / camera.zoom });
};

onpointerup = () => {
  wasDragged = Boolean(drag?.hasMoved);
  drag = undefined;
  if (wasDragged) remember();
};

// The second click of a double one would hit whatever the first has moved there.
canvas.onclick = (event) => {
  if (wasDragged) return;
  const [box, side] = [boxAt(event), event.target.closest(".more")?.dataset.side];
  if (event.detail > 1)
    return box?.node && box === shown.box && !side
      ? expand(box.node, [...operandsOf(box.node), ...outputsOf(box.node)])
      : undefined;
  const loopKey = event.target.closest(".loop-label")?.dataset.loop;
  if (loopKey) return foldLoop(shown.graph.loops.find((loop) => loop.key === loopKey));
  if (box?.fold) return unfold(box);
  if (side) return expand(box.node, side === "inputs" ? operandsOf(box.node) : outputsOf(box.node));
  select(box?.node.id);
  remember();
};

canvas.onwheel = (event) => {
  event.preventDefault();
  zoomAt(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), event);
  rememberSoon();
};

// Which part of the scene is in the window.

const READABLE_ZOOM = 0.7;
const FRAME_MARGIN = 20;

// x and y are the point of the scene at the canvas's centre.
const camera = { x: 0, y: 0, zoom: 1 };

const canvasSize = () => canvas.getBoundingClientRect();

function moveCamera(change) {
  Object.assign(camera, change);
  camera.zoom = Math.min(4, Math.max(0.02, camera.zoom));
  const { width, height } = canvasSize();
  sceneElement.setAttribute(
    "transform",
    `translate(${width / 2} ${height / 2}) scale(${camera.zoom}) translate(${-camera.x} ${-camera.y})`,
  );
}

const pan = (dx, dy) => moveCamera({ x: camera.x + dx / camera.zoom, y: camera.y + dy / camera.zoom });
const zoomBy = (factor) => moveCamera({ zoom: camera.zoom * factor });

// The largest at which all of `bounds` is seen.
function zoomFor({ left, right, top, bottom }) {
  const { width, height } = canvasSize();
  return Math.min(width / (right - left + 2 * FRAME_MARGIN), height / (bottom - top + 2 * FRAME_MARGIN));
}

function fit(bounds) {
  moveCamera({
    x: (bounds.left + bounds.right) / 2,
    y: (bounds.top + bounds.bottom) / 2,
    zoom: Math.min(1.2, zoomFor(bounds)),
  });
}

function inView() {
  const { width, height } = canvasSize();
  const [dx, dy] = [width, height].map((pixels) => pixels / camera.zoom / 2 - FRAME_MARGIN);
  return { left: camera.x - dx, right: camera.x + dx, top: camera.y - dy, bottom: camera.y + dy };
}

// Moves and zooms out no further than it must.
function bringIntoView(bounds) {
  moveCamera({ zoom: Math.min(camera.zoom, zoomFor(bounds)) });
  const seen = inView();
  const shift = (low, high) => Math.min(0, bounds[low] - seen[low]) + Math.max(0, bounds[high] - seen[high]);
  moveCamera({ x: camera.x + shift("left", "right"), y: camera.y + shift("top", "bottom") });
}

// Everything if that is still readable, and otherwise as much as fits from the top of the scene to `box`.
function frame(scene, box = scene.boxes[0], leastZoom = READABLE_ZOOM) {
  fit(scene.bounds);
  if (camera.zoom >= leastZoom || !box) return;
  moveCamera({ x: box.x, y: box.y, zoom: READABLE_ZOOM });
  const seen = inView();
  const inward = (low, high) => {
    const [before, after] = [scene.bounds[low] - seen[low], seen[high] - scene.bounds[high]];
    return before + after >= 0 ? (before - after) / 2 : Math.max(0, before) - Math.max(0, after);
  };
  moveCamera({ x: camera.x + inward("left", "right"), y: camera.y + inward("top", "bottom") });
}

// Follows the boxes that were in view, so that most of them stay where they are on the screen. False if none is left.
function follow(before, scene, anchor) {
  const [seen, now] = [inView(), new Map(scene.boxes.map((box) => [box.id, box]))];
  const kept = before.boxes.filter((box) => now.has(box.id));
  const visible = kept.filter((box) => overlapInHeight(boundsOf(box), seen) && seen.left < box.x && box.x < seen.right);
  const guides = [visible.filter((box) => box.id === anchor?.id), visible, kept].find((list) => list.length);
  if (!guides) return false;
  const median = (axis) =>
    guides.map((box) => now.get(box.id)[axis] - box[axis]).sort((a, b) => a - b)[guides.length >> 1];
  moveCamera({ x: camera.x + median("x"), y: camera.y + median("y") });
  return true;
}

// Keeps the point under the pointer where it is.
function zoomAt(factor, { clientX, clientY }) {
  const bounds = canvasSize();
  const [dx, dy] = [clientX - bounds.x - bounds.width / 2, clientY - bounds.y - bounds.height / 2];
  pan(dx, dy);
  zoomBy(factor);
  pan(-dx, -dy);
}

// The HTML that the panels are made of.

const MOST_LISTED = 50;

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const heading = (text) => element("h2", {}, text);
const remark = (text, className = "quiet") => element("p", { className }, text);
const button = (label, onclick) => element("button", { onclick }, label);
const row = (content, onclick, more = "") =>
  element("button", { className: `row ${more}`, tabIndex: -1, onclick }, ...[content].flat());
const nodeRow = (node, prefix = "") =>
  row(`${prefix}${nameOf(node)}  ${shortened(node.spec, 60)}`, () => goTo(node.id), "one-line");

// The first rows, and a button that lists the next.
function listed(items, makeRow, from = 0) {
  const rows = items.slice(from, from + MOST_LISTED).map((item, at) => makeRow(item, from + at));
  const rest = items.length - from - rows.length;
  const more = row(
    `… ${rest} more`,
    () => {
      const next = listed(items, makeRow, from + MOST_LISTED);
      more.after(...next);
      next[0].focus();
      more.remove();
    },
    "quiet",
  );
  return rest > 0 ? [...rows, more] : rows;
}

// A list is one tab stop: the row that last had the focus. The arrow keys move within it.
function list(rows) {
  const made = element("div", { className: "list" }, ...rows);
  if (rows.length) rows[0].tabIndex = 0;
  made.addEventListener("focusin", ({ target }) => makeTabStop(target));
  return made;
}

function makeTabStop(row) {
  row.parentElement.querySelectorAll("[tabindex='0']").forEach((other) => (other.tabIndex = -1));
  row.tabIndex = 0;
}

const section = (title, rows, ...remarks) =>
  rows.length + remarks.length ? [heading(title), list(rows), ...remarks] : [];

// The focus would be lost with the element that has it, so the picture takes it.
function refill(panel, ...children) {
  if (panel.contains(document.activeElement)) canvas.focus();
  panel.replaceChildren(...children);
}

const isNarrow = matchMedia("(max-width: 900px)");

// In a narrow window a panel lies over the picture, so only one is open at a time.
function showPanel(name, isOpen) {
  if (!isOpen && byId(name).contains(document.activeElement)) canvas.focus();
  byId(name).hidden = !isOpen;
  byId(`toggle-${name}`).setAttribute("aria-expanded", isOpen);
  if (isOpen && isNarrow.matches) showPanel(name === "lists" ? "side" : "lists", false);
}

const uncoverPicture = () => isNarrow.matches && ["lists", "side"].forEach((name) => showPanel(name, false));

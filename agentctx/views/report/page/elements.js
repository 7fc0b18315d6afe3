// Builds elements. Strings become text nodes, so nothing from a transcript can become markup.

const PAGE_ROWS = 50;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const el = (name, attributes, ...children) =>
  filled(document.createElement(name), attributes, children);
const svg = (name, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
const byId = (id) => document.getElementById(id);

const heading = (...text) => el("h2", {}, text);
const note = (...text) => el("p", { class: "note" }, text);
const notice = (text) => el("p", { class: "unfiltered" }, text);
const bar = (share, colour = "") =>
  el("i", { class: `share ${colour}`, style: `--share:${share}` });
/** A row's name, with a line of detail under it. */
const named = (name, detail) => [el("div", { class: "name" }, name), el("small", {}, detail)];

/** Tiles, from pairs of a value and the words that follow it. */
function tiles(figures) {
  const tile = ([value, words]) => el("div", {}, el("strong", {}, value), el("span", {}, words));
  return el("div", { class: "tiles" }, figures.map(tile));
}

/**
 * A table that draws its rows a page at a time.
 * A column is `{title, cell(row), kind}`. The kinds are classes: `number`, `bar`, and `wide` for
 * a column that a phone leaves out. `chosen` is a row to mark, which is drawn however late it is.
 */
function table(id, columns, rows, { first = PAGE_ROWS, chosen } = {}) {
  const line = (row) =>
    el(
      "tr",
      { class: row === chosen && "chosen" },
      columns.map((column) => el("td", { class: column.kind }, column.cell(row))),
    );
  const body = el("tbody", {});
  const more = el("button", { class: "more", onclick: showMore });
  function draw(size) {
    body.append(...rows.slice(body.rows.length, size).map(line));
    more.textContent = `Show more (${grouped(rows.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === rows.length;
  }
  function showMore() {
    const before = body.rows.length;
    draw(before + Math.max(PAGE_ROWS, before));
    remember(id, body.rows.length);
    body.rows[before].querySelector("a")?.focus();
  }
  draw(Math.max(first, remembered(id), rows.indexOf(chosen) + 1));
  const head = el(
    "tr",
    {},
    columns.map((column) => el("th", { class: column.kind }, column.title)),
  );
  return el("div", { id, class: "listing" }, el("table", {}, el("thead", {}, head), body), more);
}

/** The columns for requests, tokens and cost, of rows that have `totals`. */
const SUMS = [
  { title: "Requests", kind: "number wide", cell: ({ totals }) => grouped(totals.requests) },
  { title: "Tokens", kind: "number wide", cell: ({ totals }) => count(totals.tokens) },
  { title: "Cost", kind: "number", cell: ({ totals }) => spend(totals) },
];

/** A column of bars, for rows that have `totals`. */
function costBars(rows) {
  const highest = rows.map((row) => row.totals).sort(byCost)[0];
  return {
    kind: "bar wide",
    cell: ({ totals }) => totals.requests > 0 && bar(share(totals, highest), "plain"),
  };
}

/** A menu that keeps its choice in the address, under its name. */
function menu(name, label, options, changes = {}) {
  const option = ([value, text]) =>
    el("option", { value, selected: String(value) === chosen()[name] }, text);
  const onchange = ({ target }) => go({ [name]: target.value, ...changes });
  return el("select", { id: name, "aria-label": label, onchange }, options.map(option));
}

function copyButton(code) {
  const button = el("button", { class: "copy", type: "button" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(code.textContent).then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "Selected"),
    );
  };
  return button;
}

function command(label, words) {
  const code = el(
    "code",
    {},
    ["agentctx", ...words.map(quoted), ...(data.demo ? ["--demo"] : [])].join(" "),
  );
  return el("p", { class: "command" }, el("small", {}, label), code, copyButton(code));
}

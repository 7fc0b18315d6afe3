// What the charts share: a scale, and a cursor that a pointer, a finger or the arrow keys move.

/** A round number at or above the value. */
function ceiling(value) {
  if (value <= 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].find((step) => step * unit >= value);
}

/** The style that lays an element over the columns `first` to `last`, of so many. */
const over = (first, last, size) =>
  `left:${(100 * first) / size}%;width:${(100 * (last - first + 1)) / size}%`;

/**
 * A chart of `size` columns, whose `shapes` are drawn in a box `size` wide and 100 high.
 * `describe(first, last)` puts columns into words, and `choose(first, last)` acts on them.
 */
function plot({ id, label, hint, size, top, show, shapes, marks, ticks, start, describe, choose }) {
  const cursor = el("div", { class: "cursor", hidden: true });
  const readout = el("p", { class: "readout", "aria-live": "polite" }, hint);
  const drawing = svg("svg", { viewBox: `0 0 ${size} 100`, preserveAspectRatio: "none" }, shapes);
  const area = el(
    "div",
    { id, class: "area", tabindex: 0, role: "application", "aria-label": `${label}. ${hint}` },
    drawing,
    marks,
    cursor,
  );
  let at = start;
  let anchor = null; // Where a drag, or a choice with Shift, began.
  const span = () => [Math.min(anchor ?? at, at), Math.max(anchor ?? at, at)];

  function move(index) {
    at = Math.max(0, Math.min(size - 1, index));
    cursor.style.cssText = over(...span(), size);
    cursor.hidden = false;
    readout.replaceChildren(el("strong", {}, describe(...span())));
  }
  function follow(event) {
    const box = area.getBoundingClientRect();
    move(Math.floor(((event.clientX - box.left) / box.width) * size));
  }
  function rest() {
    anchor = null;
    cursor.hidden = true;
    readout.replaceChildren(hint);
  }
  function finish() {
    choose(...span());
    anchor = null;
  }

  area.onpointermove = follow;
  area.onpointerleave = area.onpointercancel = area.onblur = rest;
  area.onpointerdown = (event) => {
    if (event.button) return;
    area.setPointerCapture(event.pointerId);
    follow(event);
    anchor = at;
  };
  area.onpointerup = () => anchor !== null && finish();
  area.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -7, PageDown: 7, Home: -size, End: size }[
      event.key
    ];
    if (event.altKey || event.metaKey || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return finish();
    anchor = event.shiftKey ? (anchor ?? at) : null;
    move(at + step);
  };

  const scale = [1, 0.5, 0].map((part) => el("span", {}, show(top * part)));
  const tick = ([index, text]) =>
    el("span", { style: `left:${(100 * (index + 0.5)) / size}%` }, text);
  return el(
    "div",
    { class: "plot" },
    el("div", { class: "scale" }, scale),
    area,
    el("div", { class: "ticks" }, ticks.map(tick)),
    readout,
  );
}

/** A few round numbers below the size. */
function roundNumbers(size) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, size / 7)));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit * 7 >= size);
  return Array.from({ length: Math.floor((size * 0.98) / step) }, (_, index) => (index + 1) * step);
}

/** A few evenly spaced columns to label, of so many. */
function spaced(size) {
  const step = Math.ceil(size / 6);
  return Array.from({ length: size }, (_, index) => index).filter(
    (index) => index % step === step >> 1,
  );
}

// One thread of a session: its context chart, and the table of its requests.

/** The thread with a list of requests in place of its columns. */
function thread(columns) {
  let [time, context] = [0, 0];
  const requests = columns.time.map((step, at) => ({
    number: at + 1,
    time: wallTime((time += step)),
    context: (context += columns.context[at]),
    model: data.names[columns.model[at]],
    purpose: columns.purpose[at],
    prompt: columns.prompt[at],
    output: columns.output[at],
    cost: columns.cost[at],
    calls: columns.calls[at].map((name) => data.names[name]),
  }));
  for (const [at, cause, extra] of columns.breaks) requests[at].broke = { cause, extra };
  return { role: columns.role, name: data.names[columns.name], requests };
}

const requestCost = (request) => (request.cost === null ? "unpriced" : money(request.cost));
const breakKind = ({ broke }) => (broke.cause === "compaction" ? "compaction" : "break");

function breakText({ broke }) {
  const what = broke.cause === "compaction" ? "Compacted" : `Cache break, ${broke.cause}`;
  return broke.extra ? `${what}: ${money(broke.extra)} extra` : what;
}

function activity({ purpose, calls }) {
  const counted = ([call, { length }]) => (length > 1 ? `${call} ×${length}` : call);
  return purpose
    ? `(${purpose})`
    : joined(...[...Map.groupBy(calls, String)].map(counted)) || "replied";
}

/** The context's size by request. A request outside the conversation keeps the size before it. */
function contextChart(requests, picked, prompt) {
  let held = 0;
  const sizes = requests.map(
    (request) => (held = request.purpose && held ? held : request.context),
  );
  const size = sizes.length;
  const top = ceiling(sizes.reduce((a, b) => Math.max(a, b)));
  const points = sizes
    .map((tokens, at) => {
      const y = (100 - (100 * tokens) / top).toFixed(2);
      return `${at},${y} ${at + 1},${y}`;
    })
    .join(" ");
  const mark = (request, at) =>
    request.broke &&
    el("b", {
      class: `mark ${breakKind(request)}`,
      style: `left:${(100 * (at + 0.5)) / size}%;bottom:${(100 * sizes[at]) / top}%`,
    });
  const at = requests.indexOf(picked);
  return plot({
    id: "context",
    label: "Context size by request",
    hint: picked ? requestText(picked) : "Click a request. With the keyboard: arrows and Enter.",
    size,
    top,
    show: count,
    shapes: [
      svg("polygon", { points: `0,100 ${points} ${size},100` }),
      svg("polyline", { points }),
    ],
    marks: [
      promptMarks(requests, prompt),
      picked && el("div", { class: "picked", style: over(at, at, size) }),
      requests.map(mark),
    ],
    ticks: roundNumbers(size).map((number) => [number - 1, grouped(number)]),
    start: Math.max(0, at),
    describe: (_, last) => requestText(requests[last]),
    choose: (_, last) => go({ request: last + 1, prompt: requests[last].prompt || null }),
  });
}

/** A line where each prompt begins, and a band over the requests of the chosen one. */
function promptMarks(requests, chosen) {
  return [...Map.groupBy(requests, (request) => request.prompt)].map(([number, own]) => {
    const style = over(own[0].number - 1, own.at(-1).number - 1, requests.length);
    return (
      number > 0 && [
        number === chosen?.number && el("div", { class: "band", style }),
        el("div", { class: "prompt", style }, el("span", {}, String(number))),
      ]
    );
  });
}

function requestText(request) {
  return joined(
    `Request ${request.number}`,
    request.prompt && `prompt ${request.prompt}`,
    minute(request.time),
    request.model,
    `${count(request.context)} of context`,
    requestCost(request),
    request.broke && breakText(request),
    activity(request),
  );
}

function contextLegend() {
  const entry = (kind, text) => el("span", {}, el("b", { class: `mark ${kind}` }), text);
  return el(
    "p",
    { class: "note legend" },
    entry("start", "prompt"),
    entry("break", "cache break"),
    entry("compaction", "compaction"),
  );
}

function requestTable(requests, chosen) {
  const open = ({ number }) => link(here({ request: number }), String(number));
  const did = (request) => [
    request.broke && el("div", { class: `lost ${breakKind(request)}` }, breakText(request)),
    activity(request),
  ];
  const columns = [
    { title: "#", kind: "index", cell: open },
    { title: "Time", kind: "time wide", cell: ({ time }) => minute(time).slice(5) },
    { title: "What it did", cell: did },
    { title: "Context", kind: "number", cell: ({ context }) => count(context) },
    { title: "Output", kind: "number wide", cell: ({ output }) => count(output) },
    { title: "Cost", kind: "number", cell: requestCost },
  ];
  return table("requests", columns, requests, { chosen });
}

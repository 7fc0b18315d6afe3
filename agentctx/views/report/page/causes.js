// Where it went: the ledger as a flame graph and a table, opened at the chosen cause.

const THINNEST = 0.003; // The smallest share of the flame graph that gets a frame.

const causeLink = (cause) => link(here({ cause: cause.path }), cause.name);

function whereItWent(rows, state) {
  const [totals, amount, opened] = [sum(rows), ledger(rows), causeAt(state.cause)];
  if (!totals.requests) return null;
  const parts = (cause) =>
    [...cause.parts.values()]
      .map((part) => ({ cause: part, ...amount(part) }))
      .filter((line) => line.tokens || line.cost)
      .sort(byCost);
  const whole = { cause: opened, ...amount(opened) };
  return [
    heading("Where it went"),
    opened === everything ? carrying(rows, totals.cost) : trail(whole, totals),
    parts(opened).length > 0 && [
      el("div", { id: "flame", "aria-hidden": true }, frames(whole, parts, totals, 1)),
      causeTable(whole, parts, totals),
    ],
  ];
}

function carrying(rows, all) {
  const resent = rows.reduce((sum, row) => sum + row.resent, 0);
  return (
    all > 0 &&
    note(
      `New tokens, written or first sent, cost ${money(all - resent)}. `,
      `Sending them again cost ${money(resent)} (${percent(resent / all)}).`,
    )
  );
}

const lineFigures = (line, totals) =>
  `${cost(line.cost, totals)}, ${count(line.tokens)} tokens, ` +
  `${percent(share(line, totals))} of all`;

/** The way from all causes down to the opened one. */
function trail(line, totals) {
  const above = [];
  for (let each = line.cause.parent; each; each = each.parent)
    above.unshift(causeLink(each), " › ");
  const opened = el("strong", { id: "opened", tabindex: -1 }, line.cause.name);
  return el("p", { class: "trail" }, above, opened, el("small", {}, lineFigures(line, totals)));
}

/** The frames of a line's parts. The table has the same links, so the keyboard skips these. */
function frames(whole, parts, totals, width) {
  return el(
    "div",
    { class: "parts" },
    parts(whole.cause).map((line) => {
      const { cause } = line;
      const part = totals.cost ? line.cost / whole.cost : line.tokens / whole.tokens;
      const figure = el("small", {}, totals.cost ? money(line.cost) : count(line.tokens));
      return (
        part * width >= THINNEST &&
        el(
          "div",
          { class: `frame ${cause.path[0]}`, style: `width:${100 * part}%` },
          el(
            "a",
            {
              href: here({ cause: cause.path }),
              tabindex: -1,
              title: `${cause.name}: ${lineFigures(line, totals)}`,
            },
            el("span", {}, lastName(cause.name), " ", figure),
          ),
          frames(line, parts, totals, part * width),
        )
      );
    }),
  );
}

function causeTable(whole, parts, totals) {
  const lines = parts(whole.cause);
  const less = (name) => lines.reduce((left, line) => left - line[name], whole[name]);
  if (less("tokens") > 0) lines.push({ tokens: less("tokens"), cost: less("cost") });
  const widest = Math.max(...lines.map((line) => share(line, totals)));
  const colour = (line) => (line.cause ?? whole.cause).path[0];
  const largest = {
    title: "Largest part",
    kind: "remark wide",
    cell: ({ cause }) => cause && parts(cause)[0]?.cause.name,
  };
  const columns = [
    { title: "Cause", cell: ({ cause }) => (cause ? causeLink(cause) : "other") },
    { title: "Cost", kind: "number", cell: (line) => cost(line.cost, totals) },
    { title: "Share", kind: "number", cell: (line) => percent(share(line, totals)) },
    { kind: "bar wide", cell: (line) => bar(share(line, totals) / widest, colour(line)) },
    { title: "Tokens", kind: "number", cell: (line) => count(line.tokens) },
    ...(lines.some((line) => line.cause?.parts.size) ? [largest] : []),
  ];
  return table("causes", columns, lines, { first: whole.cause === everything ? lines.length : 10 });
}

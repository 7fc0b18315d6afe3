// Lists of sessions, with what each spent under the filter and on the chosen cause.

const ORDERS = {
  cost: (a, b) => byCost(a.amount, b.amount),
  requests: (a, b) => b.totals.requests - a.totals.requests,
  latest: (a, b) => Date.parse(b.key.started) - Date.parse(a.key.started),
};

const sessionName = (session) => session.title || `Session ${shortId(session.id)}`;
const sessionLink = (session, more) =>
  link(there("session", { session: session.key, ...more }), sessionName(session));
const sessionDetail = (session) =>
  joined(
    session.agent,
    choices.project.length > 1 && projectName(session.project),
    session.title && shortId(session.id),
  );

/** A row for each session, whose `amount` is what it spent on the cause. */
function sessionRows(rows, cause) {
  const amount = spentOn(cause);
  return groups(rows, "session")
    .map((row) => ({ ...row, amount: cause === everything ? row.totals : amount(row.portions) }))
    .filter((row) => cause === everything || row.amount.tokens || row.amount.cost)
    .sort(ORDERS.cost);
}

function sessionTable(rows, cause, first) {
  const highest = rows.reduce((a, b) => (ORDERS.cost(a, b) > 0 ? b : a), rows[0]);
  const own = {
    title: "On this cause",
    kind: "number",
    cell: (row) => cost(row.amount.cost, row.totals),
  };
  const all = { ...SUMS.at(-1), title: "In all", kind: "number wide" };
  const columns = [
    {
      title: "Session",
      cell: ({ key }) => named(sessionLink(key, { cause: cause.path }), sessionDetail(key)),
    },
    { title: "Started", kind: "time", cell: ({ key }) => minute(key.started) },
    ...(cause === everything ? SUMS : [SUMS[0], all, own]),
    {
      kind: "bar wide",
      cell: (row) => bar(share(row.amount, highest.amount), cause.path[0] ?? "plain"),
    },
  ];
  return table("sessions", columns, rows, { first });
}

function topSessions(rows, state) {
  const cause = causeAt(state.cause);
  return [
    heading(
      cause === everything ? "The most expensive sessions" : `Sessions that spent on ${cause.name}`,
    ),
    sessionTable(sessionRows(rows, cause), cause, 8),
  ];
}

/** Every session, to search and to sort. */
function allSessions(rows, state) {
  const all = sessionRows(rows, everything).sort(
    Object.hasOwn(ORDERS, state.order) ? ORDERS[state.order] : ORDERS.cost,
  );
  function matching(text = "") {
    const words = text.toLowerCase().split(" ");
    const found = all.filter(({ key }) => {
      const about = joined(key.title, key.id, key.agent, key.project, key.started).toLowerCase();
      return words.every((word) => about.includes(word));
    });
    return found.length ? sessionTable(found, everything) : note("No session matches.");
  }
  const list = el("div", {}, matching(state.find));
  const search = el("input", {
    id: "find",
    type: "search",
    value: state.find,
    placeholder: "Find by title, id or project",
    "aria-label": "Find a session",
    oninput() {
      history.replaceState(history.state, "", here({ find: search.value }));
      list.replaceChildren(matching(search.value));
    },
  });
  const order = menu("order", "Order", [
    ["cost", "Most expensive first"],
    ["latest", "Latest first"],
    ["requests", "Most requests first"],
  ]);
  return [
    heading(plural(all.length, "session")),
    el("div", { class: "controls" }, search, order),
    list,
  ];
}

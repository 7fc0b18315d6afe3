// The page of one session. Like `audit --session`, it shows all of the session.

async function sessionPage(state) {
  const session = sessionsByKey.get(state.session);
  if (!session) return note("This report has no such session.");
  const totals = sum(session.portions);
  const detail = await detailOf(session);
  const isNarrowed = filtered(state).filter((each) => each.session === session).length < session.portions.length;
  return [
    el("h2", { class: "subject" }, sessionName(session)),
    note(joined(session.agent, session.project, `${minute(session.started)} to ${minute(session.ended)}`)),
    isNarrowed && el("p", { class: "unfiltered" }, "This page shows the whole session, also what the filter or the report's period leaves out."),
    totalTiles(totals),
    detail ? threadParts(detail, state) : note("This file had no room for the session's requests. The command below lists them."),
    await commitsOf(session),
    whereItWent(session.portions, state),
    command("Every call in full", ["audit", "--session", session.id]),
  ];
}

/** The session's threads. Null if the file had no room for them. */
async function detailOf(session) {
  if (!data.details[session.index]) return null;
  const { threads } = await unpacked(data.details[session.index]);
  return { threads: threads.map(thread).filter((each) => each.requests.length) };
}

/** The tiles for totals. `more` follows the first. */
function totalTiles(totals, ...more) {
  return tiles([
    [spend(totals), "spent"],
    ...more,
    [grouped(totals.requests), totals.requests === 1 ? "request" : "requests"],
    [count(totals.tokens), "tokens"],
    [percent(totals.read / totals.sent), "of input from cache"],
  ]);
}

function threadParts({ threads }, state) {
  if (!threads.length) return note("Usage is not recorded for this session.");
  const shown = threads[Number(state.thread)] ?? threads[0];
  const picked = shown.requests[state.request - 1];
  return [
    el("div", { class: "headed" }, heading("Context by request"), contextLegend(), threads.length > 1 && threadMenu(threads)),
    contextChart(shown.requests, picked),
    el("div", { class: "scrolling" }, requestTable(shown.requests, picked)),
  ];
}

function threadMenu(threads) {
  const option = ({ role, name, requests }, place) =>
    [place, `${role === "main" ? "Main thread" : `${role} ${name.slice(0, 16)}`}: ${plural(requests.length, "request")}`];
  return menu("thread", "Thread", threads.map(option), { request: null });
}

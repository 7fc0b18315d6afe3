// The page of one session. Like `audit --session`, it shows all of the session.

async function sessionPage(state) {
  const session = sessionsByKey.get(state.session);
  if (!session) return note("This report has no such session.");
  const totals = sum(session.portions);
  const detail = await detailOf(session);
  const isNarrowed =
    filtered(state).filter((each) => each.session === session).length < session.portions.length;
  return [
    el("h2", { class: "subject" }, sessionName(session)),
    note(
      joined(
        session.agent,
        session.project,
        `${minute(session.started)} to ${minute(session.ended)}`,
      ),
    ),
    isNarrowed &&
      notice("This is the whole session, with what the filter or the period leaves out."),
    totalTiles(totals),
    detail
      ? threadParts(detail, state, session)
      : note("This file had no room for the session's requests. The command below lists them."),
    await commitsOf(session),
    whereItWent(session.portions, state),
    command("Every call in full", ["audit", "--session", session.id]),
  ];
}

/** The session's threads and prompts. Null if the file had no room for them. */
async function detailOf(session) {
  if (!data.details[session.index]) return null;
  const { threads, prompts } = await unpacked(data.details[session.index]);
  return {
    threads: threads.map(thread).filter((each) => each.requests.length),
    prompts: prompts.map(([number, time, subagents, billed]) => ({
      number,
      time: wallTime(time),
      subagents,
      totals: totalsOf(billed),
    })),
  };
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

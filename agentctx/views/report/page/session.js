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
    detail ? threadParts(detail, state, session) : note("This file had no room for the session's requests. The command below lists them."),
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
    prompts: prompts.map(([number, time, subagents, billed]) =>
      ({ number, time: wallTime(time), subagents, totals: totalsOf(billed) })),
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

function threadParts({ threads, prompts }, state, session) {
  if (!threads.length) return note("Usage is not recorded for this session.");
  const shown = threads[Number(state.thread)] ?? threads[0];
  const picked = shown.requests[state.request - 1];
  const prompt = prompts.find((each) => String(each.number) === state.prompt);
  const listed = shown.requests.filter((each) => !prompt || each.prompt === prompt.number);
  const whole = link(here({ prompt: null, request: null }), "Show all");
  return [
    el("div", { class: "headed" }, heading("Context by request"), contextLegend(), threads.length > 1 && threadMenu(threads)),
    contextChart(shown.requests, picked, prompt),
    el(
      "div", { class: prompts.length > 0 && "beside" },
      prompts.length > 0 && el("div", {}, el("h3", {}, plural(prompts.length, "prompt")), promptTable(prompts, prompt)),
      el(
        "div", {},
        el("h3", {}, plural(listed.length, "request"), prompt && [` for prompt ${prompt.number} `, whole]),
        requestTable(listed, picked),
      ),
    ),
    prompt?.subagents > 0 && note(`The prompt's figures include ${plural(prompt.subagents, "subagent")}, whose requests are in other threads.`),
    prompts.length > 0 && command("The prompts' words", ["usage", "--by", "prompt", "--session", session.id, "--words"]),
  ];
}

function promptTable(prompts, chosen) {
  return el("div", { class: "scrolling" }, table("prompts", [
    { title: "Prompt", kind: "index", cell: ({ number }) => link(here({ prompt: number, request: null }), `#${number}`) },
    { title: "Time", kind: "time", cell: ({ time }) => minute(time).slice(5) },
    { ...SUMS[0], kind: "number" }, SUMS.at(-1), costBars(prompts),
  ], prompts, { chosen }));
}

function threadMenu(threads) {
  const option = ({ role, name, requests }, place) =>
    [place, `${role === "main" ? "Main thread" : `${role} ${name.slice(0, 16)}`}: ${plural(requests.length, "request")}`];
  return menu("thread", "Thread", threads.map(option), { request: null });
}

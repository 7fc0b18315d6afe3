// A session's prompts beside the requests of the chosen thread, under that thread's context chart.

function threadParts({ threads, prompts }, state, session) {
  if (!threads.length) return note("Usage is not recorded for this session.");
  const shown = threads[Number(state.thread)] ?? threads[0];
  const picked = shown.requests[state.request - 1];
  const prompt = prompts.find((each) => String(each.number) === state.prompt);
  const top = [heading("Context by request"), contextLegend(), threadMenu(threads)];
  const requests = requestList(shown.requests, picked, prompt);
  const words = ["usage", "--by", "prompt", "--session", session.id, "--words"];
  return [
    el("div", { class: "headed" }, top),
    contextChart(shown.requests, picked, prompt),
    prompts.length
      ? el("div", { class: "beside" }, promptList(prompts, prompt), requests)
      : requests,
    prompts.length > 0 && command("The prompts' words", words),
  ];
}

function promptList(prompts, chosen) {
  const open = ({ number }) => link(here({ prompt: number, request: null }), `#${number}`);
  const columns = [
    { title: "Prompt", kind: "index", cell: open },
    { title: "Time", kind: "time", cell: ({ time }) => minute(time).slice(5) },
    { ...SUMS[0], kind: "number" },
    SUMS.at(-1),
    costBars(prompts),
  ];
  const list = el("div", { class: "scrolling" }, table("prompts", columns, prompts, { chosen }));
  return el("div", {}, el("h3", {}, plural(prompts.length, "prompt")), list);
}

/** The thread's requests, or only those that served the prompt. */
function requestList(requests, picked, prompt) {
  const listed = requests.filter((each) => !prompt || each.prompt === prompt.number);
  const widen = link(here({ prompt: null, request: null }), "Show all");
  const title = [
    plural(listed.length, "request"),
    prompt && [` for prompt ${prompt.number}`, widen],
  ];
  const others = prompt && prompt.totals.requests - listed.length;
  return el(
    "div",
    {},
    el("h3", {}, title),
    el("div", { class: "scrolling" }, requestTable(listed, picked)),
    others > 0 && note(`Other threads made ${plural(others, "request")} for it.`),
  );
}

function threadMenu(threads) {
  const option = ({ role, name, requests }, place) => {
    const title = role === "main" ? "Main thread" : `${role} ${name.slice(0, 16)}`;
    return [place, `${title}: ${plural(requests.length, "request")}`];
  };
  return threads.length > 1 && menu("thread", "Thread", threads.map(option), { request: null });
}

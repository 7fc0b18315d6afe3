// Commits and pull requests: their lists, the page of each, and those of one session.

let work; // Read when it is first needed.

async function readWork() {
  const [pullRows, commitRows, outcomeRows] = await unpacked(data.work);
  const [pullsByKey, commitsByKey] = [new Map(), new Map()];
  const pulls = pullRows.map(([number, title, merged, project]) => {
    const pull = { number, title: data.names[title], merged, project: data.names[project] };
    return Object.assign(pull, { key: enrolled(pullsByKey, String(number), pull) });
  });
  const commits = commitRows.map(([id, subject, at, project, state, pull, countedIn, links]) => {
    const commit = {
      id: data.names[id], subject: data.names[subject], at, project: data.names[project], state,
      pull: pulls[pull], countedIn, links: new Map(links.map(([index, basis]) => [sessions[index], basis])),
    };
    return Object.assign(commit, { key: enrolled(commitsByKey, commit.id, commit) });
  });
  for (const commit of commits) commit.countedIn = commits[commit.countedIn];
  const outcomes = outcomeRows.map(([index, day, model, fate, commit, pull, billed]) =>
    billedRow(index, day, model, billed, { fate, commit: commits[commit], pull: pulls[pull] }));
  return { pullsByKey, commitsByKey, commits, outcomes };
}

const shortCommit = ({ id }) => (id.includes(" ") ? id : id.slice(0, 7));
const commitLink = (commit, text) => link(there("commit", { commit: commit.key }), text ?? shortCommit(commit));
const pullLink = (pull, text) => link(there("pull", { pull: pull.key }), text ?? `#${pull.number}`);
const inProject = ({ project }) => choices.project.length > 1 && projectName(project);
const BASIS_NAMES = { id: "its id", time: "its time", edits: "its files", nearby: "a guess" };

function commitTable(rows, first) {
  const detail = (commit) => joined(
    shortCommit(commit), inProject(commit), commit.pull && `#${commit.pull.number}`, commit.state !== "kept" && commit.state);
  const spent = ({ key, totals }) => (key.countedIn ? ["in ", commitLink(key.countedIn)] : spend(totals));
  return table("commits", [
    { title: "Commit", cell: ({ key }) => named(commitLink(key, key.subject || undefined), detail(key)) },
    { title: "Linked by", kind: "time wide", cell: ({ key }) => BASIS_NAMES[[...key.links.values()][0]] },
    { title: "Date", kind: "time", cell: ({ key }) => key.at.slice(0, 10) },
    SUMS[0], { ...SUMS.at(-1), cell: spent }, costBars(rows),
  ], rows, { first });
}

function pullTable(rows) {
  const size = (row) => new Set(row.portions.map((each) => each.session)).size;
  return table("pulls", [
    { title: "Pull request", cell: ({ key }) => named(pullLink(key, key.title || undefined), joined(`#${key.number}`, inProject(key))) },
    { title: "Merged", kind: "time", cell: ({ key }) => key.merged?.slice(0, 10) ?? "not seen" },
    { title: "Sessions", kind: "number wide", cell: (row) => grouped(size(row)) },
    SUMS[0], SUMS.at(-1), costBars(rows),
  ], rows, { first: 8 });
}

function fateTable(outcomes) {
  const [rows, whole] = [groups(outcomes, "fate"), sum(outcomes)];
  return table("fates", [
    { title: "What became of it", cell: ({ key }) => data.words.fates[key] },
    { title: "Share", kind: "number", cell: ({ totals }) => percent(share(totals, whole)) },
    SUMS[0], SUMS.at(-1), costBars(rows),
  ], rows);
}

/** A row for each commit of the outcomes, and for each of `more` that cost nothing by itself. */
function commitRows(outcomes, more) {
  const rows = groups(outcomes, "commit");
  const listed = new Set(rows.map((row) => row.key));
  return [...rows, ...more.filter((commit) => !listed.has(commit)).map((key) => ({ key, totals: sum([]) }))];
}

async function commitsPage(state) {
  const { outcomes, commits } = await (work ??= readWork());
  return underFilter(state, (passing) => {
    const [spent, members] = [filtered(state, outcomes), new Set(passing.map((row) => row.session))];
    const isAround = ({ at, links }) => inPeriod(at.slice(0, 10), state) && [...links.keys()].some((each) => members.has(each));
    const [pulled, committed] = [groups(spent, "pull"), commitRows(spent, commits.filter(isAround))];
    if (state.order === "latest") {
      pulled.sort((a, b) => (b.key.merged ?? "9").localeCompare(a.key.merged ?? "9"));
      committed.sort((a, b) => Date.parse(b.key.at) - Date.parse(a.key.at));
    }
    const order = menu("order", "Order", [["cost", "Most expensive first"], ["latest", "Latest first"]]);
    return [
      el("div", { class: "headed" }, heading("What the spend led to"), committed.length > 1 && order),
      note(data.words.split), fateTable(spent),
      pulled.length > 0 && [heading("Pull requests"), pullTable(pulled)],
      heading("Commits"), committed.length ? commitTable(committed, 20) : note("No commit is linked to these sessions."),
    ];
  }, "commit");
}

/** The sessions behind some outcomes. `links` has more of them, and says how each is linked. */
function workers(outcomes, links) {
  const rows = groups(outcomes, "session");
  for (const key of links?.keys() ?? []) if (!rows.some((row) => row.key === key)) rows.push({ key, totals: sum([]) });
  const basis = { title: "Linked because", kind: "remark", cell: ({ key }) => data.words.bases[links.get(key)]?.replaceAll("`", "") };
  return [heading("Sessions"), table("sessions", [
    { title: "Session", cell: ({ key }) => named(sessionLink(key), sessionDetail(key)) }, ...(links ? [basis] : []), ...SUMS,
  ], rows)];
}

const wholeAudit = ({ project }, ...what) =>
  !data.redacted && command("All of it, with its causes", ["audit", ...what, "--repo", project]);

async function commitPage(state) {
  const { outcomes, commitsByKey } = await (work ??= readWork());
  const commit = commitsByKey.get(state.commit);
  if (!commit) return note("This report has no such commit.");
  const spent = filtered(state, outcomes).filter((row) => row.commit === commit);
  return [
    el("h2", { class: "subject" }, commit.subject || commit.id),
    note(
      joined(commit.id, commit.project, minute(commit.at), commit.state !== "kept" && commit.state),
      commit.pull && [" · ", pullLink(commit.pull)],
      commit.countedIn && [" · its cost is counted in ", commitLink(commit.countedIn)],
    ),
    totalTiles(sum(spent)), workers(spent, commit.links), wholeAudit(commit, "--commit", commit.id),
  ];
}

async function pullPage(state) {
  const { outcomes, commits, pullsByKey } = await (work ??= readWork());
  const pull = pullsByKey.get(state.pull);
  if (!pull) return note("This report has no such pull request.");
  const spent = filtered(state, outcomes).filter((row) => row.pull === pull);
  const committed = commitRows(spent, commits.filter((each) => each.pull === pull));
  return [
    el("h2", { class: "subject" }, `#${pull.number} ${pull.title}`),
    note(joined(pull.project, pull.merged && `merged ${minute(pull.merged)}`)),
    totalTiles(sum(spent)), workers(spent),
    committed.length > 0 && [heading("Commits"), commitTable(committed, 20)],
    fateTable(spent), wholeAudit(pull, "--pr", String(pull.number)),
  ];
}

async function commitsOf(session) {
  const { outcomes } = await (work ??= readWork());
  const rows = groups(outcomes.filter((row) => row.session === session), "commit");
  const isCut = session.portions.some((portion) => !portion.day);
  const about = `With what this session spent on each${isCut ? ", within the report's period" : ""}.`;
  return rows.length > 0 && [heading("Commits"), note(about), commitTable(rows, 6)];
}

// Commits and pull requests: reading them, and their tables.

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
      id: data.names[id],
      subject: data.names[subject],
      at,
      project: data.names[project],
      state,
      pull: pulls[pull],
      countedIn,
      links: new Map(links.map(([index, basis]) => [sessions[index], basis])),
    };
    return Object.assign(commit, { key: enrolled(commitsByKey, commit.id, commit) });
  });
  for (const commit of commits) commit.countedIn = commits[commit.countedIn];
  const outcomes = outcomeRows.map(([index, day, model, fate, commit, pull, billed]) =>
    billedRow(index, day, model, billed, { fate, commit: commits[commit], pull: pulls[pull] }),
  );
  return { pullsByKey, commitsByKey, commits, outcomes };
}

const shortCommit = ({ id }) => (id.includes(" ") ? id : id.slice(0, 7));
const commitLink = (commit, text) =>
  link(there("commit", { commit: commit.key }), text ?? shortCommit(commit));
const pullLink = (pull, text) => link(there("pull", { pull: pull.key }), text ?? `#${pull.number}`);
const inProject = ({ project }) => choices.project.length > 1 && projectName(project);
const BASIS_NAMES = { id: "its id", time: "its time", edits: "its files", nearby: "a guess" };

function commitTable(rows, first) {
  const detail = (commit) =>
    joined(
      shortCommit(commit),
      inProject(commit),
      commit.pull && `#${commit.pull.number}`,
      commit.state !== "kept" && commit.state,
    );
  const spent = ({ key, totals }) =>
    key.countedIn ? ["in ", commitLink(key.countedIn)] : spend(totals);
  const columns = [
    {
      title: "Commit",
      cell: ({ key }) => named(commitLink(key, key.subject || undefined), detail(key)),
    },
    {
      title: "Linked by",
      kind: "time wide",
      cell: ({ key }) => BASIS_NAMES[[...key.links.values()][0]],
    },
    { title: "Date", kind: "time", cell: ({ key }) => key.at.slice(0, 10) },
    SUMS[0],
    { ...SUMS.at(-1), cell: spent },
    costBars(rows),
  ];
  return table("commits", columns, rows, { first });
}

function pullTable(rows) {
  const size = (row) => new Set(row.portions.map((each) => each.session)).size;
  const columns = [
    {
      title: "Pull request",
      cell: ({ key }) =>
        named(pullLink(key, key.title || undefined), joined(`#${key.number}`, inProject(key))),
    },
    { title: "Merged", kind: "time", cell: ({ key }) => key.merged?.slice(0, 10) ?? "not seen" },
    { title: "Sessions", kind: "number wide", cell: (row) => grouped(size(row)) },
    SUMS[0],
    SUMS.at(-1),
    costBars(rows),
  ];
  return table("pulls", columns, rows, { first: 8 });
}

function fateTable(outcomes) {
  const [rows, whole] = [groups(outcomes, "fate"), sum(outcomes)];
  const columns = [
    { title: "What became of it", cell: ({ key }) => data.words.fates[key] },
    { title: "Share", kind: "number", cell: ({ totals }) => percent(share(totals, whole)) },
    SUMS[0],
    SUMS.at(-1),
    costBars(rows),
  ];
  return table("fates", columns, rows);
}

/** A row for each commit of the outcomes, and for each of `more` that cost nothing by itself. */
function commitRows(outcomes, more) {
  const rows = groups(outcomes, "commit");
  const listed = new Set(rows.map((row) => row.key));
  return [
    ...rows,
    ...more.filter((commit) => !listed.has(commit)).map((key) => ({ key, totals: sum([]) })),
  ];
}

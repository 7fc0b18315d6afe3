// The page of all commits and pull requests, the page of each, and those of one session.

async function commitsPage(state) {
  const { outcomes, commits } = await (work ??= readWork());
  return underFilter(
    state,
    (passing) => {
      const [spent, members] = [
        filtered(state, outcomes),
        new Set(passing.map((row) => row.session)),
      ];
      const isAround = ({ at, links }) =>
        inPeriod(at.slice(0, 10), state) && [...links.keys()].some((each) => members.has(each));
      const [pulled, committed] = [
        groups(spent, "pull"),
        commitRows(spent, commits.filter(isAround)),
      ];
      if (state.order === "latest") {
        pulled.sort((a, b) => (b.key.merged ?? "9").localeCompare(a.key.merged ?? "9"));
        committed.sort((a, b) => Date.parse(b.key.at) - Date.parse(a.key.at));
      }
      const order = menu("order", "Order", [
        ["cost", "Most expensive first"],
        ["latest", "Latest first"],
      ]);
      return [
        el(
          "div",
          { class: "headed" },
          heading("What the spend led to"),
          committed.length > 1 && order,
        ),
        note(data.words.split),
        fateTable(spent),
        pulled.length > 0 && [heading("Pull requests"), pullTable(pulled)],
        heading("Commits"),
        committed.length
          ? commitTable(committed, 20)
          : note("No commit is linked to these sessions."),
      ];
    },
    "commit",
  );
}

/** The sessions behind some outcomes. `links` has more of them, and says how each is linked. */
function workers(outcomes, links) {
  const rows = groups(outcomes, "session");
  for (const key of links?.keys() ?? [])
    if (!rows.some((row) => row.key === key)) rows.push({ key, totals: sum([]) });
  const basis = {
    title: "Linked because",
    kind: "remark",
    cell: ({ key }) => data.words.bases[links.get(key)]?.replaceAll("`", ""),
  };
  return [
    heading("Sessions"),
    table(
      "sessions",
      [
        { title: "Session", cell: ({ key }) => named(sessionLink(key), sessionDetail(key)) },
        ...(links ? [basis] : []),
        ...SUMS,
      ],
      rows,
    ),
  ];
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
    totalTiles(sum(spent)),
    workers(spent, commit.links),
    wholeAudit(commit, "--commit", commit.id),
  ];
}

async function pullPage(state) {
  const { outcomes, commits, pullsByKey } = await (work ??= readWork());
  const pull = pullsByKey.get(state.pull);
  if (!pull) return note("This report has no such pull request.");
  const spent = filtered(state, outcomes).filter((row) => row.pull === pull);
  const committed = commitRows(
    spent,
    commits.filter((each) => each.pull === pull),
  );
  return [
    el("h2", { class: "subject" }, `#${pull.number} ${pull.title}`),
    note(joined(pull.project, pull.merged && `merged ${minute(pull.merged)}`)),
    totalTiles(sum(spent)),
    workers(spent),
    committed.length > 0 && [heading("Commits"), commitTable(committed, 20)],
    fateTable(spent),
    wholeAudit(pull, "--pr", String(pull.number)),
  ];
}

async function commitsOf(session) {
  const { outcomes } = await (work ??= readWork());
  const rows = groups(
    outcomes.filter((row) => row.session === session),
    "commit",
  );
  const isCut = session.portions.some((portion) => !portion.day);
  const about = `With what this session spent on each${isCut ? " in the report's period" : ""}.`;
  return rows.length > 0 && [heading("Commits"), note(about), commitTable(rows, 6)];
}

// A subscription's limits: a chart of each limit's windows, and who took one window's points.

let windows; // Read when they are first needed. views/report/limits.py describes them.

async function readWindows() {
  const rows = await unpacked(data.windows);
  return rows.map(
    ([limit, starts, resets, used, ranOut, isOpen, elsewhere, takers, outside, causes]) => {
      const [agent, name] = data.limits[limit];
      const key = `${name} ${minute(resets)}`;
      return {
        key,
        agent,
        name,
        starts,
        resets,
        used,
        ranOut,
        isOpen,
        elsewhere,
        takers,
        outside,
        causes,
      };
    },
  );
}

/** As for `agentctx limits`, a window counts if any of it lies in the period. */
const reaches = (window, { from, to }) =>
  !(window.starts.slice(0, 10) > to) && (!from || window.resets.slice(0, 19) > `${from}T00:00:00`);

const windowText = ({ starts, resets, used, ranOut, isOpen }) =>
  joined(
    `${minute(starts)} to ${minute(resets)}`,
    `${fixed(used, 0)}% used${isOpen ? " so far" : ""}`,
    ranOut && `ran out ${minute(ranOut)}`,
  );

async function limitsPage(state) {
  const all = await (windows ??= readWindows());
  if (!all.length) return null;
  const passing = all.filter(
    (each) => reaches(each, state) && [undefined, each.agent].includes(state.agent),
  );
  const picked =
    passing.find((each) => each.key === state.window) ??
    passing.findLast((each) => each.takers.length) ??
    passing.at(-1);
  const { days, since, until, agent } = data.scope;
  const dated = [...flag("--since", since?.slice(0, 10)), ...flag("--until", until?.slice(0, 10))];
  const period = days || !dated.length ? ["--days", String(days ?? 0)] : dated;
  const one = ([name, members]) => [
    heading(`${name} windows`),
    windowChart(name, members, picked),
    members.includes(picked) && windowParts(picked),
  ];
  return [
    [...Map.groupBy(passing, (each) => each.name)].sort(([a], [b]) => a.localeCompare(b)).map(one),
    !picked && heading("No window passes this filter."),
    note(
      "The period and the agent choose among the windows. ",
      "Each is shown whole, for all projects and models.",
    ),
    command("The same figures", ["limits", ...period, ...flag("--agent", agent)]),
  ];
}

function windowChart(name, members, picked) {
  const size = members.length;
  const width = Math.min(0.8, size / 14);
  const column = (index, used, kind) =>
    svg("rect", {
      x: index + (1 - width) / 2,
      width,
      y: Math.min(99, 100 - used),
      height: 100,
      class: kind,
    });
  const shapes = members.map(({ used, elsewhere, ranOut }, index) => [
    column(index, used, `day faint ${ranOut ? "spent" : ""}`),
    column(index, used - elsewhere, `day ${ranOut ? "spent" : ""}`),
  ]);
  const at = members.indexOf(picked);
  return plot({
    id: `windows-${name}`,
    label: `${name} windows`,
    hint: "Click a window, or use arrows and Enter. Red ran out; the pale part was used elsewhere.",
    size,
    top: 100,
    show: (used) => `${used}%`,
    shapes,
    marks: at >= 0 && el("div", { class: "band", style: over(at, at, size) }),
    ticks: spaced(size).map((index) => [index, members[index].resets.slice(0, 10)]),
    start: at < 0 ? size - 1 : at,
    describe: (_, last) => windowText(members[last]),
    choose: (_, last) => go({ window: members[last].key }),
  });
}

function windowParts(window) {
  const { takers, outside, elsewhere, causes, used } = window;
  const points = (id, title, rows) =>
    table(
      id,
      [
        { title, cell: ([name]) => name },
        { title: "Points", kind: "number", cell: ([, amount]) => fixed(amount, 1) },
        {
          kind: "bar wide",
          cell: ([, amount, colour]) => bar(amount / (used || 1), colour ?? "plain"),
        },
      ],
      rows,
      { first: 8 },
    );
  const others = [
    ["Sessions outside this report", outside],
    ["Used elsewhere", elsewhere],
  ].filter(([, amount]) => amount);
  const bySession = [
    ...takers.map(([index, amount]) => [sessionLink(sessions[index]), amount]),
    ...others,
  ];
  return el(
    "article",
    {},
    el("h3", {}, windowText(window)),
    bySession.length
      ? el(
          "div",
          { class: "columns breakdowns" },
          points(
            "takers",
            "Who took it",
            bySession.sort((a, b) => b[1] - a[1]),
          ),
          causes.length > 0 &&
            points(
              "taken-by",
              "Cause",
              causes.map(([key, label, amount]) => [label, amount, key]),
            ),
        )
      : note(
          elsewhere === null
            ? "There are too few readings to tell who took these points."
            : "Nothing was used.",
        ),
  );
}

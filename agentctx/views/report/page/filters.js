// The filter: its form, the chart of days on which a period is chosen, and its command line.

const DAY = 86_400_000;
const CHOICES = { project: "Project", agent: "Agent", model: "Model" };

const reported = filtered({});
const days = everyDay(reported.map((portion) => portion.day).sort());
const choices = Object.fromEntries(
  Object.keys(CHOICES).map((field) => [field, groups(reported, field).map((row) => row.key)]),
);

function everyDay(sorted) {
  const first = Date.parse(sorted[0]);
  const length = (Date.parse(sorted.at(-1)) - first) / DAY + 1;
  return Array.from({ length }, (_, index) =>
    new Date(first + index * DAY).toISOString().slice(0, 10),
  );
}

const lastName = (path) => path.split("/").at(-1) || path;
const projectsByLastName = Map.groupBy(choices.project, lastName);

/** A project's folder name, or its whole path if another project has that name too. */
const projectName = (path) =>
  projectsByLastName.get(lastName(path))?.length > 1 ? path : lastName(path);
const choiceName = (field, key) => (field === "project" ? projectName(key) : key);

/** Fills the form once. It stays in place afterwards, so that typing a date is not interrupted. */
function buildFilters() {
  const field = (title, control) => el("label", {}, el("small", {}, title), control);
  const date = (name) => el("input", { name, type: "date", min: days[0], max: days.at(-1) });
  const select = (name) =>
    el(
      "select",
      { name },
      el("option", { value: "" }, "All"),
      choices[name].map((key) => el("option", { value: key }, choiceName(name, key))),
    );
  const form = byId("filters");
  form.append(
    field("From", date("from")),
    field("To", date("to")),
    ...Object.entries(CHOICES).map(([name, title]) => field(title, select(name))),
    el("a", { id: "clear" }, "Clear"),
  );
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = ({ target }) => {
    const isHalfTyped = target.type === "date" && target.value.startsWith("0");
    if (!isHalfTyped) go({ [target.name]: target.value });
  };
}

function showFilters(state) {
  const ends = { from: days[0], to: days.at(-1) };
  for (const name of FILTERS) {
    const control = byId("filters").elements[name];
    const value = state[name] ?? ends[name] ?? "";
    if (control.value !== value) control.value = value;
    control.classList.toggle("set", Boolean(state[name]));
  }
  byId("clear").href = here(Object.fromEntries(FILTERS.map((name) => [name, null])));
  byId("clear").hidden = !FILTERS.some((name) => state[name]);
}

/** A bar for each day of the report. Those outside the chosen period are grey. */
function dayChart(state) {
  const rows = groups(filtered({ ...state, from: undefined, to: undefined }), "day");
  const byDay = new Map(rows.map((row) => [row.key, row]));
  const [measure, show] = sum(rows).cost
    ? ["cost", (pico) => money(pico).replace(".00", "")]
    : ["tokens", count];
  const values = days.map((day) => byDay.get(day)?.totals[measure] ?? 0);
  const top = ceiling(values.reduce((a, b) => Math.max(a, b)));
  const width = Math.min(0.8, days.length / 16);
  const shape = (value, index) =>
    value > 0 &&
    svg("rect", {
      x: index + (1 - width) / 2,
      width,
      y: Math.min(99, 100 - (100 * value) / top),
      height: 100,
      class: inPeriod(days[index], state) ? "day" : "day outside",
    });
  const dayName = new Intl.DateTimeFormat("en", {
    month: "short",
    timeZone: "UTC",
    ...(days.length > 300 ? { year: "numeric" } : { day: "numeric" }),
  });
  return plot({
    id: "days",
    label: `${measure === "cost" ? "Cost" : "Tokens"} by day`,
    hint: "Click a day or drag over several. With the keyboard: arrows, Shift and Enter.",
    size: days.length,
    top,
    show,
    shapes: values.map(shape),
    ticks: spaced(days.length).map((index) => [index, dayName.format(Date.parse(days[index]))]),
    start: days.includes(state.to) ? days.indexOf(state.to) : days.length - 1,
    describe(first, last) {
      const totals = sum(days.slice(first, last + 1).flatMap((day) => byDay.get(day) ?? []));
      const when = first === last ? days[first] : `${days[first]} to ${days[last]}`;
      return joined(when, totals.requests && spend(totals), plural(totals.requests, "request"));
    },
    choose: (first, last) => go({ from: days[first], to: days[last] }),
  });
}

const flag = (name, value) => (value ? [name, value] : []);

/** The command that prints the same figures, if one does: `usage --by` that, or else the audit. */
function sameFigures(state, by) {
  const { scope } = data;
  const edge = scope.since?.slice(0, 10);
  const start = scope.days ? days[0] : edge; // `--days` begins within a day, which may be empty.
  const end = scope.until?.slice(0, 10);
  const since = state.from > (start ?? "") ? state.from : start;
  const until = state.to < (end ?? "9") ? state.to : end;
  const isDated = state.from || state.to || state.model || by || !scope.days;
  if (isDated && scope.days && since === edge) {
    return note(`The report begins at ${minute(scope.since)}, so it has only part of that day.`);
  }
  const [project, agent] = [state.project ?? scope.project, state.agent ?? scope.agent];
  if ((project && data.redacted) || project === UNKNOWN || (by && state.model)) return null;
  const period = isDated ? [...flag("--since", since), ...flag("--until", until)] : [];
  const narrowed = [...period, ...flag("--repo", project), ...flag("--agent", agent)];
  if (by || state.model)
    return command("The same totals", ["usage", "--by", by ?? "model", ...narrowed]);
  const rolling = period.length ? [] : ["--days", String(scope.days ?? 0)];
  return command("The same figures", [
    "audit",
    ...(project ? [] : ["--all"]),
    ...rolling,
    ...narrowed,
  ]);
}

/** A table for each of project, agent and model that there is a choice of. Each row filters. */
function breakdowns(rows) {
  const whole = sum(rows);
  const one = ([field, title]) =>
    groups(rows, field).length > 1 &&
    table(
      `by-${field}`,
      [
        { title, cell: ({ key }) => link(here({ [field]: key }), choiceName(field, key)) },
        SUMS.at(-1),
        { title: "Share", kind: "number", cell: ({ totals }) => percent(share(totals, whole)) },
      ],
      groups(rows, field),
      { first: 6 },
    );
  return el("div", { class: "columns breakdowns" }, Object.entries(CHOICES).map(one));
}

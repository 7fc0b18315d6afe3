// Reads what views/report/embedded.py wrote, and adds it up. api/explorer.py describes the parts.

const UNKNOWN = "(unknown)";
const data = JSON.parse(byId("data").textContent);

async function unpacked(text) {
  const raw = atob(text);
  const bytes = new Uint8Array(raw.length);
  for (let index = 0; index < raw.length; index++) bytes[index] = raw.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** Adds the thing under the name, or under "name 2" if that is taken. Returns the name used. */
function enrolled(map, name, thing) {
  let key = name;
  for (let number = 2; map.has(key); number++) key = `${name} ${number}`;
  map.set(key, thing);
  return key;
}

const sessionsByKey = new Map();
const sessions = data.sessions.map((described, index) => {
  const session = { ...described, index, project: described.project || UNKNOWN, portions: [] };
  session.key = enrolled(sessionsByKey, session.id, session);
  return session;
});

const everything = { name: "All causes", path: [], parts: new Map() };
const causes = [];
for (const [above, name, key] of await unpacked(data.causes)) {
  const parent = causes[above] ?? everything;
  const cause = { index: causes.length, parent, name: data.names[name], parts: new Map() };
  cause.path = [...parent.path, enrolled(parent.parts, key || cause.name, cause)];
  causes.push(cause);
}
everything.index = causes.length;

function totalsOf([requests, input, read, write, , output, cost, unpriced]) {
  const sent = input + read + write;
  return { requests, sent, read, tokens: sent + output, cost, unpriced };
}

/** A row that the filter and the sums can work on. */
function billedRow(index, day, model, billed, more) {
  const session = sessions[index];
  const { project, agent } = session;
  return {
    session,
    day,
    project,
    agent,
    model: data.names[model],
    totals: totalsOf(billed),
    ...more,
  };
}

const portions = (await unpacked(data.portions)).map((row) => {
  const [index, day, model, billed, resent, lines, tokens, costs] = row;
  const portion = billedRow(index, day, model, billed, { resent, lines, tokens, costs });
  portion.session.portions.push(portion);
  return portion;
});

/** Whether the day is in the chosen period. What lies outside the report has no day. */
const inPeriod = (day, { from, to }) => day && !(day < from) && !(day > to);

/** The rows that pass the filter. */
function filtered(state, rows = portions) {
  const wanted = ["project", "agent", "model"].filter((name) => state[name]);
  return rows.filter(
    (row) => inPeriod(row.day, state) && wanted.every((name) => row[name] === state[name]),
  );
}

function sum(rows) {
  const whole = { requests: 0, sent: 0, read: 0, tokens: 0, cost: 0, unpriced: 0 };
  for (const { totals } of rows) for (const name in totals) whole[name] += totals[name];
  return whole;
}

const byCost = (a, b) => b.cost - a.cost || b.tokens - a.tokens;

/** A row `{key, portions, totals}` for each value of the field, the most expensive first. */
function groups(rows, field) {
  return [...Map.groupBy(rows, (row) => row[field])]
    .filter(([key]) => key !== undefined)
    .map(([key, members]) => ({ key, portions: members, totals: sum(members) }))
    .sort((a, b) => byCost(a.totals, b.totals));
}

/** A part's share of the dollars or, where there are none, of the tokens. */
const share = (part, whole) =>
  whole.cost ? part.cost / whole.cost : part.tokens / (whole.tokens || 1);

/** A function that gives each cause's `{tokens, cost}` in those portions, with its parts. */
function ledger(rows) {
  const tokens = new Float64Array(causes.length + 1);
  const costs = new Float64Array(causes.length + 1);
  for (const row of rows) {
    row.lines.forEach((line, at) => {
      tokens[line] += row.tokens[at];
      costs[line] += row.costs[at];
    });
  }
  for (const { index, parent } of causes.toReversed()) {
    // A part comes after its parent.
    tokens[parent.index] += tokens[index];
    costs[parent.index] += costs[index];
  }
  return ({ index }) => ({ tokens: tokens[index], cost: costs[index] });
}

/** A function that gives one cause's `{tokens, cost}` in any portions. */
function spentOn(cause) {
  const within = [];
  for (const each of causes) within.push(each === cause || within[each.parent.index]);
  return (rows) => {
    const amount = { tokens: 0, cost: 0 };
    for (const row of rows) {
      row.lines.forEach((line, at) => {
        if (!within[line]) return;
        amount.tokens += row.tokens[at];
        amount.cost += row.costs[at];
      });
    }
    return amount;
  };
}

/** The cause at the end of the path, or as far along it as there is one. */
const causeAt = (path) => path.reduce((cause, key) => cause.parts.get(key) ?? cause, everything);

// The pages, and drawing the one that the address names.

/** What `draw` returns follows any section of the same name that came with the file. */
const PAGES = new Map([
  ["", { title: "Overview", filters: true, draw: overview }],
  ["sessions", { title: "Sessions", filters: true, draw: sessionsPage }],
  ["session", { tab: "sessions", draw: sessionPage }],
  ["commits", { title: "Commits", filters: true, draw: commitsPage }],
  ["commit", { tab: "commits", filters: true, draw: commitPage }],
  ["pull", { tab: "commits", filters: true, draw: pullPage }],
  ["limits", { title: "Limits", filters: true, draw: limitsPage }],
  ["plan", { title: "Plan" }],
  ["metrics", { title: "Metrics" }],
]);

/** The totals and the days, and then what `rest` makes of the portions that pass the filter. */
function underFilter(state, rest, by) {
  const rows = filtered(state);
  const size = new Set(rows.map((row) => row.session)).size;
  return [
    totalTiles(sum(rows), [grouped(size), size === 1 ? "session" : "sessions"]),
    dayChart(state),
    rows.length ? rest(rows, state) : notice("No session passes this filter."),
    sameFigures(state, by),
  ];
}

function sessionsPage(state) {
  return underFilter(state, allSessions);
}

function overview(state) {
  const plan =
    data.plan &&
    el(
      "a",
      { class: "callout", href: there("plan") },
      el("strong", {}, `The plan ${data.plan}`),
      el("small", {}, "For the whole report, whatever the filter"),
    );
  return underFilter(state, (rows) => [
    plan,
    whereItWent(rows, state),
    topSessions(rows, state),
    breakdowns(rows),
  ]);
}

function tabs(current) {
  const tab = ([name, { title }]) =>
    title &&
    el(
      "a",
      { id: `tab-${name}`, href: there(name), "aria-current": name === current && "page" },
      title,
    );
  return [...PAGES].map(tab).filter(Boolean);
}

let drawn; // Which page is on the screen, and about what.
let shownAddress;
let scrolling; // The timer that notes how far the page is scrolled.

async function draw() {
  const [asked, state, focused] = [location.hash, chosen(), document.activeElement];
  const name = PAGES.has(state.page) ? state.page : "";
  const page = PAGES.get(name);
  const content = await page.draw?.(state);
  if (asked !== location.hash) return; // A later address has overtaken this one.

  const subject = joined(name, state[name], state.project, state.agent, state.model);
  const scrolled = remembered("scrolled") || (drawn === subject ? scrollY : 0);
  const lists = new Map(
    [...document.querySelectorAll(".scrolling > *")].map((each) => [
      each.id,
      each.parentNode.scrollTop,
    ]),
  );
  [drawn, shownAddress] = [subject, asked];
  byId("tabs").replaceChildren(...tabs(page.tab ?? name));
  byId("filters").hidden = !page.filters;
  showFilters(state);
  byId("view").replaceChildren(el("div", { tabindex: -1 }, content));
  for (const section of document.querySelectorAll("[data-page]"))
    section.hidden = section.dataset.page !== name;
  for (const row of document.querySelectorAll(".scrolling tr.chosen"))
    reveal(row, lists.get(row.closest(".listing").id));
  if (!focused.isConnected) successor(focused).focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

/** What takes the focus from an element that was drawn away, so that Tab goes on from there. */
function successor(gone) {
  const twin = byId(gone.closest(".listing")?.id)?.querySelector(".chosen a");
  const cause =
    gone.closest("#causes, #flame, .trail") &&
    (byId("opened") ?? byId("causes")?.querySelector("a"));
  return byId(gone.id) ?? twin ?? cause ?? byId("view").firstChild;
}

/** Scrolls the row's list to where it was before, or else to the row. */
function reveal(row, before) {
  const list = row.closest(".scrolling");
  const isInSight = row.offsetTop > before + 30 && row.offsetTop < before + list.clientHeight - 30;
  list.scrollTop = isInSight ? before : row.offsetTop - list.clientHeight / 2;
}

history.scrollRestoration = "manual"; // The browser would restore it before the page is drawn.
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  const keep = () => location.hash === shownAddress && remember("scrolled", scrollY);
  scrolling = setTimeout(keep, 150);
});
addEventListener("click", () => remember("scrolled", scrollY), { capture: true });
addEventListener("hashchange", draw);
for (const code of document.querySelectorAll("[data-page] .command code"))
  code.after(copyButton(code));
buildFilters();
await draw();

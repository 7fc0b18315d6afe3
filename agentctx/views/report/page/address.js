// All that is chosen lives in the address, after the "#". That is why Back and links work.

const FILTERS = ["from", "to", "project", "agent", "model"];

/** What is chosen now. `cause` is a path, from a top-level cause down to one of its parts. */
function chosen() {
  const given = new URLSearchParams(location.hash.slice(1));
  const state = { ...Object.fromEntries(given), cause: given.getAll("cause") };
  for (const end of ["from", "to"]) if (!/^\d{4}-\d\d-\d\d$/.test(state[end])) delete state[end];
  return state;
}

function address(state) {
  const pairs = Object.entries(state).flatMap(([name, value]) =>
    [value]
      .flat()
      .filter((each) => each != null && each !== "")
      .map((each) => [name, each]),
  );
  return `#${new URLSearchParams(pairs)}`;
}

/** The address of this page with some things changed. */
const here = (changes) => address({ ...chosen(), ...changes });

/** The address of another page, under the same filter. */
function there(page, more = {}) {
  const state = chosen();
  return address({
    page,
    ...Object.fromEntries(FILTERS.map((name) => [name, state[name]])),
    ...more,
  });
}

const link = (href, ...text) => el("a", { href }, text);
const go = (changes) => (location.hash = here(changes));

/** Keeps for Back what is not worth a link, such as how far a list was opened. */
const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");
const remembered = (name) => history.state?.[name] ?? 0;

// Numbers as people read them. They follow core/formats.py, so that page and terminal agree.

const PICO = 1e12;

/** Like toFixed, but an exact half goes to the even digit, as in Python. */
function fixed(number, digits) {
  const exact = number.toFixed(digits + 40);
  const kept = exact.slice(0, -40).replace(/\.$/, "");
  return /50{39}$/.test(exact) && /[02468]$/.test(kept) ? kept : number.toFixed(digits);
}

const grouped = (number) => String(number).replace(/\B(?=(\d{3})+(?!\d))/g, ",");
const plural = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

function count(number) {
  for (const [size, unit] of [
    [1e12, "T"],
    [1e9, "B"],
    [1e6, "M"],
    [1e3, "k"],
  ]) {
    if (Math.abs(number) < size * 0.9995) continue;
    const digits = 2 - Math.floor(Math.log10(Math.abs(number / size)));
    return Number(fixed(number / size, Math.max(0, digits))) + unit;
  }
  return fixed(number, 0);
}

function money(pico) {
  const usd = Math.abs(pico / PICO);
  return usd && usd < 0.005 ? "<$0.01" : `${pico < 0 ? "-" : ""}$${grouped(fixed(usd, 2))}`;
}

function spend(totals) {
  if (!totals.requests) return "n/a";
  if (totals.unpriced === totals.requests) return "unpriced";
  return money(totals.cost) + (totals.unpriced ? "+" : "");
}

/** The cost of a part of the totals. */
const cost = (pico, totals) => (totals.requests > totals.unpriced ? money(pico) : "unpriced");

function percent(share) {
  if (!Number.isFinite(share)) return "n/a";
  return share > 0 && share < 0.005 ? "<1%" : `${fixed(share * 100, 0)}%`;
}

const minute = (iso) => iso.slice(0, 16).replace("T", " ");
/** The data counts seconds on the wall clock of whoever made the report, so no zone applies. */
const wallTime = (seconds) => new Date(seconds * 1000).toISOString();
/** The start of a session's id, which commands take. Only a UUID of version 4 is random at once. */
const shortId = (id) => id.slice(0, { "-4": 8, "-7": 13 }[id.slice(13, 15)] ?? 16);
const joined = (...parts) => parts.filter(Boolean).join(" · ");
const quoted = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

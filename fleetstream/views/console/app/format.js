// Numbers and times as people read them. Times are UTC, as they are in the API and in logs.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const SPANS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
];
const whole = new Intl.NumberFormat("en");
const rough = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const DAY_MS = 86_400_000;
export const UNKNOWN = "–";

let recordedUntilMs;

/** Where the data is a replayed recording, ages count back from its end and not from today. */
export function setRecordedUntil(time) {
  recordedUntilMs = time && Date.parse(time);
}

export const nowMs = () => recordedUntilMs ?? Date.now();
export const secondsSince = (time) => Math.max(0, (nowMs() - Date.parse(time)) / 1000);

export const count = (number) => whole.format(number);
export const figure = (number) => rough.format(number);

export const plural = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

/** Rounds down, so that 100% means all. */
export function percent(share) {
  if (!Number.isFinite(share)) return UNKNOWN;
  const tenths = Math.floor(share * 1000 + 1e-9);
  return tenths === 1000 ? "100%" : `${(tenths / 10).toFixed(1)}%`;
}

export function bytes(number) {
  if (!Number.isFinite(number)) return UNKNOWN;
  const power = Math.max(0, Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(number) / 10)));
  return `${figure(number / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/** From percent of a core to the units of a pod's limits. */
export function cpu(percentOfCore) {
  if (!Number.isFinite(percentOfCore)) return UNKNOWN;
  if (percentOfCore < 100) return `${figure(Math.round(percentOfCore * 1000) / 100)}m`;
  return `${figure(percentOfCore / 100)} ${percentOfCore === 100 ? "core" : "cores"}`;
}

/** A Kubernetes quantity, such as `65805012Ki` or `7500m`. Its rarer forms are left as they are. */
export function quantity(text) {
  const [, digits, suffix] = /^(\d+)(m|[KMGT]i)?$/.exec(text) ?? [];
  if (!digits) return text;
  if (suffix?.endsWith("i")) return bytes(digits * 1024 ** BYTE_UNITS.indexOf(`${suffix}B`));
  return count(suffix ? digits / 1000 : Number(digits));
}

/** Its two largest units: `3h 20m`. */
export function duration(seconds) {
  if (!Number.isFinite(seconds)) return UNKNOWN;
  const total = Math.round(seconds);
  const first = SPANS.findIndex(([, size]) => total >= size);
  if (first < 0) return "0s";
  const [[unit, size], next] = SPANS.slice(first);
  const rest = next && Math.floor((total % size) / next[1]);
  return `${Math.floor(total / size)}${unit}${rest ? ` ${rest}${next[0]}` : ""}`;
}

export function age(time) {
  const seconds = secondsSince(time);
  if (seconds < 10) return "just now";
  // A day is too coarse to stand alone.
  return `${seconds < DAY_MS / 1000 ? duration(seconds).split(" ")[0] : duration(seconds)} ago`;
}

export const rfc3339 = (time) => `${new Date(time).toISOString().slice(0, 19)}Z`;
export const timeOfDay = (time) => new Date(time).toISOString().slice(11, 19);
export const minute = (time) => timeOfDay(time).slice(0, 5);
export const day = (time) =>
  `${new Date(time).getUTCDate()} ${MONTHS[new Date(time).getUTCMonth()]}`;
export const moment = (time) =>
  `${day(time)} ${new Date(time).getUTCFullYear()}, ${timeOfDay(time)} UTC`;

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Names often differ only at their ends, so it is the middle that goes. */
export function shortened(name, most) {
  const head = Math.floor(most / 3);
  return name.length > most ? `${name.slice(0, head)}…${name.slice(head + 1 - most)}` : name;
}

// Reads the API. Answers are kept while fresh, so that changing a filter asks only what is new.

import { currentRoute, queryString } from "./route.js";

export const FRESH_S = 10;
const TIMEOUT_MS = 20_000;
const LARGEST_PAGE = 1000;
const MOST_REQUESTS_A_PAGE = 10;
const answers = new Map();

export class Refused extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(status, message, retryAfterS) {
    super(message);
    Object.assign(this, { status, retryAfterS });
  }
}

export async function request(path, options = {}) {
  let response, body;
  try {
    response = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
    body = await response.json();
  } catch {
    if (!response || response.ok) throw new Refused(0, "the server does not answer");
  }
  if (response.ok) return body;
  const reason = body?.error ?? `the server answered ${response.status}`;
  throw new Refused(response.status, reason, Number(response.headers.get("Retry-After")));
}

export function get(route, parameters = {}) {
  const path = `api/v1/${route}${queryString(parameters)}`;
  if (!(answers.get(path)?.until > Date.now())) {
    answers.set(path, { answer: request(path), until: Date.now() + 1000 * FRESH_S });
  }
  return answers.get(path).answer;
}

/** Every item of a list that is known to be short. */
export async function getAll(route, parameters = {}) {
  const items = [];
  let cursor;
  do {
    const page = await get(route, { ...parameters, limit: LARGEST_PAGE, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/**
 * The page of a list that the address names. Where a page shows several lists, each has a `name`.
 * A search can answer with fewer than it was asked for, so this asks on until the page is full.
 */
export async function getPage(route, parameters, limit, name = "") {
  const names = name ? [`${name}Cursor`, `${name}Page`] : ["cursor", "page"];
  const [cursor, number = 1] = names.map((each) => currentRoute().filters[each]);
  let { items, next, total } = await get(route, { ...parameters, limit, cursor });
  for (let n = 1; next && items.length < limit && n < MOST_REQUESTS_A_PAGE; n++) {
    const rest = { total: undefined, limit: limit - items.length, cursor: next };
    const more = await get(route, { ...parameters, ...rest });
    [items, next] = [[...items, ...more.items], more.next];
  }
  if (!cursor && !next) total ??= items.length;
  const csv = csvHref(route, parameters);
  return { items, next, total, csv, limit, cursor, number: Number(number) || 1, names };
}

export const csvHref = (route, parameters) =>
  `api/v1/${route}${queryString({ ...parameters, total: undefined, format: "csv" })}`;

export const getOne = async (route, parameters) => (await get(route, parameters)).items[0];

export const forgetAnswers = () => answers.clear();

// Reads the API. Answers are kept while fresh, so that changing a filter asks only what is new.

import { queryString } from "./route.js";

export const FRESH_S = 10;
const TIMEOUT_MS = 20_000;
const LARGEST_PAGE = 1000;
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

export const getOne = async (route, parameters) => (await get(route, parameters)).items[0];

export const forgetAnswers = () => answers.clear();

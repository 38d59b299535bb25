// Controls that read and write the filters in the URL.

import { h } from "../app/dom.js";
import { rfc3339 } from "../app/format.js";
import { changing, currentRoute, setFilters, without } from "../app/route.js";

// A pause in typing.
const PAUSE_MS = 200;
let typing;

const valueOf = (name) => currentRoute().filters[name];

export const filterBar = (...controls) => h("div.filters", { role: "search" }, controls);

const labelled = (name, label, ...control) =>
  h("label.field", { "data-key": name }, h("span", label), control);

/** `resets` names the filters that make no sense once this one has changed. */
function changer(name, resets = [], { read = (text) => text, isTyped } = {}) {
  return ({ target }) => {
    clearTimeout(typing);
    target.applied = target.value.trim();
    const value = target.applied ? read(target.applied) : undefined;
    if (value === valueOf(name)) return;
    // Only the first key of a search is a step in the history.
    setFilters({ ...without(...resets), [name]: value }, { isTyped: isTyped && valueOf(name) });
  };
}

function whenPaused(change) {
  return (event) => {
    clearTimeout(typing);
    const { hash } = location;
    typing = setTimeout(() => hash === location.hash && change(event), PAUSE_MS);
  };
}

/** The handlers of a box that applies at a pause in typing, or when it is left. */
function typed(name, resets, read) {
  const change = changer(name, resets, { read, isTyped: true });
  return { oninput: whenPaused(change), onchange: change };
}

export const searchBox = (name, label, resets) =>
  h("input.search", {
    "data-key": name,
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: valueOf(name),
    autocomplete: "off",
    spellcheck: "false",
    ...typed(name, resets),
  });

/** A time to the second, in UTC whatever the browser's zone. */
export function timeBox(name, label, { shown = valueOf(name), resets } = {}) {
  const value = Date.parse(shown) >= 0 ? rfc3339(shown).slice(0, -1) : undefined;
  const attributes = { type: "datetime-local", step: 1, value, "aria-label": `${label} (UTC)` };
  const handlers = typed(name, resets, (text) => `${text.padEnd(19, ":00")}Z`);
  return labelled(name, `${label} (UTC)`, h("input", { ...attributes, ...handlers }));
}

/** For a whole name, out of too many to list. It applies on Enter, or when it is left. */
export function nameBox(name, label, suggestions = [], resets = []) {
  const list = `${name}-suggestions`;
  const options = [...new Set(suggestions)].filter(Boolean).map((value) => h("option", { value }));
  const attributes = { value: valueOf(name), list, placeholder: "All", spellcheck: "false" };
  return labelled(
    name,
    label,
    h("input", { ...attributes, "aria-label": label, onchange: changer(name, resets) }),
    h("datalist", { id: list }, options),
  );
}

/** Options are pairs of a value and its text. The first is the default, and its value is "". */
export function choice(name, label, options, resets) {
  const current = valueOf(name) ?? "";
  const isOffered = options.some(([value]) => value === current);
  const all = isOffered ? options : [...options, [current, current]];
  const items = all.map(([value, text]) =>
    h("option", { value, selected: value === current }, text),
  );
  const select = h("select", { "aria-label": label, onchange: changer(name, resets) }, items);
  return labelled(name, label, select);
}

export const namesOrAll = (names) => [["", "All"], ...names.map((name) => [name, name])];

/** As `choice`, for a few options that are worth seeing at once. */
export function segments(name, label, options) {
  const segment = ([value, ...text]) => {
    const isCurrent = value === (valueOf(name) ?? "");
    const attributes = changing({ [name]: value || undefined });
    return h("a", { ...attributes, "aria-current": isCurrent && "true" }, text);
  };
  return h(
    "div.segments",
    { role: "group", "aria-label": label, "data-key": name },
    options.map(segment),
  );
}

/** A filter that came with a link, and has no control of its own. `others` go with it. */
export function chip(name, label, { text = valueOf(name), others = [] } = {}) {
  if (valueOf(name) === undefined) return undefined;
  const attributes = { ...changing(without(name, ...others)), title: "Remove this filter" };
  return h("a.button.chip", { ...attributes, "data-key": name }, `${label}: ${text} ×`);
}

/** The boxes for whose something is. `items` each have `cluster`, `namespace` and `labels`. */
export const scopeBoxes = (items) => [
  nameBox(
    "cluster",
    "Cluster",
    items.map((one) => one.cluster),
  ),
  nameBox(
    "namespace",
    "Namespace",
    items.map((one) => (one.resource ?? one).namespace),
  ),
  nameBox(
    "team",
    "Team",
    items.map((one) => one.labels?.team),
  ),
  chip("label", "Label"),
];

export const SCOPE = ["cluster", "namespace", "team", "label"];

/** What those boxes say, as the API's parameters. */
export const scopeOf = ({ cluster, namespace, team, label }) => ({
  cluster,
  namespace,
  label: [team && `team=${team}`, label].filter(Boolean).join() || undefined,
});

// Controls that read and write the filters in the URL.

import { h } from "../app/dom.js";
import { currentRoute, hrefWith, setFilters } from "../app/route.js";

// A pause in typing.
const PAUSE_MS = 200;
let typing;

const valueOf = (name) => currentRoute().filters[name];

export const filterBar = (...controls) => h("div.filters", { role: "search" }, controls);

const labelled = (name, label, ...control) =>
  h("label.field", { "data-key": name }, h("span", label), control);

/** `resets` names the filters that make no sense once this one has changed. */
function changer(name, resets = []) {
  const cleared = Object.fromEntries(resets.map((other) => [other, undefined]));
  return ({ target }) => setFilters({ ...cleared, [name]: target.value.trim() || undefined });
}

function whenPaused(change) {
  return (event) => {
    clearTimeout(typing);
    const { hash } = location;
    typing = setTimeout(() => hash === location.hash && change(event), PAUSE_MS);
  };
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
    oninput: whenPaused(changer(name, resets)),
  });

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
    const href = hrefWith({ [name]: value || undefined });
    return h("a", { href, "aria-current": isCurrent && "true" }, text);
  };
  return h(
    "div.segments",
    { role: "group", "aria-label": label, "data-key": name },
    options.map(segment),
  );
}

/** A filter that came with a link, and has no control of its own. */
export function chip(name, label) {
  const value = valueOf(name);
  if (value === undefined) return undefined;
  const attributes = { href: hrefWith({ [name]: undefined }), title: "Remove this filter" };
  return h("a.button.chip", { ...attributes, "data-key": name }, `${label}: ${value} ×`);
}

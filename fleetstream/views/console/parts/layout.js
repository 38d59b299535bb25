// The blocks that pages are made of.

import { h } from "../app/dom.js";
import { changing, NO_HUB, without } from "../app/route.js";
import { icon } from "./icons.js";
import { link } from "./marks.js";

/** `parent` is the address and the name of the list that the page belongs to. */
export const heading = (title, { parent, marks, about } = {}) =>
  h(
    "div.heading",
    { "data-key": "heading" },
    parent && h("p.crumb", link(...parent)),
    h("div.title", h("h1", title), marks),
    about && h("p.about", about),
  );

/** With `reveal`, a page that is opened begins at this panel. */
export const panel = (title, { note, tools, reveal } = {}, ...content) =>
  h(
    "section.panel",
    { "data-key": title, "aria-label": title, "data-reveal": reveal },
    h("header", h("h2", title), note && h("p.note", note), tools && h("div.tools", tools)),
    content,
  );

export const columns = (kind, ...blocks) =>
  h("div.columns", { class: kind, "data-key": kind }, blocks);
export const stack = (...blocks) => h("div.stack", blocks);
export const padded = (...content) => h("div.padded", content);

export const empty = (title, ...explanation) =>
  h("div.empty", h("strong", title), h("p", explanation));

export const notice = (title, ...text) =>
  h("p.notice", icon("triangle"), h("span", h("strong", title), " ", text));

/** What has no hub comes from a cluster's watcher. */
export function silenceNotice({ stale, hub, cluster }) {
  const watcher = cluster ? `The watcher of cluster ${cluster}` : "Each of its clusters' watchers";
  const source = hub === undefined || hub === NO_HUB ? watcher : `Hub ${hub}`;
  return stale && notice(`${source} is silent.`, "This is what it last reported.");
}

/** Pairs of a name and a value. One without a value is left out. */
export const facts = (...pairs) =>
  h(
    "dl.facts",
    pairs
      .filter(([, value]) => value !== undefined && value !== false && value.length !== 0)
      .map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

export const tile = (href, label, value, ...detail) =>
  h(
    "div.tile",
    h("a", { href }, h("span.label", label), h("span.value", value)),
    h("span.detail", detail),
  );

export const missingPage = (title, explanation, parent = ["#/", "Overview"]) => ({
  title,
  content: [heading(title, { parent }), h("section.panel", empty("Nothing here", explanation))],
});

export const command = (text) => h("code", text);

export const noHubs = () =>
  empty(
    "No hub has reported yet",
    "Compliance and clusters come from hubs. Run ",
    command("fleetstream hub"),
    " against one, or point a Global Hub agent at this Kafka. With Kyverno or Gatekeeper, ",
    command("fleetstream watch"),
    " reports compliance too.",
  );

export const noHistory = () =>
  empty(
    "No history is kept",
    "Set ",
    command("history.url"),
    " to the database that ",
    command("fleetstream sink sql"),
    " writes, or give ",
    command("fleetstream run"),
    " a ",
    command("--data-dir"),
    ".",
  );

/** `names` are the filters that this list has. */
export const noMatches = (what, names) =>
  empty(`No ${what} match these filters`, h("a", changing(without(...names)), "Clear the filters"));

/** Links between the pages of a section. Each is an address and a name. */
export const tabs = (current, ...pages) =>
  h(
    "nav.segments",
    { "aria-label": "Pages of this section" },
    pages.map(([href, name]) => h("a", { href, "aria-current": name === current && "page" }, name)),
  );

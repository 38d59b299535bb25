// What was done to clusters' objects, beside the findings of the same place.

import { getPage } from "../app/api.js";
import { pick } from "../app/route.js";
import { chip, filterBar, SCOPE, scopeBoxes, scopeOf, searchBox } from "../parts/filters.js";
import { columns, empty, heading, noMatches, panel } from "../parts/layout.js";
import { changesTimeline, findingsTable } from "../parts/lists.js";
import { extentOf, pager } from "../parts/table.js";

const CHANGES = 50;
const FINDINGS = 20;
const FILTERS = [...SCOPE, "kind", "name", "search"];

export async function changesPage({ filters }) {
  const place = { ...scopeOf(filters), ...pick(filters, "kind", "name") };
  const { search } = filters;
  const [changes, findings] = await Promise.all([
    // Counting reads a day of them, which only a search is worth.
    getPage("changes", { ...place, search, total: search && true }, CHANGES),
    getPage("findings", { ...place, order: "worst", total: true }, FINDINGS, "findings"),
  ]);
  const none = FILTERS.some((name) => name in filters)
    ? noMatches("changes", FILTERS)
    : empty("No changes", "No watcher has reported one within a day.");
  const content = [
    heading("Changes", { about: `${extentOf(changes, "change")} within a day. Times are UTC.` }),
    filterBar(
      searchBox("search", "Search changes"),
      scopeBoxes(changes.items),
      chip("kind", "Kind"),
      chip("name", "Name"),
    ),
    columns(
      "halves",
      panel(
        "Timeline",
        { note: "Newest first" },
        changes.items.length ? changesTimeline(changes.items, findings.items) : none,
        pager(changes, "change"),
      ),
      panel(
        "Findings here",
        { note: "Firing, then resolved" },
        findings.items.length
          ? findingsTable(findings.items, { brief: true })
          : empty("None", "None has fired here within a day."),
        pager(findings, "finding"),
      ),
    ),
  ];
  return { title: "Changes", content };
}

// Every incident, the most severe first, beside what has changed lately.

import { get, getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { plural } from "../app/format.js";
import { href, pick } from "../app/route.js";
import {
  chip,
  choice,
  filterBar,
  SCOPE,
  scopeBoxes,
  scopeOf,
  searchBox,
  segments,
} from "../parts/filters.js";
import { columns, empty, heading, noMatches, panel } from "../parts/layout.js";
import { changesTimeline, findingsTable } from "../parts/lists.js";
import { link, mark, SEVERITIES } from "../parts/marks.js";
import { pager } from "../parts/table.js";

const PAGE = 50;
const CHANGES = 12;
const FILTERS = ["severity", "search", "hub", "reason", "incident"];
const NARROWING = [...FILTERS, ...SCOPE, "status"];
const STATUSES = [
  ["", "Firing"],
  ["resolved", "Resolved"],
  ["firing,resolved", "All"],
];
const ROWS = [
  ["", "Incidents"],
  ["findings", "Findings"],
];

export async function findingsPage({ filters }) {
  const { status = "firing" } = filters;
  const wanted = {
    ...pick(filters, ...FILTERS),
    ...scopeOf(filters),
    status,
    order: "worst",
    total: true,
  };
  const group = filters.rows || filters.incident ? undefined : "incident";
  const [page, ungrouped, changes] = await Promise.all([
    getPage("findings", { ...wanted, group }, PAGE),
    group && get("findings", { ...wanted, limit: 1 }),
    getPage("changes", scopeOf(filters), CHANGES, "changes"),
  ]);
  const { items } = page;
  const severities = Object.entries(SEVERITIES).map(([name, look]) => [name, mark(look)]);
  const isFiltered = NARROWING.some((name) => name in filters);
  const counted = pick(filters, ...NARROWING.filter((name) => name !== "incident"));
  const total = (ungrouped ?? page).total;
  const about = [
    plural(total, "finding"),
    isFiltered ? ` match${total === 1 ? "es" : ""}` : " firing",
    group && total > 0 && `, in ${plural(page.total, "incident")}`,
  ];
  const content = [
    heading("Findings", { about: about.filter(Boolean).join("") }),
    filterBar(
      searchBox("search", "Search findings"),
      segments("severity", "Severity", [["", "All"], ...severities]),
      scopeBoxes(items),
      choice("status", "Status", STATUSES),
      !filters.incident && choice("rows", "List", ROWS),
      chip("hub", "Hub"),
      chip("reason", "Reason"),
      chip("incident", "Incident"),
    ),
    columns(
      "wide-left",
      h(
        "section.panel",
        items.length ? findingsTable(items, { filters: counted }) : nothing(isFiltered),
        pager({ ...page, csv: page.csv.replace("&group=incident", "") }, group ?? "finding"),
      ),
      changesPanel(changes.items, items, filters),
    ),
  ];
  return { title: "Findings", content };
}

function nothing(isFiltered) {
  if (isFiltered) return noMatches("findings", NARROWING);
  return empty("Nothing is firing", "No hub and no watched cluster reports a problem.");
}

function changesPanel(changes, findings, filters) {
  const tools = link(href(["changes"], pick(filters, ...SCOPE)), "Timeline");
  const none = empty("None", "No watcher has reported one here within a day.");
  const list = changes.length ? changesTimeline(changes, findings, { brief: true }) : none;
  return panel("Recent changes", { tools }, list);
}

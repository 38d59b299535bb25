// Which policies fail where: the heat map, the worst offenders, and totals by group.

import { csvHref, get, getAll, getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, percent, plural } from "../app/format.js";
import { clusterHref, hubHref, NO_HUB, pairsHref } from "../app/route.js";
import { HISTORY_DAYS } from "../parts/days.js";
import { chip, choice, filterBar, namesOrAll, searchBox } from "../parts/filters.js";
import { heatmap, ZOOM } from "../parts/heatmap.js";
import { columns, empty, heading, noHubs, panel } from "../parts/layout.js";
import { link, staleTag } from "../parts/marks.js";
import { rankPolicies } from "../parts/matrix.js";
import {
  addUp,
  complianceTabs,
  groupings,
  groupName,
  groupScope,
  pairsIn,
  shareCell,
  shareOf,
  sparkline,
  stateCounts,
  troubleCount,
  TROUBLED,
} from "../parts/shares.js";
import { csvLink, lines, pager, table } from "../parts/table.js";

const OFFENDERS = 8;
const GROUPS = 50;
const ORDERS = [
  ["", "Worst first"],
  ["name", "By name"],
];

export async function compliancePage({ filters, summary }) {
  const { hub, by = "standard" } = filters;
  const [hubs, byHub, matrices, clusters, groups] = await Promise.all([
    getAll("hubs"),
    getAll("compliance", { hub }),
    getAll("compliance/matrix", { hub }),
    get("compliance", { by: "cluster", hub, order: "worst", limit: OFFENDERS }),
    getPage("compliance", { by, hub }, GROUPS),
  ]);
  const owners = hubs.map((each) => each.hub);
  if (hub === NO_HUB || matrices.some((each) => each.hub === NO_HUB)) owners.push(NO_HUB);
  const title = "Compliance";
  const marks = complianceTabs("Heat map");
  if (!owners.length)
    return { title, content: [heading(title, { marks }), h("section.panel", noHubs())] };
  const pairs = addUp(byHub);
  const about = pairsIn(pairs) > 0 && [
    h("span.lead", h("b", percent(shareOf(pairs))), ` of ${plural(pairsIn(pairs), "pair")}`),
    stateCounts(pairs, { hub }),
  ];
  const top = heading(title, {
    about,
    marks: [marks, choice("hub", "Hub", namesOrAll(owners), ZOOM)],
  });
  if (!pairsIn(pairs))
    return { title, content: [top, h("section.panel", nothingPlaced(hub, owners))] };
  const ranking = rankPolicies(matrices);
  const content = [
    top,
    heatmapPanel(matrices, ranking, filters),
    columns("halves", policiesPanel(ranking, hub), clustersPanel(clusters.items, hub)),
    groupsPanel(groups, await historyOf(groups, by, hub), filters, summary.labelKeys),
  ];
  return { title, content };
}

const nothingPlaced = (hub, owners) =>
  hub === undefined || owners.includes(hub)
    ? empty("No policy is placed on a cluster", "So nothing is known of compliance.")
    : empty("No such hub", `No hub named ${hub} has reported.`);

/** One page of history covers the first page of groups. Later ones go without a trend. */
async function historyOf(groups, by, hub) {
  if (groups.cursor || !groups.items.length) return new Map();
  const limit = Math.min(1000, (GROUPS + 1) * HISTORY_DAYS);
  const { items } = await get("compliance/history", { by, hub, days: HISTORY_DAYS, limit });
  return Map.groupBy(items, (item) => item.group);
}

function heatmapPanel(matrices, ranking, filters) {
  const { hub, zoom, zoomed } = filters;
  const text = zoomed ? `${plural(zoomed.split(",").length, "cluster")} of ${zoom}` : zoom;
  const tools = filterBar(
    chip("zoom", "Zoom", { text, others: ZOOM }),
    searchBox("policy", "Filter policies", ZOOM),
    searchBox("cluster", "Filter clusters", ZOOM),
    choice("order", "Clusters", ORDERS),
    csvLink(csvHref("compliance/matrix", { hub })),
  );
  return panel("Heat map", { tools }, heatmap(matrices, ranking, filters));
}

const troubleColumns = (scopeOf, extra) => [
  ["Violations", (one) => troubleCount(one, "nonCompliant", scopeOf(one)), "number"],
  ["Pending", (one) => troubleCount(one, "pending", scopeOf(one)), "number extra"],
  extra && ["Unknown", (one) => troubleCount(one, "unknown", scopeOf(one)), "number extra"],
  ["Compliant", shareCell, "number"],
];

function policiesPanel(ranking, hub) {
  const hubsOf = ({ byHub }) => (byHub.size > 1 ? plural(byHub.size, "hub") : [...byHub.keys()]);
  const name = (row) => lines([link(row.href, row.name), staleTag(row)], hubsOf(row));
  const rows = ranking.slice(0, OFFENDERS);
  return offendersPanel("Offending policies", rows, name, hub);
}

function clustersPanel(items, hub) {
  const rows = items.map((one) => ({
    ...one,
    key: `${one.hub}/${one.group}`,
    scope: groupScope("cluster", one),
  }));
  const name = (one) =>
    lines(
      [link(clusterHref(one.hub, one.group), one.group), staleTag(one)],
      link(hubHref(one.hub), one.hub),
    );
  return offendersPanel("Offending clusters", rows, name, hub);
}

function offendersPanel(title, rows, name, hub) {
  const offenders = rows.filter((one) => TROUBLED.some((state) => one[state]));
  if (!offenders.length)
    return panel(title, {}, empty("None", "Every pair was last reported as compliant."));
  const columns = [["Name", name, "main"], ...troubleColumns(({ scope }) => scope)];
  const tools = link(pairsHref({ hub, state: TROUBLED }), "All");
  return panel(
    title,
    { tools },
    table(offenders, ({ key }) => key, ...columns),
  );
}

function groupsPanel(groups, history, filters, labelKeys) {
  const { hub, by = "standard" } = filters;
  const scopeOf = (one) => (one.group ? { hub, ...groupScope(by, one) } : undefined);
  const name = (one) =>
    one.group ? link(pairsHref(scopeOf(one)), one.group) : groupName(by, one.group);
  const list = table(
    groups.items,
    ({ hub: its, group }) => [its, group].join(),
    ["Group", (one) => lines([name(one), staleTag(one)]), "main"],
    [`Up to ${HISTORY_DAYS} days`, (one) => sparkline(history.get(one.group) ?? []), "tight extra"],
    ["Pairs", (one) => count(pairsIn(one)), "number extra"],
    ...troubleColumns(scopeOf, true),
  );
  const note =
    !by.startsWith("label:") && by !== "hub" && "A policy counts in each group that it names";
  const tools = choice("by", "Group by", groupings(labelKeys));
  return panel("Groups", { note, tools, reveal: "by" in filters }, list, pager(groups, "group"));
}

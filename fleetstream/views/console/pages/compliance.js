// Which policies fail where: the heat map, the worst offenders, and totals by group.

import { get, getAll } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, percent, plural } from "../app/format.js";
import { clusterHref, href, pick, policyHref } from "../app/route.js";
import { HISTORY_DAYS } from "../parts/days.js";
import { chip, choice, filterBar, namesOrAll, searchBox } from "../parts/filters.js";
import { heatmap } from "../parts/heatmap.js";
import { columns, empty, heading, NO_HUB, noHubs, panel } from "../parts/layout.js";
import { link, quiet, staleTag } from "../parts/marks.js";
import {
  addUp,
  pairsIn,
  shareCell,
  shareOf,
  sparkline,
  stateCounts,
  troubleCount,
  TROUBLED,
} from "../parts/shares.js";
import { lines, pager, table } from "../parts/table.js";

const OFFENDERS = 8;
const GROUPS = 50;

export async function compliancePage({ filters, summary }) {
  const { hub, by = "standard", cursor } = filters;
  const worst = (of) => get("compliance", { by: of, hub, order: "worst", limit: OFFENDERS });
  const [hubs, byHub, matrices, policies, clusters, groups] = await Promise.all([
    getAll("hubs"),
    getAll("compliance", { hub }),
    getAll("compliance/matrix", { hub }),
    worst("policy"),
    worst("cluster"),
    get("compliance", { by, hub, cursor, limit: GROUPS }),
  ]);
  const owners = hubs.map((each) => each.hub);
  if (hub === NO_HUB || matrices.some((each) => each.hub === NO_HUB)) owners.push(NO_HUB);
  if (!owners.length) {
    return { title: "Compliance", content: [heading("Compliance"), h("section.panel", noHubs())] };
  }
  const history = await historyOf(groups, by, hub, cursor);
  const pairs = addUp(byHub);
  const content = [
    heading("Compliance", {
      about: [
        h("span.lead", h("b", percent(shareOf(pairs))), ` of ${plural(pairsIn(pairs), "pair")}`),
        stateCounts(pairs),
      ],
      marks: choice("hub", "Hub", namesOrAll(owners), ["range"]),
    }),
    heatmapPanel(matrices, filters, pairsIn(pairs)),
    columns(
      "halves",
      offendersPanel("Offending policies", policies.items, (one) =>
        link(policyHref(one.hub, one.group), one.name ?? one.group),
      ),
      offendersPanel("Offending clusters", clusters.items, (one) =>
        link(clusterHref(one.hub, one.group), one.group),
      ),
    ),
    groupsPanel(groups, history, { by, hub, cursor }, summary.labelKeys),
  ];
  return { title: "Compliance", content };
}

/** One page of history covers the first page of groups. Later ones go without a trend. */
async function historyOf(groups, by, hub, cursor) {
  if (cursor || !groups.items.length) return new Map();
  const limit = Math.min(1000, (GROUPS + 1) * HISTORY_DAYS);
  const { items } = await get("compliance/history", { by, hub, days: HISTORY_DAYS, limit });
  return Map.groupBy(items, (item) => item.group);
}

function heatmapPanel(matrices, filters, pairs) {
  if (!pairs) {
    return panel(
      "Heat map",
      {},
      empty("No policy is placed on a cluster", "There is nothing to draw yet."),
    );
  }
  const tools = filterBar(
    chip("range", "Clusters"),
    searchBox("policy", "Filter policies", ["range"]),
    searchBox("cluster", "Filter clusters", ["range"]),
    choice(
      "order",
      "Clusters",
      [
        ["", "Worst first"],
        ["name", "By name"],
      ],
      ["range"],
    ),
  );
  return panel(
    "Heat map",
    { tools },
    heatmap(matrices, pick(filters, "policy", "cluster", "order", "range", "rows")),
  );
}

const troubleColumns = (extra) => [
  ["Violations", (one) => troubleCount(one, "nonCompliant"), "number"],
  ["Pending", (one) => troubleCount(one, "pending"), "number extra"],
  extra && ["Unknown", (one) => troubleCount(one, "unknown"), "number extra"],
  ["Compliant", shareCell, "number"],
];

function offendersPanel(title, items, nameOf) {
  const offenders = items.filter((one) => TROUBLED.some((state) => one[state]));
  if (!offenders.length) return panel(title, {}, empty("None", "Every pair is compliant."));
  const name = (one) => lines([nameOf(one), quiet(one.hub), staleTag(one)]);
  const key = ({ hub, group }) => `${hub}/${group}`;
  return panel(title, {}, table(offenders, key, ["Name", name, "main"], ...troubleColumns()));
}

function groupsPanel(groups, history, { by, hub, cursor }, labelKeys) {
  const options = [
    ["", "Standard"],
    ["category", "Category"],
    ["control", "Control"],
    ["hub", "Hub"],
    ...labelKeys.map((key) => [`label:${key}`, `Label: ${key}`]),
  ];
  const label = by.startsWith("label:") && by.slice("label:".length);
  const name = ({ group }) => {
    if (!group) return quiet(label ? "Without this label" : `No ${by}`);
    return label ? link(href(["clusters"], { hub, label: `${label}=${group}` }), group) : group;
  };
  const list = table(
    groups.items,
    (one) => `${one.hub}/${one.group}`,
    ["Group", (one) => lines([name(one), staleTag(one)]), "main"],
    [`Last ${HISTORY_DAYS} days`, (one) => sparkline(history.get(one.group) ?? []), "tight extra"],
    ["Pairs", (one) => count(pairsIn(one)), "number extra"],
    ...troubleColumns(true),
  );
  const none = empty("No groups", "No policy is placed on a cluster.");
  const note = !label && by !== "hub" && "A policy counts in each group that it names";
  const tools = choice("by", "Group by", options);
  return panel(
    "Groups",
    { note, tools },
    groups.items.length ? list : none,
    pager(groups, cursor, "group"),
  );
}

// Which workloads ask for too much or too little, and which volumes are filling.

import { getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { bytes, duration, moment, nowMs, percent, UNKNOWN } from "../app/format.js";
import { objectHref, pick, workloadHref } from "../app/route.js";
import { filterBar, SCOPE, scopeBoxes, scopeOf, searchBox, segments } from "../parts/filters.js";
import { command, empty, heading, noMatches, panel } from "../parts/layout.js";
import { ago, link, mark, SEVERITIES } from "../parts/marks.js";
import { sizesTable } from "../parts/sizes.js";
import { lines, pager, table } from "../parts/table.js";

const WORKLOADS = 15;
const VOLUMES = 10;
const FILTERS = [...SCOPE, "search"];

export async function capacityPage({ filters }) {
  const { search, order = "waste", volumes: volumeOrder = "soonest" } = filters;
  const place = pick(filters, "cluster", "namespace");
  const [workloads, volumes] = await Promise.all([
    getPage("usage/workloads", { ...scopeOf(filters), search, order, total: true }, WORKLOADS),
    getPage("usage/volumes", { ...place, order: volumeOrder }, VOLUMES, "volumes"),
  ]);
  const about = "Figures are for one replica, over up to 14 days.";
  const content = [
    heading("Capacity", { about }),
    filterBar(searchBox("search", "Search workloads"), scopeBoxes(workloads.items)),
    workloadsPanel(workloads, filters),
    volumesPanel(volumes),
  ];
  return { title: "Capacity", content };
}

function workloadsPanel(workloads, filters) {
  const name = (one) =>
    lines(
      link(workloadHref(one), `${one.namespace}/${one.name}`),
      `${one.kind}, container ${one.container}, in ${one.cluster}`,
    );
  const tools = segments("order", "Order of workloads", [
    ["", "Most waste"],
    ["risk", "Most risk"],
    ["key", "By name"],
  ]);
  const needs = [
    "It takes both ",
    command("fleetstream watch"),
    " and ",
    command("fleetstream kubelet"),
    ".",
  ];
  const none = FILTERS.some((each) => each in filters)
    ? noMatches("workloads", FILTERS)
    : empty("No workload has been measured", needs);
  const list = workloads.items.length
    ? sizesTable(workloads.items, ["Workload", name, "main"])
    : none;
  return panel("Workloads", { tools }, list, pager(workloads, "container"));
}

function volumesPanel(volumes) {
  const name = ({ cluster, hostname, namespace, claim, filesystem }) => {
    const object = claim
      ? { kind: "PersistentVolumeClaim", namespace, name: claim }
      : { kind: "Node", name: hostname };
    const text = claim ? `${namespace}/${claim}` : `${filesystem} of ${hostname}`;
    return lines(link(objectHref(cluster, object), text), cluster);
  };
  const used = ({ usedPercent: share, capacityBytes }) =>
    lines(
      h(
        "span.share",
        h("span.meter", h("span", { style: { width: `${share ?? 0}%` } })),
        h("span", percent(share / 100)),
      ),
      `of ${bytes(capacityBytes)}`,
    );
  const full = ({ fullAt }) => {
    if (!fullAt) return UNKNOWN;
    const seconds = Math.max(0, Date.parse(fullAt) - nowMs()) / 1000;
    return h("span", { title: moment(fullAt) }, mark(SEVERITIES.WARNING, duration(seconds)));
  };
  const list = table(
    volumes.items,
    (one) => [one.cluster, one.hostname, one.namespace, one.claim, one.filesystem].join("/"),
    ["Volume", name, "main"],
    ["Used", used, "number"],
    ["Inodes used", (one) => percent(one.inodesUsedPercent / 100), "number"],
    ["Full in", full, "number"],
    ["Measured", (one) => ago(one.time), "number"],
  );
  const tools = segments("volumes", "Order of volumes", [
    ["", "Soonest full"],
    ["fullest", "Fullest"],
  ]);
  const note = "Of the cluster and namespace above";
  const none = empty("None", "No such claim or disk was measured lately.");
  return panel(
    "Volumes",
    { note, tools },
    volumes.items.length ? list : none,
    pager(volumes, "volume"),
  );
}

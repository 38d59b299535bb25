// Finds a managed cluster.

import { getAll, getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, plural, quantity, sum, UNKNOWN } from "../app/format.js";
import { clusterHref, hubHref, pick } from "../app/route.js";
import { chip, choice, filterBar, namesOrAll, searchBox } from "../parts/filters.js";
import { importTook, importWaits } from "../parts/imports.js";
import { empty, heading, noHubs, noMatches } from "../parts/layout.js";
import { clusterMark, link, PHASES, staleTag, UNDER_WAY } from "../parts/marks.js";
import { pager, table } from "../parts/table.js";

const PAGE = 50;
const FILTERS = ["search", "hub", "phase", "available", "label"];

export async function clustersPage({ filters, summary }) {
  const areUnderWay = filters.phase?.split(",").every((phase) => UNDER_WAY.includes(phase));
  const wanted = { ...pick(filters, ...FILTERS), order: areUnderWay ? "longest" : undefined };
  const [hubs, clusters, waitOf] = await Promise.all([
    getAll("hubs"),
    getPage("clusters", { ...wanted, total: true }, PAGE),
    importWaits(filters.hub),
  ]);
  const total = sum(Object.values(summary.clusters));
  const detached = summary.clusters.Detached;
  const about = FILTERS.some((name) => name in filters)
    ? `${count(clusters.total)} of ${plural(total, "cluster")} ${clusters.total === 1 ? "matches" : "match"}`
    : `${plural(total - detached, "cluster")} on ${plural(hubs.length, "hub")}` +
      (detached ? `, and ${count(detached)} detached` : "");
  const phases = [
    ["", "All"],
    [UNDER_WAY.join(), "Import under way"],
    ...Object.entries(PHASES).map(([phase, { label }]) => [phase, label]),
  ];
  const content = [
    heading("Clusters", { about }),
    filterBar(
      searchBox("search", "Search names and labels"),
      choice("hub", "Hub", namesOrAll(hubs.map(({ hub }) => hub))),
      choice("phase", "Phase", phases),
      choice("available", "Available", [
        ["", "All"],
        ["true", "Yes"],
        ["false", "No"],
      ]),
      chip("label", "Label"),
    ),
    h(
      "section.panel",
      clusters.items.length ? clustersTable(clusters.items, waitOf) : nothing(hubs, total),
      pager(clusters, "cluster"),
    ),
  ];
  return { title: "Clusters", content };
}

function nothing(hubs, total) {
  if (!hubs.length) return noHubs();
  if (!total) return empty("No clusters yet", "The hubs have not listed any managed cluster.");
  return noMatches("clusters", FILTERS);
}

function clustersTable(clusters, waitOf) {
  const importing = (one) =>
    UNDER_WAY.includes(one.phase) ? waitOf(one) : (importTook(one) ?? UNKNOWN);
  const name = (one) => [link(clusterHref(one.hub, one.name), one.name), staleTag(one)];
  const labels = (one) => Object.entries(one.labels ?? {}).map((pair) => pair.join("="));
  return table(
    clusters,
    (one) => `${one.hub}/${one.name}`,
    ["Cluster", name, "name"],
    ["Status", clusterMark, "tight"],
    ["Hub", (one) => link(hubHref(one.hub), one.hub), "name"],
    ["Kubernetes", (one) => one.kubernetesVersion ?? UNKNOWN, "tight extra"],
    ["Labels", (one) => h("div.second", labels(one).join(" · ")), "prose"],
    ["Cores", (one) => quantity(one.capacity?.cpu) ?? UNKNOWN, "number extra"],
    ["Memory", (one) => quantity(one.capacity?.memory) ?? UNKNOWN, "number extra"],
    ["Import", importing, "number"],
  );
}

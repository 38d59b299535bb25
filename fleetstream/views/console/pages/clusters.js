// Finds a managed cluster.

import { get, getAll } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, duration, plural, quantity, sum, UNKNOWN } from "../app/format.js";
import { clusterHref, pick } from "../app/route.js";
import { chip, choice, filterBar, namesOrAll, searchBox } from "../parts/filters.js";
import { empty, heading, noHubs, noMatches } from "../parts/layout.js";
import { clusterMark, link, PHASES, quiet, staleTag, UNDER_WAY } from "../parts/marks.js";
import { lines, pager, table } from "../parts/table.js";

const PAGE = 50;

export async function clustersPage({ filters, summary }) {
  const wanted = pick(filters, "search", "hub", "phase", "available", "label");
  const [hubs, clusters] = await Promise.all([
    getAll("hubs"),
    get("clusters", { ...wanted, cursor: filters.cursor, limit: PAGE }),
  ]);
  const total = sum(Object.values(summary.clusters));
  const detached = summary.clusters.Detached;
  const about =
    `${plural(total - detached, "cluster")} on ${plural(hubs.length, "hub")}` +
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
      clusters.items.length ? clustersTable(clusters.items) : nothing(hubs, total),
      pager(clusters, filters.cursor, "cluster"),
    ),
  ];
  return { title: "Clusters", content };
}

function nothing(hubs, total) {
  if (!hubs.length) return noHubs();
  if (!total) return empty("No clusters yet", "The hubs have not listed any managed cluster.");
  return noMatches("clusters", "#/clusters");
}

function clustersTable(clusters) {
  const name = (one) => [link(clusterHref(one.hub, one.name), one.name), staleTag(one)];
  const labels = (one) => Object.entries(one.labels ?? {}).map((pair) => pair.join("="));
  return table(
    clusters,
    (one) => `${one.hub}/${one.name}`,
    ["Cluster", name, "name"],
    ["Status", clusterMark, "tight"],
    ["Hub", (one) => one.hub, "name extra"],
    ["Kubernetes", (one) => one.kubernetesVersion ?? UNKNOWN, "tight extra"],
    ["Labels", (one) => lines(quiet(labels(one).join(" · "))), "main extra"],
    ["Cores", (one) => quantity(one.capacity?.cpu) ?? UNKNOWN, "number extra"],
    ["Memory", (one) => quantity(one.capacity?.memory) ?? UNKNOWN, "number extra"],
    ["Import took", (one) => duration(one.importSeconds), "number extra"],
  );
}

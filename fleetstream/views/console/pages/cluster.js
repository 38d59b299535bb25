// One managed cluster: its import, its policies, and what changed.

import { get, getOne, getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, duration, quantity, secondsSince, sum } from "../app/format.js";
import { href, hubHref, listHref, NO_HUB, pairsHref, policyHref } from "../app/route.js";
import { daysPanel } from "../parts/days.js";
import { importStages, importTook } from "../parts/imports.js";
import {
  columns,
  empty,
  facts,
  heading,
  missingPage,
  panel,
  silenceNotice,
  stack,
} from "../parts/layout.js";
import { eventsPanel, findingsTable, pairsTable, stamp } from "../parts/lists.js";
import { clusterMark, link, outwardLink, PHASES, quiet } from "../parts/marks.js";
import { pairsIn, standing, TROUBLED } from "../parts/shares.js";
import { pager } from "../parts/table.js";

const CONSOLE_CLAIM = "consoleurl.cluster.open-cluster-management.io";
const POLICY_EVENTS = ["rootPolicy", "replicatedPolicy"];
const FINDINGS = 5;
const PAIRS = 20;
const EVENTS = 15;

export async function clusterPage({ names: [hub, name], filters }) {
  const scope = { hub, cluster: name };
  const parent = [listHref("clusters"), "Clusters"];
  const [cluster, counts, troubled, findings, events, node] = await Promise.all([
    getOne("clusters", { hub, name }),
    getOne("compliance", { hub, by: "cluster", group: name }),
    getPage("compliance/states", { ...scope, state: TROUBLED, total: true }, PAIRS, "pairs"),
    get("findings", { cluster: name, status: "firing", order: "worst" }),
    getPage("events", { ...scope, kind: POLICY_EVENTS }, EVENTS),
    getOne("usage/nodes", { cluster: name, limit: 1 }),
  ]);
  // A hub can report a cluster's compliance before it lists the cluster.
  const known = cluster ?? (counts && { hub, name, stale: counts.stale, stages: [], timeline: [] });
  if (!known) return missingPage("No such cluster", `Hub ${hub} does not report ${name}.`, parent);
  const describe = ({ policyId, policyName = policyId }) => ({
    name: policyName,
    href: policyHref(hub, policyId, name),
  });
  const compliance = [
    policiesPanel(scope, counts, troubled),
    await daysPanel(scope, filters, troubled.total > 0, describe),
    hub !== NO_HUB && eventsPanel(events, "Policy"),
  ];
  const imported = hub !== NO_HUB && importPanel(known);
  const content = [
    heading(name, { parent, marks: hub !== NO_HUB && clusterMark(known) }),
    silenceNotice(known),
    findingsPanel(findings.items, known),
    columns(
      "wide-left",
      stack(counts ? [compliance, imported] : [imported, compliance]),
      panel("Cluster", {}, details(known, node)),
    ),
  ];
  return { title: name, content };
}

/** Other hubs can have a cluster of the same name, as each has its `local-cluster`. */
function findingsPanel(findings, { hub, name }) {
  const own = findings.filter((one) => [hub, NO_HUB, undefined].includes(one.hub));
  const tools = link(href(["findings"], { cluster: name }), "All");
  const note = own.length > FINDINGS && `The ${count(FINDINGS)} most severe`;
  return (
    own.length > 0 && panel("Findings", { note, tools }, findingsTable(own.slice(0, FINDINGS)))
  );
}

function importPanel(cluster) {
  if (!cluster.timeline.length) {
    const why = "Its hub has sent none. It may have been imported before they were collected.";
    return panel("Import", {}, empty("No import events", why));
  }
  const entry = ({ time, reason, message }) =>
    h("li", stamp(time), h("div", h("strong", reason), h("p.message", message)));
  return panel(
    "Import",
    { note: importNote(cluster) },
    waterfall(cluster),
    h("ol.timeline", cluster.timeline.map(entry)),
  );
}

function importNote(cluster) {
  const { phase, stages, importSeconds } = cluster;
  const took = importTook(cluster);
  const isEndKnown = phase !== "Imported" || stages.some((stage) => stage.phase === phase);
  const wasProvisioned = stages[0]?.phase === "Provisioning" && importSeconds !== undefined;
  const parts = [
    took &&
      `Took ${took}${wasProvisioned ? `, of which ${duration(importSeconds)} after provisioning` : ""}`,
    !isEndKnown && "Its hub lists it as joined, but no event says when the import ended",
  ];
  return parts.filter(Boolean).join(". ");
}

/** Each stage of the import as a bar, where the one before it ended. */
function waterfall(cluster) {
  const { phase } = cluster;
  const stages = importStages(cluster)
    .map((stage) => ({ ...stage, isOpen: stage.seconds === undefined && stage.phase === phase }))
    .map((stage) => (stage.isOpen ? { ...stage, seconds: secondsSince(stage.start) } : stage));
  const spans = stages.map(({ seconds }) => seconds ?? 0);
  const share = (seconds) => `${(100 * seconds) / (sum(spans) || 1)}%`;
  const row = (stage, index) => {
    const style = { "margin-left": share(sum(spans.slice(0, index))), width: share(spans[index]) };
    return h(
      "li",
      h("span", PHASES[stage.phase].label),
      h("span.track", h("span", { class: stage.isOpen && "open", style })),
      h("span", duration(stage.seconds), stage.isOpen && quiet(" so far")),
    );
  };
  return stages.length > 0 && h("ol.waterfall", { "aria-label": "Stages" }, stages.map(row));
}

function policiesPanel(scope, counts, troubled) {
  if (!counts || !pairsIn(counts)) {
    return panel("Policies", {}, empty("No policies", "None is placed on this cluster."));
  }
  return panel(
    "Policies",
    { tools: link(pairsHref(scope), `All ${count(pairsIn(counts))}`) },
    standing(counts, scope),
    troubled.items.length > 0 && pairsTable(troubled.items, "Cluster"),
    pager(troubled, "policy that is not met", "policies that are not met"),
  );
}

function details(
  { hub, name, id, kubernetesVersion, capacity, allocatable, labels, claims },
  node,
) {
  const resource = (key) =>
    capacity?.[key] && [
      quantity(capacity[key]),
      allocatable?.[key] && quiet(` (${quantity(allocatable[key])} allocatable)`),
    ];
  const labelLinks = Object.entries(labels ?? {})
    .map((pair) => pair.join("="))
    .map((label) => h("a.tag", { href: href(["clusters"], { label }) }, label));
  return facts(
    ["Hub", link(hubHref(hub), hub)],
    ["Kubernetes", kubernetesVersion],
    ["Cores", resource("cpu")],
    ["Memory", resource("memory")],
    ["Pods", resource("pods")],
    ["Labels", labelLinks.length > 0 && h("span.tags", labelLinks)],
    ["Id", id && h("code", id)],
    ["Console", outwardLink(claims?.[CONSOLE_CLAIM], "Open")],
    ["Usage", node && link(href(["usage"], { cluster: name }), "Charts")],
  );
}

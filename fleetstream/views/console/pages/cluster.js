// One managed cluster: its import, its policies, and what changed.

import { get, getOne } from "../app/api.js";
import { h } from "../app/dom.js";
import { duration, percent, secondsSince, sum } from "../app/format.js";
import { href, policyHref } from "../app/route.js";
import { columns, empty, facts, heading, missingPage, padded, panel } from "../parts/layout.js";
import { silentHubNotice, stack } from "../parts/layout.js";
import { dayGrid, eventsTable, findingsTable, HISTORY_DAYS, stamp } from "../parts/lists.js";
import { clusterMark, link, outwardLink, PHASES, quiet, UNDER_WAY } from "../parts/marks.js";
import { shareOf, stateBar, stateCounts, TROUBLED } from "../parts/shares.js";
import { pager } from "../parts/table.js";

const PARENT = ["#/clusters", "Clusters"];
const CONSOLE_CLAIM = "consoleurl.cluster.open-cluster-management.io";
const POLICY_EVENTS = ["rootPolicy", "replicatedPolicy"];
const PAIRS = 30;
const EVENTS = 25;

export async function clusterPage({ names: [hub, name], filters: { cursor } }) {
  const [cluster, counts, pairs, findings, events, node] = await Promise.all([
    getOne("clusters", { hub, name }),
    getOne("compliance", { by: "cluster", hub, group: name }),
    get("compliance/pairs", { hub, cluster: name, state: TROUBLED, days: HISTORY_DAYS, limit: PAIRS }),
    get("findings", { cluster: name, status: "firing", order: "worst", limit: 5 }),
    get("events", { hub, cluster: name, kind: POLICY_EVENTS, cursor, limit: EVENTS }),
    getOne("usage/nodes", { cluster: name, limit: 1 }),
  ]);
  // A hub can report a cluster's compliance before it lists the cluster.
  const known = cluster ?? (counts && { hub, name, stale: counts.stale, stages: [], timeline: [] });
  if (!known) return missingPage("No such cluster", `Hub ${hub} does not report ${name}.`, PARENT);
  const allFindings = link(href(["findings"], { cluster: name }), "All");
  const content = [
    heading(name, { parent: PARENT, marks: clusterMark(known) }),
    silentHubNotice(known),
    findings.items.length > 0 && panel("Findings", { tools: allFindings }, findingsTable(findings.items)),
    columns(
      "wide-left",
      stack(importPanel(known), compliancePanel(counts, pairs)),
      panel("Cluster", {}, details(known, node)),
    ),
    panel(
      "Policy events",
      { note: "Newest first" },
      events.items.length
        ? eventsTable(events.items, "Policy")
        : empty("No events", "The hub has sent none for this cluster's policies lately."),
      pager(events, cursor, ["event"]),
    ),
  ];
  return { title: name, content };
}

function importPanel({ stages, timeline, importSeconds, phase }) {
  if (!timeline.length) {
    return panel("Import", {}, empty("No import events", "It was imported before they were collected."));
  }
  const note = importSeconds !== undefined && `Took ${duration(importSeconds)}`;
  const entry = ({ time, reason, message }) =>
    h("li", stamp(time), h("div", h("strong", reason), h("p.message", message)));
  return panel("Import", { note }, waterfall(stages, phase), h("ol.timeline", timeline.map(entry)));
}

/** Each stage of the import as a bar, where the one before it ended. */
function waterfall(allStages, phase) {
  const stages = allStages
    .filter((stage) => UNDER_WAY.includes(stage.phase))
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

function compliancePanel(counts, { items, next }) {
  if (!counts && !items.length) {
    return panel("Compliance", {}, empty("No policies", "None is placed on this cluster."));
  }
  const label = ({ hub, policyId, policyName, cluster }) => [
    policyName ?? policyId,
    policyHref(hub, policyId, cluster),
  ];
  const which = next ? `the first ${PAIRS} policies` : "policies";
  return panel(
    "Compliance",
    { note: counts && `${percent(shareOf(counts))} compliant` },
    counts && padded(stateBar(counts), stateCounts(counts)),
    h("h3", "What changed", quiet(`Worst state by day, of ${which} that were ever not compliant`)),
    items.length
      ? dayGrid(items, label)
      : empty("Nothing changed", `Every policy was compliant for the last ${HISTORY_DAYS} days.`),
  );
}

function details({ hub, name, id, kubernetesVersion, capacity, allocatable, labels, claims }, node) {
  const resource = (key) =>
    capacity?.[key] && [capacity[key], allocatable?.[key] && quiet(` (${allocatable[key]} allocatable)`)];
  const labelLinks = Object.entries(labels ?? {})
    .map((pair) => pair.join("="))
    .map((label) => h("a.tag", { href: href(["clusters"], { label }) }, label));
  return facts(
    ["Hub", link(href(["clusters"], { hub }), hub)],
    ["Kubernetes", kubernetesVersion],
    ["CPU", resource("cpu")],
    ["Memory", resource("memory")],
    ["Pods", resource("pods")],
    ["Labels", labelLinks.length > 0 && h("span.tags", labelLinks)],
    ["Id", id && h("code", id)],
    ["Console", outwardLink(claims?.[CONSOLE_CLAIM], "Open")],
    ["Usage", node && link(href(["usage"], { cluster: name }), "Charts")],
  );
}

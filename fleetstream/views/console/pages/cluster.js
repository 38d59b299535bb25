// One managed cluster: its import, its policies, and what changed.

import { get, getOne } from "../app/api.js";
import { h } from "../app/dom.js";
import { duration, quantity, secondsSince, sum } from "../app/format.js";
import { href, policyHref } from "../app/route.js";
import { dayGrid, HISTORY_DAYS } from "../parts/days.js";
import {
  columns,
  empty,
  facts,
  heading,
  missingPage,
  NO_HUB,
  panel,
  silenceNotice,
  stack,
} from "../parts/layout.js";
import { eventsPanel, findingsTable, stamp } from "../parts/lists.js";
import {
  clusterMark,
  link,
  outwardLink,
  PHASES,
  quiet,
  STATES,
  UNDER_WAY,
} from "../parts/marks.js";
import { policyName, STATE_OF } from "../parts/matrix.js";
import { standing, TROUBLED } from "../parts/shares.js";

const PARENT = ["#/clusters", "Clusters"];
const CONSOLE_CLAIM = "consoleurl.cluster.open-cluster-management.io";
const POLICY_EVENTS = ["rootPolicy", "replicatedPolicy"];
const FINDINGS = 5;
const PAIRS = 30;
const EVENTS = 15;

export async function clusterPage({ names: [hub, name], filters: { cursor } }) {
  const [cluster, matrix, pairs, findings, events, node] = await Promise.all([
    getOne("clusters", { hub, name }),
    getOne("compliance/matrix", { hub }),
    get("compliance/pairs", {
      hub,
      cluster: name,
      state: TROUBLED,
      days: HISTORY_DAYS,
      limit: PAIRS,
    }),
    get("findings", { cluster: name, status: "firing", order: "worst" }),
    get("events", { hub, cluster: name, kind: POLICY_EVENTS, cursor, limit: EVENTS }),
    getOne("usage/nodes", { cluster: name, limit: 1 }),
  ]);
  const policies = policiesOn(matrix, name);
  // A hub can report a cluster's compliance before it lists the cluster.
  const known =
    cluster ??
    (policies.length > 0 && { hub, name, stale: matrix.stale, stages: [], timeline: [] });
  if (!known) return missingPage("No such cluster", `Hub ${hub} does not report ${name}.`, PARENT);
  const hasPolicies = policies.length + pairs.items.length + events.items.length > 0;
  const changes = hasPolicies && [
    daysPanel(pairs, policies),
    eventsPanel(events, "Policy", cursor),
  ];
  const story = known.timeline.length
    ? [importPanel(known), changes]
    : [changes, hub !== NO_HUB && importPanel(known)];
  const content = [
    heading(name, { parent: PARENT, marks: hub !== NO_HUB && clusterMark(known) }),
    silenceNotice(known),
    findingsPanel(findings.items, known),
    columns(
      "wide-left",
      stack(story),
      stack(policiesPanel(known, policies), panel("Cluster", {}, details(known, node))),
    ),
  ];
  return { title: name, content };
}

/** Other hubs can have a cluster of the same name, as each has its `local-cluster`. */
function findingsPanel(findings, { hub, name }) {
  const own = findings.filter((one) => (one.hub ?? hub) === hub).slice(0, FINDINGS);
  const tools = link(href(["findings"], { cluster: name }), "All");
  return own.length > 0 && panel("Findings", { tools }, findingsTable(own));
}

function importPanel({ stages, timeline, importSeconds, phase }) {
  if (!timeline.length) {
    return panel(
      "Import",
      {},
      empty(
        "No import events",
        "Its hub has sent none. It may have been imported before they were collected.",
      ),
    );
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

/** The policies that are placed on a cluster, each with its state. */
function policiesOn(matrix, name) {
  const index = matrix?.clusters.indexOf(name);
  return (matrix?.policies ?? [])
    .map((policy) => ({ ...policy, state: STATE_OF[policy.states[index]] }))
    .filter(({ state }) => state);
}

function policiesPanel({ hub, name }, policies) {
  if (!policies.length)
    return panel("Policies", {}, empty("No policies", "None is placed on this cluster."));
  const inState = (state) => [state, policies.filter((policy) => policy.state === state)];
  const tagOf = (policy) =>
    h("a.tag", { href: policyHref(hub, policy.policyId, name) }, policyName(policy));
  const inHeatmap = href(["compliance"], { hub, cluster: name, rows: "all" });
  return panel(
    "Policies",
    {},
    standing(Object.fromEntries(Object.keys(STATES).map(inState)), tagOf, inHeatmap),
  );
}

function daysPanel({ items, next }, policies) {
  const describe = ({ hub, policyId, policyName: name = policyId, cluster }) => ({
    name,
    href: policyHref(hub, policyId, cluster),
    now: policies.find((policy) => policy.policyId === policyId)?.state,
  });
  const which = next ? `the first ${PAIRS} policies` : "the policies";
  const none = empty(
    "Nothing changed",
    `No policy was out of compliance in the last ${HISTORY_DAYS} days.`,
  );
  const note = `Worst state by day, of ${which} that were not always compliant`;
  return panel("What changed", { note }, items.length ? dayGrid(items, describe) : none);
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
    ["Hub", hub === NO_HUB ? hub : link(href(["clusters"], { hub }), hub)],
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

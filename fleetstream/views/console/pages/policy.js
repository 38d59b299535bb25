// One policy on one hub: where it fails, and what changed.

import { get, getOne } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, percent } from "../app/format.js";
import { clusterHref, hrefWith, policyHref } from "../app/route.js";
import { chip } from "../parts/filters.js";
import { columns, empty, facts, heading, missingPage, padded, panel } from "../parts/layout.js";
import { silentHubNotice, stack } from "../parts/layout.js";
import { dayGrid, eventsTable, HISTORY_DAYS } from "../parts/lists.js";
import { link, mark, quiet, STATES, tag } from "../parts/marks.js";
import { policyName } from "../parts/matrix.js";
import { shareOf, stateBar, stateCounts, TROUBLED } from "../parts/shares.js";
import { pager } from "../parts/table.js";

const PARENT = ["#/compliance", "Compliance"];
const NAMES_SHOWN = 60;
const PAIRS = 20;
const EVENTS = 25;

export async function policyPage({ names: [hub, policyId], filters: { cluster, cursor } }) {
  const state = cluster ? undefined : TROUBLED;
  const [policy, pairs, events] = await Promise.all([
    getOne("policies", { hub, policyId }),
    get("compliance/pairs", { hub, policyId, cluster, state, days: HISTORY_DAYS, limit: PAIRS }),
    get("events", { hub, policyId, cluster, cursor, limit: EVENTS }),
  ]);
  if (!policy) return missingPage("No such policy", `Hub ${hub} does not report it now.`, PARENT);
  const name = policyName(policy);
  const content = [
    heading(name, { parent: PARENT, marks: [policy.disabled && tag("disabled"), chip("cluster", "Cluster")] }),
    silentHubNotice(policy),
    columns(
      "wide-left",
      stack(statePanel(policy), daysPanel(pairs, cluster)),
      panel("Policy", {}, details(policy, await namesakes(policy))),
    ),
    panel(
      "Events",
      { note: cluster ? `On ${cluster}, newest first` : "Newest first" },
      events.items.length
        ? eventsTable(events.items, "Cluster")
        : empty("No events", "The hub has sent none for this policy lately."),
      pager(events, cursor, ["event"]),
    ),
  ];
  return { title: name, content };
}

async function namesakes({ hub, name, namespace }) {
  if (name === undefined) return [];
  const { items } = await get("policies", { name, namespace, limit: 20 });
  return items.filter((other) => other.hub !== hub);
}

function statePanel(policy) {
  const counts = Object.fromEntries(Object.keys(STATES).map((state) => [state, policy[state].length]));
  const names = (state) => {
    const shown = policy[state].slice(0, NAMES_SHOWN);
    const more = counts[state] - shown.length;
    const links = shown.map((name) => h("a.tag", { href: clusterHref(policy.hub, name) }, name));
    return [mark(STATES[state]), shown.length > 0 && h("span.tags", links, more > 0 && quiet(`and ${count(more)} more`))];
  };
  return panel(
    "Now",
    { note: `${percent(shareOf(counts))} compliant` },
    padded(stateBar(counts), stateCounts(counts)),
    facts(...TROUBLED.map(names)),
  );
}

function daysPanel({ items, next }, cluster) {
  const which = next ? `The first ${PAIRS} clusters` : "Clusters";
  const note = cluster ? `Worst state of each day on ${cluster}` : `${which} that were not compliant at some point`;
  const none = cluster
    ? empty("No history", `It was not placed on ${cluster} in the last ${HISTORY_DAYS} days.`)
    : empty("Nothing changed", `Every cluster was compliant for the last ${HISTORY_DAYS} days.`);
  const label = (pair) => [pair.cluster, hrefWith({ cluster: pair.cluster })];
  return panel("What changed", { note }, items.length ? dayGrid(items, label) : none);
}

const details = (policy, others) =>
  facts(
    ["Hub", policy.hub],
    ["Namespace", policy.namespace],
    ["Severity", policy.severity],
    ["Remediation", policy.remediation],
    ["Standards", policy.standards?.join(", ")],
    ["Categories", policy.categories?.join(", ")],
    ["Controls", policy.controls?.join(", ")],
    ["Id", h("code", policy.policyId)],
    ["Also on", others.length > 0 && h("span.tags", others.map((one) => link(policyHref(one.hub, one.policyId), one.hub)))],
  );

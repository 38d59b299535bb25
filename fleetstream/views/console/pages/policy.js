// One policy on one hub: where it fails, and what changed.

import { get, getOne } from "../app/api.js";
import { h } from "../app/dom.js";
import { clusterHref, href, hrefWith, policyHref } from "../app/route.js";
import { dayGrid, HISTORY_DAYS } from "../parts/days.js";
import { chip } from "../parts/filters.js";
import {
  columns,
  empty,
  facts,
  heading,
  missingPage,
  notice,
  panel,
  silenceNotice,
  stack,
} from "../parts/layout.js";
import { eventsPanel } from "../parts/lists.js";
import { link, STATES, tag } from "../parts/marks.js";
import { policyName } from "../parts/matrix.js";
import { standing, TROUBLED } from "../parts/shares.js";

const PARENT = ["#/compliance", "Compliance"];
const PAIRS = 20;
const EVENTS = 15;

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
    heading(name, {
      parent: PARENT,
      marks: [policy.disabled && tag("disabled"), chip("cluster", "Cluster")],
    }),
    silenceNotice(policy),
    watchersNotice(policy),
    columns(
      "wide-left",
      stack(
        statePanel(policy),
        daysPanel(pairs, policy, cluster),
        eventsPanel(events, "Cluster", cursor),
      ),
      panel("Policy", {}, details(policy, await namesakes(policy))),
    ),
  ];
  return { title: name, content };
}

function watchersNotice({ silent = {} }) {
  const [first, ...others] = Object.keys(silent);
  const where = `${first}${others.length ? ` and ${others.length} more` : ""}`;
  const why = "The watcher is silent, or cannot read the results.";
  return first && notice(`Unknown on ${where}.`, why);
}

async function namesakes({ hub, name, namespace }) {
  if (name === undefined) return [];
  const { items } = await get("policies", { name, namespace, limit: 20 });
  return items.filter((other) => other.hub !== hub);
}

function statePanel(policy) {
  const tagOf = (name) => h("a.tag", { href: clusterHref(policy.hub, name) }, name);
  const inHeatmap = href(["compliance"], { hub: policy.hub, policy: policyName(policy) });
  return panel("Clusters", {}, standing(policy, tagOf, inHeatmap));
}

function daysPanel({ items, next }, policy, cluster) {
  const which = next ? `the first ${PAIRS} clusters` : "the clusters";
  const note = cluster
    ? `Worst state of each day on ${cluster}`
    : `Worst state by day, of ${which} that were not always compliant`;
  const none = cluster
    ? empty("No history", `It was not placed on ${cluster} in the last ${HISTORY_DAYS} days.`)
    : empty("Nothing changed", `Every cluster was compliant for the last ${HISTORY_DAYS} days.`);
  const describe = ({ cluster: name }) => ({
    name,
    href: hrefWith({ cluster: name }),
    now: Object.keys(STATES).find((state) => policy[state].includes(name)),
  });
  return panel("What changed", { note }, items.length ? dayGrid(items, describe) : none);
}

const details = (policy, others) =>
  facts(
    ["Hub", policy.hub],
    ["Engine", policy.engine],
    ["Namespace", policy.namespace],
    ["Severity", policy.severity],
    ["Remediation", policy.remediation],
    ["Standards", policy.standards?.join(", ")],
    ["Categories", policy.categories?.join(", ")],
    ["Controls", policy.controls?.join(", ")],
    ["Id", h("code", policy.policyId)],
    [
      "Also on",
      others.length > 0 &&
        h(
          "span.tags",
          others.map((one) => link(policyHref(one.hub, one.policyId), one.hub)),
        ),
    ],
  );

// One policy on one hub: where it fails and why, and what changed.

import { getAll, getOne, getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { count } from "../app/format.js";
import { hrefWith, hubHref, listHref, NO_HUB, pairsHref, policyHref } from "../app/route.js";
import { daysPanel } from "../parts/days.js";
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
import { eventsPanel, pairsTable } from "../parts/lists.js";
import { link, resourceName, staleTag, STATES, tag } from "../parts/marks.js";
import { policyName } from "../parts/matrix.js";
import { pairsIn, shareCell, standing, troubleCount, TROUBLED } from "../parts/shares.js";
import { lines, pager, table } from "../parts/table.js";

const PAIRS = 20;
const EVENTS = 15;

export async function policyPage({ names: [hub, policyId], filters }) {
  const { cluster } = filters;
  const [scope, state] = [{ hub, policyId, cluster }, cluster ? undefined : TROUBLED];
  const parent = [listHref("compliance"), "Compliance"];
  const [policy, pairs, events] = await Promise.all([
    getOne("policies", { hub, policyId }),
    getPage("compliance/states", { ...scope, state, total: true }, PAIRS, "pairs"),
    getPage("events", scope, EVENTS),
  ]);
  if (!policy) return missingPage("No such policy", `Hub ${hub} does not report it now.`, parent);
  const name = policyName(policy);
  const describe = (pair) => ({ name: pair.cluster, href: hrefWith({ cluster: pair.cluster }) });
  const content = [
    heading(name, {
      parent,
      marks: [policy.disabled && tag("disabled"), chip("cluster", "Cluster")],
    }),
    silenceNotice(policy),
    watchersNotice(policy),
    columns(
      "wide-left",
      stack(
        clustersPanel(policy, pairs, cluster),
        await daysPanel(scope, filters, pairs.total > 0, describe),
        hub !== NO_HUB && eventsPanel(events, "Cluster"),
      ),
      stack(panel("Policy", {}, details(policy)), await namesakesPanel(policy)),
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

function clustersPanel(policy, pairs, cluster) {
  const counts = Object.fromEntries(
    Object.keys(STATES).map((state) => [state, policy[state].length]),
  );
  if (!pairsIn(counts)) return panel("Clusters", {}, empty("None", "It is placed on no cluster."));
  const scope = { hub: policy.hub, policyId: policy.policyId };
  return panel(
    "Clusters",
    { tools: link(pairsHref(scope), `All ${count(pairsIn(counts))}`) },
    standing(counts, scope),
    pairs.items.length > 0 && pairsTable(pairs.items, "Policy"),
    !cluster && pager(pairs, "cluster that is not compliant", "clusters that are not compliant"),
  );
}

async function namesakesPanel(policy) {
  if (policy.name === undefined) return undefined;
  const all = await getAll("compliance", {
    by: "policy",
    policy: resourceName(policy),
    order: "worst",
  });
  const others = all.filter(({ hub }) => hub !== policy.hub);
  const name = (one) => lines([link(policyHref(one.hub, one.group), one.hub), staleTag(one)]);
  const violations = (one) =>
    troubleCount(one, "nonCompliant", { hub: one.hub, policyId: one.group });
  const list = table(
    others,
    (one) => `${one.hub}/${one.group}`,
    ["Hub", name, "main"],
    ["Violations", violations, "number"],
    ["Compliant", shareCell, "number"],
  );
  return others.length > 0 && panel("Also on", {}, list);
}

function details(policy) {
  const groups = (by, names = []) =>
    names.length > 0 &&
    h(
      "span.tags",
      names.map((name) => h("a.tag", { href: pairsHref({ [by]: name }) }, name)),
    );
  return facts(
    ["Hub", link(hubHref(policy.hub), policy.hub)],
    ["Engine", policy.engine],
    ["Namespace", policy.namespace],
    ["Severity", policy.severity],
    ["Remediation", policy.remediation],
    ["Standards", groups("standard", policy.standards)],
    ["Categories", groups("category", policy.categories)],
    ["Controls", groups("control", policy.controls)],
    ["Id", h("code", policy.policyId)],
  );
}

// One finding: what is wrong, what it affects, and the evidence.

import { getOne } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, duration, moment, secondsSince } from "../app/format.js";
import {
  clusterHref,
  href,
  hubHref,
  listHref,
  objectHref,
  pairsHref,
  policyHref,
} from "../app/route.js";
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
import { beganAt, differenceText, impactText, incidentHref, stamp } from "../parts/lists.js";
import { link, mark, quiet, resourceName, SEVERITIES, severityMark } from "../parts/marks.js";
import { silencePanel, stepsPanel } from "../parts/steps.js";
import { table } from "../parts/table.js";
import { againstLimit, MEASURES } from "../parts/usage-charts.js";

export async function findingPage({ names: [fingerprint], filters, hasHistory }) {
  const parent = [listHref("findings"), "Findings"];
  const finding =
    (await getOne("findings", { fingerprint })) ??
    (hasHistory && (await getOne("history/findings", { fingerprint, limit: 1 })));
  if (!finding) {
    const explanation = "It has probably resolved. Findings are listed for a day after that.";
    return missingPage("No such finding", explanation, parent);
  }
  const policy = await policyOf(finding);
  const { title, message, context } = finding;
  const content = [
    heading(title, {
      parent,
      marks: severityMark(finding),
      about: h("span.message", message),
    }),
    silenceNotice(finding),
    silencedNotice(finding),
    columns(
      "wide-left",
      stack(
        stepsPanel(finding),
        changesPanel(finding),
        context.metrics.map((usage) => usagePanel(usage, finding)),
        evidencePanel(finding),
        context.logs.length > 0 &&
          panel("Logs", {}, h("pre", { tabindex: 0 }, context.logs.join("\n"))),
      ),
      stack(
        impactPanel(finding, policy),
        panel("Finding", {}, details(finding, policy)),
        silencePanel(finding, filters),
      ),
    ),
  ];
  return { title, content };
}

const silencedNotice = ({ status, silencedUntil }) =>
  status === "firing" &&
  silencedUntil &&
  notice(`Silenced until ${moment(silencedUntil)}.`, "Nobody is notified before then.");

const policyOf = ({ hub, resource: { kind, namespace, name } }) =>
  hub && kind === "Policy" && getOne("policies", { hub, namespace, name });

function changesPanel({ cluster, resource: { namespace }, context: { changes = [] } }) {
  if (!changes.length) return undefined;
  const tools = link(href(["changes"], { cluster, namespace }), "Timeline");
  const what = ({ message, diff }) => [
    h("span.message", message),
    diff.map((each) => h("div.message.quiet", h("code", differenceText(each)))),
  ];
  return panel(
    "Changes",
    { note: "Shortly before it began, the likeliest cause first", tools },
    table(
      changes,
      (change) => `${change.time} ${change.message}`,
      ["Time (UTC)", (change) => stamp(change.time), "tight"],
      ["Change", what, "prose"],
    ),
  );
}

function usagePanel(usage, { cluster, resource: { namespace } }) {
  const { pod } = usage;
  const drawn = (measure) => {
    const { note, drawing } = againstLimit(`${measure.title} of ${pod}`, usage, measure);
    return h("div", h("h3", measure.title, note && quiet(note)), drawing);
  };
  const note = usage.container && `Container ${usage.container}`;
  const tools = link(href(["usage"], { cluster, namespace, pod }), "Open in Usage");
  return panel(`Pod ${pod}`, { note, tools }, h("div.pair", MEASURES.toReversed().map(drawn)));
}

/** Something that the finding mentions, as a link if there is a page for it. */
function objectLink({ hub, cluster }, resource, text, tag = "a") {
  const isManaged = hub && resource.kind === "ManagedCluster";
  const to = isManaged ? clusterHref(hub, resource.name) : cluster && objectHref(cluster, resource);
  return to ? h(tag, { href: to }, text) : h(tag.replace("a", "span"), text);
}

function evidencePanel(finding) {
  const { events } = finding.context;
  if (!events.length)
    return panel("Events", {}, empty("No events", "None was recorded for this finding."));
  const reason = (event) =>
    event.type === "Warning" ? mark(SEVERITIES.WARNING, event.reason) : event.reason;
  const what = ({ message, resource, cluster }) => [
    h("span.message", message),
    h(
      "div.second",
      objectLink(
        { ...finding, cluster: cluster ?? finding.cluster },
        resource,
        `${resource.kind} ${resourceName(resource)}`,
      ),
      cluster && ` on ${cluster}`,
    ),
  ];
  return panel(
    "Events",
    {},
    table(
      events,
      (event) => [event.time, event.reason, event.resource.name, event.cluster].join(),
      ["Time (UTC)", (event) => stamp(event.time), "tight"],
      ["Reason", reason, "tight extra"],
      ["Message", what, "prose"],
      ["Times", (event) => count(event.count), "number extra"],
    ),
  );
}

const tags = (items = []) => items.length > 0 && h("span.tags", items);

function labelTag(pair) {
  const label = pair.join("=");
  return h("a.tag", { href: href(["findings"], { label }) }, label);
}

/** Lists are of the present, and none is of the clusters on which a policy flaps. */
function affectedHref({ status, reason, hub, resource }, policy) {
  if (status !== "firing") return undefined;
  if (resource.kind === "Hub") return hubHref(hub);
  const isViolated = policy && reason === "PolicyViolated";
  return isViolated && pairsHref({ hub, policyId: policy.policyId, state: "nonCompliant" });
}

function impactPanel(finding, policy) {
  const { impact, hub, resource, context } = finding;
  const { services = [], workloads = [], down = [], clusters = [] } = impact;
  const resourceTag = (one) =>
    objectLink(finding, one, [quiet(one.kind), " ", resourceName(one)], "a.tag");
  const serviceTag = (text) => {
    // A node's are of any namespace, so they name it.
    const [name, namespace = resource.namespace] = text.split("/").reverse();
    return objectLink(finding, { kind: "Service", namespace, name }, text, "a.tag");
  };
  const clusterTag = (name) => objectLink({ hub }, { kind: "ManagedCluster", name }, name, "a.tag");
  const all = affectedHref(finding, policy);
  const opening = (text) => (all ? link(all, text) : text);
  const unlisted = impact.unit === "clusters" ? impact.affected - clusters.length : 0;
  const more = clusters.length > 0 && unlisted > 0 ? [opening(`and ${count(unlisted)} more`)] : [];
  return panel(
    "Impact",
    {},
    facts(
      ["Affects", opening(h("b", impactText(impact)))],
      ["Services", tags(services.map(serviceTag))],
      ["Down", tags(down.map(resourceTag))],
      ["Workloads", tags(workloads.map(resourceTag))],
      ["Clusters", tags([...clusters.map(clusterTag), ...more])],
      ["Related", tags(context.related.map(resourceTag))],
    ),
  );
}

function details(finding, policy) {
  const {
    reason,
    cause,
    resource,
    cluster,
    hub,
    startsAt,
    endsAt,
    incident,
    labels = {},
  } = finding;
  const causeNamespace = cause?.startsWith("Node") ? undefined : resource.namespace;
  const filtered = (filters, text) => text && link(href(["findings"], filters), text);
  const began = beganAt(finding);
  const lasted = endsAt ? (Date.parse(endsAt) - Date.parse(began)) / 1000 : secondsSince(began);
  const page = policy ? policyHref(hub, policy.policyId) : resource.kind === "Hub" && hubHref(hub);
  const name = resourceName(resource);
  return facts(
    ["Severity", mark(SEVERITIES[finding.severity])],
    ["Reason", filtered({ reason }, reason)],
    ["Cause", filtered({ cluster, namespace: causeNamespace, reason: cause }, cause)],
    [resource.kind, page ? link(page, name) : objectLink(finding, resource, name)],
    ["In cluster", filtered({ cluster }, cluster)],
    ["On hub", filtered({ hub }, hub)],
    ["Incident", incident && link(incidentHref(incident, { status: "firing,resolved" }), incident)],
    ["Labels", tags(Object.entries(labels).map(labelTag))],
    ["Began", moment(began)],
    ["Fired", began !== startsAt && moment(startsAt)],
    ["Resolved", endsAt && moment(endsAt)],
    [endsAt ? "Lasted" : "Has lasted", duration(lasted)],
    ["Count", count(finding.count)],
    ["Fingerprint", h("code", finding.fingerprint)],
  );
}

// One finding: what is wrong, what it affects, and the evidence.

import { getOne } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, duration, moment, percent, secondsSince } from "../app/format.js";
import { clusterHref, href } from "../app/route.js";
import { chart, UNITS } from "../parts/chart.js";
import {
  columns,
  empty,
  facts,
  heading,
  missingPage,
  notice,
  padded,
  panel,
  silenceNotice,
  stack,
} from "../parts/layout.js";
import { impactText, stamp } from "../parts/lists.js";
import {
  link,
  mark,
  outwardLink,
  quiet,
  resourceName,
  SEVERITIES,
  severityMark,
  tag,
} from "../parts/marks.js";
import { lines, table } from "../parts/table.js";

const PARENT = ["#/findings", "Findings"];
const MEASURES = [
  { title: "Memory", unit: UNITS.bytes, field: (what) => `memory${what}Bytes` },
  { title: "CPU", unit: UNITS.cpu, field: (what) => `cpu${what}Percent` },
];

export async function findingPage({ names: [fingerprint] }) {
  const finding = await getOne("findings", { fingerprint });
  if (!finding) {
    const explanation =
      "It has probably resolved. A hub's findings go at once, and a cluster's after a day.";
    return missingPage("No such finding", explanation, PARENT);
  }
  const { title, message, context } = finding;
  const content = [
    heading(title, {
      parent: PARENT,
      marks: severityMark(finding),
      about: h("span.message", message),
    }),
    silenceNotice(finding),
    silencedNotice(finding),
    columns(
      "wide-left",
      stack(
        stepsPanel(finding),
        changesPanel(context.changes),
        context.metrics.map((usage) => usagePanel(usage, finding)),
        evidencePanel(context.events),
        context.logs.length > 0 &&
          panel("Logs", {}, h("pre", { tabindex: 0 }, context.logs.join("\n"))),
      ),
      stack(impactPanel(finding), panel("Finding", {}, await details(finding))),
    ),
  ];
  return { title, content };
}

const silencedNotice = ({ status, silencedUntil }) =>
  status === "firing" &&
  silencedUntil &&
  notice(`Silenced until ${moment(silencedUntil)}.`, "Nobody is notified before then.");

function stepsPanel({ nextSteps = [], runbookUrl }) {
  const tools = outwardLink(runbookUrl, "Runbook");
  if (!nextSteps.length && !tools) return undefined;
  const steps = nextSteps.map((step) => h("li.message", withCommands(step)));
  const content = steps.length ? h("ol.steps", steps) : h("span.message", runbookUrl);
  return panel("Next steps", { tools }, padded(content));
}

/** A command is between backticks. */
const withCommands = (step) =>
  step.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

function changesPanel(changes = []) {
  if (!changes.length) return undefined;
  const what = ({ message, diff }) => [
    h("span.message", message),
    diff.map((each) => h("div.message.quiet", h("code", differenceText(each)))),
  ];
  return panel(
    "Changes",
    { note: "Shortly before it began, the likeliest cause first" },
    table(
      changes,
      (change) => `${change.time} ${change.message}`,
      ["Time (UTC)", (change) => stamp(change.time), "tight"],
      ["Change", what, "prose"],
    ),
  );
}

function differenceText({ path, old, new: now }) {
  if (old === undefined && now === undefined) return path;
  const shown = (value) => JSON.stringify(value) ?? "none";
  return `${path}: ${shown(old)} → ${shown(now)}`;
}

function usagePanel(usage, { cluster, resource: { namespace } }) {
  const { pod, windows } = usage;
  const stepMs = windows.length ? Date.parse(windows[0].end) - Date.parse(windows[0].start) : 0;
  const drawn = ({ title, unit, field }) => {
    const series = [
      ["Highest", "Max"],
      ["Average", "Avg"],
    ].map(([name, what]) => ({
      name,
      points: windows.map((window) => ({ time: window.start, value: window[field(what)] })),
    }));
    const [peak, limit, request] = ["Peak", "Limit", "Request"].map((what) => usage[field(what)]);
    const limits = [
      { name: "Limit", value: limit },
      { name: "Request", value: request === limit ? undefined : request },
    ];
    const against = limit ? `${percent(peak / limit)} of its limit` : "no limit";
    return h(
      "div",
      h("h3", title, peak !== undefined && quiet(`Peak ${unit.format(peak)}, ${against}`)),
      chart(`${title} of ${pod}`, { unit, stepMs, series, limits }),
    );
  };
  const tools = link(href(["usage"], { cluster, namespace, pod }), "Open in Usage");
  return panel(`Pod ${pod}`, { tools }, h("div.pair", MEASURES.map(drawn)));
}

function evidencePanel(events) {
  if (!events.length)
    return panel("Events", {}, empty("No events", "None was recorded for this finding."));
  const reason = (event) =>
    event.type === "Warning" ? mark(SEVERITIES.WARNING, event.reason) : event.reason;
  const on = (cluster) => (cluster ? ` on ${cluster}` : "");
  const what = ({ message, resource, cluster }) => [
    h("span.message", message),
    lines(undefined, `${resource.kind} ${resourceName(resource)}${on(cluster)}`),
  ];
  return panel(
    "Events",
    {},
    table(
      events,
      (event) => `${event.time} ${event.reason} ${event.resource.name}${on(event.cluster)}`,
      ["Time (UTC)", (event) => stamp(event.time), "tight"],
      ["Reason", reason, "tight extra"],
      ["Message", what, "prose"],
      ["Times", (event) => count(event.count), "number extra"],
    ),
  );
}

const tags = (items = []) => items.length > 0 && h("span.tags", items);
const resourceTag = (resource) => tag([quiet(resource.kind), " ", resourceName(resource)]);

function labelTag(pair) {
  const label = pair.join("=");
  return h("a.tag", { href: href(["findings"], { label }) }, label);
}

function impactPanel({ impact, hub, context }) {
  const { services = [], workloads = [], down = [], clusters = [] } = impact;
  const clusterTag = (name) =>
    hub ? h("a.tag", { href: clusterHref(hub, name) }, name) : tag(name);
  const unlisted =
    clusters.length > 0 && impact.unit === "clusters" && impact.affected - clusters.length;
  return panel(
    "Impact",
    {},
    facts(
      ["Affects", h("b", impactText(impact))],
      ["Services", tags(services.map(tag))],
      ["Down", tags(down.map(resourceTag))],
      ["Workloads", tags(workloads.map(resourceTag))],
      [
        "Clusters",
        tags([
          ...clusters.map(clusterTag),
          ...(unlisted > 0 ? [quiet(`and ${count(unlisted)} more`)] : []),
        ]),
      ],
      ["Related", tags(context.related.map(resourceTag))],
    ),
  );
}

async function details(finding) {
  const { reason, cause, resource, cluster, hub, startsAt, endsAt, incident, labels = {} } = finding;
  const causeNamespace = cause?.startsWith("Node") ? undefined : resource.namespace;
  const filtered = (filters, text) => text && link(href(["findings"], filters), text);
  const lasted = endsAt
    ? (Date.parse(endsAt) - Date.parse(startsAt)) / 1000
    : secondsSince(startsAt);
  const page = await resourceHref(finding);
  return facts(
    ["Severity", mark(SEVERITIES[finding.severity])],
    ["Reason", filtered({ reason }, reason)],
    ["Cause", filtered({ cluster, namespace: causeNamespace, reason: cause }, cause)],
    [resource.kind, page ? link(page, resourceName(resource)) : resourceName(resource)],
    ["In cluster", filtered({ cluster }, cluster)],
    ["On hub", filtered({ hub }, hub)],
    ["Incident", filtered({ incident, status: "firing,resolved" }, incident)],
    ["Labels", tags(Object.entries(labels).map(labelTag))],
    ["Started", moment(startsAt)],
    ["Resolved", endsAt && moment(endsAt)],
    [endsAt ? "Lasted" : "Firing for", duration(lasted)],
    ["Count", count(finding.count)],
    ["Fingerprint", h("code", finding.fingerprint)],
  );
}

async function resourceHref({ hub, cluster, resource: { kind, namespace, name } }) {
  if (kind === "Node") return href(["usage"], { cluster, hostname: name });
  if (hub && kind === "ManagedCluster") return clusterHref(hub, name);
  const policy = hub && kind === "Policy" && (await getOne("policies", { hub, namespace, name }));
  return policy && href(["compliance", hub, policy.policyId]);
}

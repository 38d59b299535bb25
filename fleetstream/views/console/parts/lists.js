// The lists that several pages show: findings, changes, pairs and events.

import { h } from "../app/dom.js";
import { count, day, moment, plural, timeOfDay } from "../app/format.js";
import { clusterHref, findingHref, href, hubHref, objectHref, policyHref } from "../app/route.js";
import { empty, panel } from "./layout.js";
import { ago, link, mark, quiet, resourceName, severityMark, staleTag, STATES } from "./marks.js";
import { lines, pager, table } from "./table.js";

export function impactText({ affected, total, unit }) {
  const noun = (total ?? affected) === 1 ? unit.replace(/s$/, "") : unit;
  return `${count(affected)}${total === undefined ? "" : ` of ${count(total)}`} ${noun}`;
}

export const beganAt = ({ since, startsAt }) => since ?? startsAt;
export const incidentHref = (incident, filters) => href(["findings"], { incident, ...filters });

/** `brief` leaves out the reason, impact and team. Incidents were counted under `filters`. */
export function findingsTable(findings, { brief, filters } = {}) {
  const isOneCluster = findings.every((one) => one.cluster === findings[0].cluster);
  const where = ({ hub, cluster }) => {
    if (hub) return link(cluster ? clusterHref(hub, cluster) : hubHref(hub), cluster ?? hub);
    // To narrow the list to it would change nothing.
    return isOneCluster ? cluster : link(href(["findings"], { cluster }), cluster);
  };
  const what = (one) => {
    const { reason, impact, labels, silencedUntil, incident, incidentFindings = 1 } = one;
    const team = labels?.team && `team ${labels.team}`;
    const facts = [reason, impactText(impact), team, silencedUntil && "silenced"].filter(Boolean);
    const others = `${plural(incidentFindings - 1, "more finding")} in this incident`;
    return [
      lines(
        [link(findingHref(one.fingerprint), one.title), staleTag(one)],
        h("span.excerpt", one.message),
      ),
      !brief && h("div.second", facts.join(" · ")),
      incidentFindings > 1 && h("div.more", link(incidentHref(incident, filters), others)),
    ];
  };
  return table(
    findings,
    (one) => one.fingerprint,
    ["Severity", severityMark, "tight"],
    ["Finding", what, "main"],
    ["Where", where, "name"],
    ["Since", (one) => ago(beganAt(one)), "number"],
  );
}

export function differenceText({ path, old, new: now }) {
  if (old === undefined && now === undefined) return path;
  const shown = (value) => JSON.stringify(value) ?? "none";
  return `${path}: ${shown(old)} → ${shown(now)}`;
}

/** A change that one of `findings` names as its likely cause leads to that finding. */
export function changesTimeline(changes, findings, { brief } = {}) {
  const entry = (change) => {
    const { time, cluster, kind, message, diff } = change;
    const isBlamedBy = (one) =>
      one.cluster === cluster &&
      one.message.includes(message) &&
      one.context.changes?.some((each) => each.message === message && each.time === time);
    const followed = (one) =>
      h("div.more", "Followed by ", link(findingHref(one.fingerprint), one.title));
    return h(
      "li",
      { "data-key": `${cluster} ${change.id}` },
      stamp(time),
      h(
        "div",
        link(objectHref(cluster, change), `${kind} ${resourceName(change)}`),
        quiet(` in ${cluster}`),
        h("p.message", message),
        !brief && diff.map((each) => h("p.message", h("code", differenceText(each)))),
        findings.filter(isBlamedBy).map(followed),
      ),
    );
  };
  return h("ol.timeline", changes.map(entry));
}

/** Pairs as `compliance/states` has them. `omit` is a column that the page has named already. */
export function pairsTable(pairs, omit) {
  const reason = ({ state, message, messageTime, finding }) =>
    state === "nonCompliant" && [
      h("span.message", message ?? quiet("Its cluster has given no reason.")),
      h(
        "div.second",
        messageTime && ["Reported ", ago(messageTime), " "],
        finding && h("span.more", link(findingHref(finding), "Open the finding")),
      ),
    ];
  return table(
    pairs,
    ({ hub, policyId, cluster }) => `${hub} ${policyId} ${cluster}`,
    ["State", (one) => [mark(STATES[one.state]), staleTag(one)], "tight"],
    ...pairColumns.filter(([title]) => title !== omit),
    ["Reason", reason, "prose"],
  );
}

export const pairColumns = [
  [
    "Policy",
    ({ hub, policyId, policy, cluster }) =>
      link(policyHref(hub, policyId, cluster), policy ?? policyId),
    "name",
  ],
  [
    "Cluster",
    ({ hub, cluster }) => lines(link(clusterHref(hub, cluster), cluster), link(hubHref(hub), hub)),
    "name",
  ],
];

export const stamp = (time) =>
  h("time", { datetime: time, title: moment(time) }, quiet(day(time)), " ", timeOfDay(time));

/** `subject` is the column that tells the events apart: "Policy" or "Cluster". */
export function eventsPanel(page, subject) {
  const none = empty("No events", "The hub has sent none about this lately.");
  const list = page.items.length ? eventsTable(page.items, subject) : none;
  return panel("Events", { note: "Newest first" }, list, pager(page, "event"));
}

function eventsTable(events, subject) {
  const policy = ({ hub, policyId, policyName, cluster }) =>
    policyId && link(policyHref(hub, policyId, cluster), policyName ?? policyId);
  const cluster = ({ hub, cluster: name }) => name && link(clusterHref(hub, name), name);
  const outcome = ({ kind, compliance, reason }) =>
    kind === "replicatedPolicy" && compliance ? mark(STATES[compliance]) : quiet(reason);
  return table(
    events,
    (event) => `${event.time} ${event.id}`,
    ["Time (UTC)", (event) => stamp(event.time), "tight"],
    [subject, subject === "Policy" ? policy : cluster, "name"],
    ["Event", outcome, "tight"],
    ["Message", (event) => h("span.message", event.message), "prose"],
  );
}

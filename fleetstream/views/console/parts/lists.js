// The lists that several pages show: findings and events.

import { h } from "../app/dom.js";
import { count, day, moment, timeOfDay } from "../app/format.js";
import { clusterHref, findingHref, policyHref } from "../app/route.js";
import { empty, panel } from "./layout.js";
import { ago, link, mark, quiet, severityMark, staleTag, STATES } from "./marks.js";
import { lines, pager, table } from "./table.js";

export function impactText({ affected, total, unit }) {
  const noun = (total ?? affected) === 1 ? unit.replace(/s$/, "") : unit;
  return `${count(affected)}${total === undefined ? "" : ` of ${count(total)}`} ${noun}`;
}

/** `brief` suits half a page. */
export function findingsTable(findings, { brief } = {}) {
  const title = (one) => [link(findingHref(one.fingerprint), one.title), staleTag(one)];
  return table(
    findings,
    (one) => one.fingerprint,
    ["Severity", severityMark, "tight"],
    ["Finding", (one) => lines(title(one), one.message), "main"],
    !brief && ["Reason", (one) => one.reason, "tight extra"],
    ["Where", (one) => one.cluster ?? one.hub, "name extra"],
    !brief && ["Impact", (one) => impactText(one.impact), "tight extra"],
    ["Since", (one) => ago(one.startsAt), "number"],
  );
}

export const stamp = (time) =>
  h("time", { datetime: time, title: moment(time) }, quiet(day(time)), " ", timeOfDay(time));

/** `subject` is the column that tells the events apart: "Policy" or "Cluster". */
export function eventsPanel(page, subject, cursor) {
  const none = empty("No events", "The hub has sent none about this lately.");
  const list = page.items.length ? eventsTable(page.items, subject) : none;
  return panel("Events", { note: "Newest first" }, list, pager(page, cursor, "event"));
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

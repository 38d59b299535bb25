// The lists that several pages show: findings, events, and pairs day by day.

import { h } from "../app/dom.js";
import { count, day, moment, plural, timeOfDay } from "../app/format.js";
import { clusterHref, findingHref, policyHref } from "../app/route.js";
import { tipped } from "../app/tips.js";
import { cellLegend, stateCell } from "./heatmap.js";
import { ago, link, mark, quiet, severityMark, staleTag, STATES } from "./marks.js";
import { lines, table } from "./table.js";

export const HISTORY_DAYS = 14;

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
export function eventsTable(events, subject) {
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

/** A row of days for each pair. `labelOf` gives the text and the address of a row's name. */
export function dayGrid(pairs, labelOf) {
  const days = [...new Set(pairs.flatMap((pair) => pair.days.map((each) => each.day)))].sort();
  const row = (pair) => {
    const [text, href] = labelOf(pair);
    const byDay = new Map(pair.days.map((each) => [each.day, each]));
    return h(
      "tr",
      { "data-key": `${pair.policyId} ${pair.cluster}` },
      h("th", { scope: "row" }, h("a", { href, ...tipped(text) }, text)),
      days.map((date) => h("td", dayCell(date, byDay.get(date)))),
    );
  };
  const head = h("tr", h("td.corner"), days.map((date) => h("th", { scope: "col" }, day(date))));
  return [
    h(
      "div.scroll.heat",
      { "data-arrows": true, tabindex: 0, role: "group", "aria-label": "Worst state by day" },
      h("table.heatmap.days", h("thead", head), h("tbody", pairs.map(row))),
    ),
    h("footer", cellLegend()),
  ];
}

function dayCell(date, known) {
  if (!known) return h("span.cell.unplaced", { role: "img", ...tipped(day(date), "Not placed") });
  const { state, transitions, stale } = known;
  const detail = [plural(transitions, "change"), stale && "Stale: its hub sent nothing that day"];
  const tip = tipped(day(date), `At worst: ${STATES[state].label}`, ...detail);
  return stateCell(state, { role: "img", "data-stale": stale, ...tip });
}

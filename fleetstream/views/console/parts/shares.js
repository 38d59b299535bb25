// Counts of pairs by state, as a share, a bar and a trend.

import { h, svg } from "../app/dom.js";
import { count, day, DAY_MS, percent, sum } from "../app/format.js";
import { href, listHref, pairsHref } from "../app/route.js";
import { chart, UNITS } from "./chart.js";
import { empty, padded, tabs } from "./layout.js";
import { link, mark, quiet, STATES } from "./marks.js";
import { place } from "./scale.js";

// A sparkline that filled its height with less than this would make a ripple look like a storm.
const LEAST_SPAN = 0.1;
const NAMES = Object.keys(STATES);

export const TROUBLED = NAMES.filter((name) => name !== "compliant");
export const pairsIn = (counts) => sum(NAMES.map((name) => counts[name]));
export const shareOf = (counts) => counts.compliant / pairsIn(counts);

export const addUp = (items) =>
  Object.fromEntries(NAMES.map((name) => [name, sum(items.map((item) => item[name]))]));

function stateBar(counts, format = count) {
  const present = NAMES.filter((name) => counts[name]);
  const text = present.map((name) => `${STATES[name].label} ${format(counts[name])}`).join(", ");
  const part = (name) => h("span", { class: name, style: { "flex-grow": counts[name] } });
  return h("span.state-bar", { role: "img", title: text, "aria-label": text }, present.map(part));
}

export const shareCell = (counts, format) =>
  h("span.share", stateBar(counts, format), h("span", percent(shareOf(counts))));

export const complianceTabs = (current) =>
  tabs(
    current,
    [listHref("compliance"), "Heat map"],
    [pairsHref({ state: "nonCompliant" }), "Pairs"],
    [href(["compliance", "report"]), "Report"],
  );

/** Each count opens its pairs, which `scope` filters. */
export function stateCounts(counts, scope) {
  const counted = (state) => {
    const text = mark(STATES[state], [
      h("b", count(counts[state])),
      STATES[state].label.toLowerCase(),
    ]);
    return counts[state] ? link(pairsHref({ ...scope, state }), text) : text;
  };
  return h("span.marks", NAMES.map(counted));
}

/** A count that only matters when it is not zero. `scope` is left out if no list has its pairs. */
export function troubleCount(counts, state, scope) {
  if (!counts[state]) return quiet("0");
  const text = mark(STATES[state], count(counts[state]));
  return scope ? link(pairsHref({ ...scope, state }), text) : text;
}

export const standing = (counts, scope) =>
  padded(
    stateBar(counts),
    h("span.marks", h("b", percent(shareOf(counts))), stateCounts(counts, scope)),
  );

/** The filters for a group's pairs. None names the pairs that lack a label or an annotation. */
export function groupScope(by, { hub, group }) {
  if (!group) return undefined;
  if (by.startsWith("label:")) return { label: `${by.slice("label:".length)}=${group}` };
  return by === "cluster" ? { hub, cluster: group } : { [by]: group };
}

export const groupName = (by, group) =>
  group || quiet(by.startsWith("label:") ? "Without this label" : `No ${by}`);

export const groupings = (labelKeys, ...more) => [
  ["", "Standard"],
  ["category", "Category"],
  ["control", "Control"],
  ["hub", "Hub"],
  ...more,
  ...labelKeys.map((key) => [`label:${key}`, `Label: ${key}`]),
];

const dailyShares = (history) =>
  [...Map.groupBy(history, (item) => item.day)]
    .map(([time, items]) => ({ time, value: shareOf(addUp(items)) }))
    .sort((a, b) => a.time.localeCompare(b.time));

export function trend(history, now) {
  const points = dailyShares(history);
  if (!points.length) return empty("No history yet", "It begins when a policy is first reported.");
  const series = [{ name: "Compliant all day", points }];
  const limits = [{ name: "Compliant now", value: pairsIn(now) ? shareOf(now) : undefined }];
  return chart("Compliant share by day", { unit: UNITS.share, stepMs: DAY_MS, series, limits });
}

export function sparkline(history) {
  const points = dailyShares(history);
  if (points.length < 2) return quiet("–");
  const values = points.map(({ value }) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max(0, LEAST_SPAN - (most - least)) / 2;
  const [low, high] = [least - margin, most + margin];
  const at = (value, n) => `${place(n, 0, values.length - 1)} ${100 - place(value, low, high)}`;
  const ends = [points[0], points.at(-1)].map(
    ({ time, value }) => `${percent(value)} on ${day(time)}`,
  );
  return svg(
    "svg.sparkline.series-0",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" },
    svg("title", ends.join(", ")),
    svg("path.line", { d: `M${values.map(at).join("L")}` }),
  );
}

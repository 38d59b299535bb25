// Counts of pairs by state, as a share, a bar and a trend.

import { h, svg } from "../app/dom.js";
import { count, day, DAY_MS, percent, sum } from "../app/format.js";
import { chart, UNITS } from "./chart.js";
import { empty, facts, padded } from "./layout.js";
import { link, mark, quiet, STATES } from "./marks.js";
import { place } from "./scale.js";

// A sparkline that filled its height with less than this would make a ripple look like a storm.
const LEAST_SPAN = 0.1;
const MOST_NAMES = 30;
const NAMES = Object.keys(STATES);

export const TROUBLED = NAMES.filter((name) => name !== "compliant");
export const pairsIn = (counts) => sum(NAMES.map((name) => counts[name]));
export const shareOf = (counts) => counts.compliant / pairsIn(counts);

export const addUp = (items) =>
  Object.fromEntries(NAMES.map((name) => [name, sum(items.map((item) => item[name]))]));

function stateBar(counts) {
  const present = NAMES.filter((name) => counts[name]);
  const text = present.map((name) => `${STATES[name].label} ${count(counts[name])}`).join(", ");
  const part = (name) => h("span", { class: name, style: { "flex-grow": counts[name] } });
  return h("span.state-bar", { role: "img", title: text, "aria-label": text }, present.map(part));
}

export const shareCell = (counts) =>
  h("span.share", stateBar(counts), h("span", percent(shareOf(counts))));

export const stateCounts = (counts) =>
  h(
    "span.marks",
    NAMES.map((name) =>
      mark(STATES[name], [h("b", count(counts[name])), STATES[name].label.toLowerCase()]),
    ),
  );

/** A count that only matters when it is not zero. */
export const troubleCount = (counts, name) =>
  counts[name] ? mark(STATES[name], count(counts[name])) : quiet("0");

/** `namesByState` has a list for each state, and `tagOf` makes a link of one of its members. */
export function standing(namesByState, tagOf, moreHref) {
  const counts = Object.fromEntries(NAMES.map((state) => [state, namesByState[state].length]));
  const listed = (state) => {
    const more = counts[state] - MOST_NAMES;
    const tags = namesByState[state].slice(0, MOST_NAMES).map(tagOf);
    const rest = more > 0 && link(moreHref, `and ${count(more)} more`);
    return [mark(STATES[state]), tags.length > 0 && h("span.tags", tags, rest)];
  };
  const share = h("b", percent(shareOf(counts)));
  return [
    padded(stateBar(counts), h("span.marks", share, stateCounts(counts))),
    facts(...TROUBLED.map(listed)),
  ];
}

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

// Pairs of a policy and a cluster, with the worst state of each day beside the state now.

import { h } from "../app/dom.js";
import { day, DAY_MS, plural } from "../app/format.js";
import { tipped } from "../app/tips.js";
import { cellLegend, stateCell } from "./heatmap.js";
import { STATES } from "./marks.js";

export const HISTORY_DAYS = 14;

/** `describe` gives a pair's `name`, the `href` that it links to, and its state `now`. */
export function dayGrid(pairs, describe) {
  const lastMs = Math.max(...pairs.map((pair) => Date.parse(pair.days.at(-1).day)));
  const days = Array.from({ length: HISTORY_DAYS }, (_, back) => lastMs - back * DAY_MS).reverse();
  const row = (pair) => {
    const { name, href, now } = describe(pair);
    const byDay = new Map(pair.days.map((each) => [Date.parse(each.day), each]));
    return h(
      "tr",
      { "data-key": `${pair.policyId} ${pair.cluster}` },
      h("th", { scope: "row" }, h("a", { href, ...tipped(name) }, name)),
      days.map((ms) => h("td", dayCell(day(ms), byDay.get(ms)))),
      h(
        "td.now",
        now ? stateCell(now, { role: "img", ...tipped("Now", STATES[now].label) }) : blank("Now"),
      ),
    );
  };
  const dates = days.map((ms, index) =>
    h("th", { scope: "col", abbr: day(ms) }, dateHead(ms, index)),
  );
  const head = h("tr", h("td.corner"), dates, h("th.now", { scope: "col" }, "Now"));
  return [
    h(
      "div.scroll.heat.latest-first",
      { "data-arrows": true, tabindex: 0, role: "group", "aria-label": "Worst state by day" },
      h("table.heatmap.days", h("thead", head), h("tbody", pairs.map(row))),
    ),
    h("footer", cellLegend("No record")),
  ];
}

/** The month is named only at the two ends, and where it changes. */
function dateHead(ms, index) {
  const date = new Date(ms).getUTCDate();
  return date === 1 || index === 0 || index === HISTORY_DAYS - 1 ? day(ms) : date;
}

const blank = (when) => h("span.cell.unplaced", { role: "img", ...tipped(when, "No record") });

function dayCell(when, known) {
  if (!known) return blank(when);
  const { state, transitions, stale } = known;
  const detail = [plural(transitions, "change"), stale && "Stale: its hub sent nothing that day"];
  const tip = tipped(when, `At worst: ${STATES[state].label}`, ...detail);
  return stateCell(state, { role: "img", "data-stale": stale, ...tip });
}

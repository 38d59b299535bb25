// Pairs of a policy and a cluster, with the worst state of each day beside the state now.

import { getAll, getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { day, DAY_MS, nowMs, plural } from "../app/format.js";
import { tipped } from "../app/tips.js";
import { segments } from "./filters.js";
import { cellLegend, stateCell } from "./heatmap.js";
import { empty, panel } from "./layout.js";
import { STATES } from "./marks.js";
import { TROUBLED } from "./shares.js";
import { pager } from "./table.js";

export const HISTORY_DAYS = 14;
const PAIRS = 20;

/**
 * `scope` is a `hub` with a `policyId`, a `cluster` or both. While any of its pairs `isTroubled`,
 * only those are shown, unless `filters` ask for the others too.
 */
export async function daysPanel(scope, filters, isTroubled, describe) {
  const isOnePair = scope.policyId && scope.cluster;
  const hasChoice = isTroubled && !isOnePair;
  const which = hasChoice && !filters.days ? { now: TROUBLED } : { state: TROUBLED };
  const wanted = { ...scope, ...(isOnePair ? {} : which), days: HISTORY_DAYS, total: true };
  const pairs = await getPage("compliance/pairs", wanted, PAIRS, "days");
  const options = [
    ["", "Not compliant now"],
    ["all", "At any time"],
  ];
  return panel(
    "What changed",
    { note: "Worst state by UTC day", tools: hasChoice && segments("days", "Pairs", options) },
    pairs.items.length ? dayGrid(pairs.items, describe) : await nothingSeen(scope),
    !isOnePair && pager(pairs, "pair"),
  );
}

/** Claims only the days on which its hub was heard. */
async function nothingSeen({ hub, policyId, cluster }) {
  const group = policyId ? { by: "policy", group: policyId } : { by: "cluster", group: cluster };
  const days = await getAll("compliance/history", { hub, ...group, days: HISTORY_DAYS });
  const heard = days.filter(({ stale }) => !stale).length;
  if (!heard || (policyId && cluster)) {
    return empty("No record", `No such pair was reported in the last ${HISTORY_DAYS} days.`);
  }
  return empty("Nothing changed", `All was compliant on the ${plural(heard, "day")} on record.`);
}

/** `describe` gives a pair's `name`, and the `href` that it links to. */
function dayGrid(pairs, describe) {
  const recordedMs = pairs.map((pair) => Date.parse(pair.days.at(-1).day));
  const lastMs = Math.max(nowMs() - (nowMs() % DAY_MS), ...recordedMs);
  const days = Array.from({ length: HISTORY_DAYS }, (_, back) => lastMs - back * DAY_MS).reverse();
  const row = (pair) => {
    const [{ name, href }, { now }] = [describe(pair), pair];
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
    h("footer", cellLegend("No record", "Hub was silent")),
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

// Pairs of a policy and a cluster: now with their reasons, or as they were at any time.

import { getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { moment, nowMs } from "../app/format.js";
import { changing, pick, without } from "../app/route.js";
import { chip, choice, filterBar, searchBox, timeBox } from "../parts/filters.js";
import { empty, heading, noHistory, noMatches } from "../parts/layout.js";
import { pairColumns, pairsTable, stamp } from "../parts/lists.js";
import { mark, quiet, STATES } from "../parts/marks.js";
import { complianceTabs, TROUBLED } from "../parts/shares.js";
import { extentOf, lines, pager, table } from "../parts/table.js";

const PAGE = 50;
const CHIPS = {
  hub: "Hub",
  policy: "Policy",
  policyId: "Policy id",
  cluster: "Cluster",
  standard: "Standard",
  category: "Category",
  control: "Control",
  label: "Label",
};
const FILTERS = ["search", "state", ...Object.keys(CHIPS)];
// What only the history can answer.
const PAST = ["at", "since", "until", "unremediated"];
const STATE_OPTIONS = [
  ["", "All"],
  [TROUBLED.join(), "Any but compliant"],
  ...Object.entries(STATES).map(([state, { label }]) => [state, label]),
];

export async function pairsPage({ filters, hasHistory }) {
  const isPast = PAST.some((name) => name in filters);
  // The history would answer with what lasts now, as if that were known to last.
  const isAhead = Date.parse(filters.at ?? filters.since) > nowMs();
  const wanted = pick(filters, ...FILTERS, ...PAST);
  const page = await (isPast
    ? hasHistory && !isAhead && getPage("history/compliance", wanted, PAGE)
    : getPage("compliance/states", { ...wanted, total: true }, PAGE));
  const noun = isPast && !filters.at ? "interval" : "pair";
  const nothing = hasHistory ? notYet : noHistory;
  const content = [
    heading("Pairs", {
      marks: complianceTabs("Pairs"),
      about: page && `${extentOf(page, noun)} ${when(filters)}`,
    }),
    filterBar(
      searchBox("search", "Search pairs"),
      choice("state", "State", STATE_OPTIONS),
      timeBox("at", "As of", { resets: ["since", "until"] }),
      isPast && h("a.button", changing(without(...PAST)), "Now"),
      chip("unremediated", "Only", { text: "not remediated" }),
      Object.entries(CHIPS).map(([name, label]) => chip(name, label)),
    ),
    h("section.panel", page ? [list(page.items, isPast), pager(page, noun)] : nothing()),
  ];
  return { title: "Pairs", content };
}

const notYet = () => empty("No record yet", `Nothing is known beyond ${moment(nowMs())}.`);

function when({ at, since, until }) {
  const shown = (time) => (Date.parse(time) >= 0 ? moment(time) : time);
  if (at) return `as of ${shown(at)}`;
  return (
    [since && `from ${shown(since)}`, until && `until ${shown(until)}`].filter(Boolean).join(" ") ||
    "now"
  );
}

function list(items, isPast) {
  if (items.length) return isPast ? intervalsTable(items) : pairsTable(items);
  const unrecorded =
    "Nothing that matches is on record for that time. That does not mean compliant.";
  return isPast ? empty("No record", unrecorded) : noMatches("pairs", FILTERS);
}

function intervalsTable(intervals) {
  const state = ({ state: name, lastReported }) =>
    lines(
      mark(STATES[name]),
      lastReported && `Hub silent; before: ${STATES[lastReported].label.toLowerCase()}`,
    );
  return table(
    intervals,
    ({ hub, policyId, cluster, from }) => `${hub} ${policyId} ${cluster} ${from}`,
    ["State", state, "tight"],
    ...pairColumns,
    ["From (UTC)", (one) => stamp(one.from), "tight"],
    ["Until (UTC)", (one) => (one.until ? stamp(one.until) : quiet("It lasts")), "tight"],
    ["Standards then", (one) => one.standards.join(", "), "prose"],
  );
}

// For a period: the share of time that each group complied, and how long remediation took.

import { getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, DAY_MS, duration, moment, nowMs, percent, rfc3339 } from "../app/format.js";
import { pairsHref, pick } from "../app/route.js";
import { chip, choice, filterBar, timeBox } from "../parts/filters.js";
import { empty, heading, noHistory } from "../parts/layout.js";
import { link, STATES } from "../parts/marks.js";
import { complianceTabs, groupings, groupName, groupScope, shareCell } from "../parts/shares.js";
import { lines, pager, table } from "../parts/table.js";

const PAGE = 50;
const DAYS = 30;
const HOUR_MS = DAY_MS / 24;
// A report is costly, so one is not asked for again while its page merely stays open.
let last = {};

export async function reportPage({ filters, summary, hasHistory }) {
  const title = "Compliance report";
  const marks = complianceTabs("Report");
  if (!hasHistory)
    return { title, content: [heading(title, { marks }), h("section.panel", noHistory())] };
  const { by = "standard", until = rfc3339(nowMs()) } = filters;
  const { since = rfc3339((Date.parse(until) || nowMs()) - DAYS * DAY_MS) } = filters;
  if (last.hash !== location.hash || Date.now() > last.at + HOUR_MS) {
    const scope = { ...pick(filters, "hub"), since, until };
    const page = await getPage("history/report", { ...scope, by }, PAGE);
    last = { hash: location.hash, at: Date.now(), scope, page };
  }
  const { page, scope } = last;
  const [first] = page.items;
  const about =
    first &&
    `From ${moment(first.from)} until ${moment(first.until)}. Shares are of the time on record, and a silent hub's is unknown.`;
  const none = empty("No record", "No pair is on record for this period.");
  const content = [
    heading(title, { marks, about }),
    filterBar(
      timeBox("since", "From", { shown: scope.since }),
      timeBox("until", "Until", { shown: scope.until }),
      choice(
        "by",
        "Group by",
        groupings(summary.labelKeys, ["policy", "Policy"], ["cluster", "Cluster"]),
      ),
      chip("hub", "Hub"),
    ),
    h("section.panel", first ? reportTable(page.items, by, scope) : none, pager(page, "group")),
  ];
  return { title, content };
}

function reportTable(rows, by, scope) {
  const opening = (row, text, which) => {
    const own = groupScope(by, row);
    return own ? link(pairsHref({ ...scope, ...own, ...which }), text) : text;
  };
  const share = (state) => [
    STATES[state].label,
    (row) => {
      const value = row[`${state}Share`];
      // Rounded down, a short violation would read as none.
      return value ? opening(row, value < 0.001 ? "< 0.1%" : percent(value), { state }) : "0";
    },
    "number",
  ];
  const seconds = (row) =>
    Object.fromEntries(Object.keys(STATES).map((state) => [state, row[`${state}Seconds`]]));
  const remediating = ({
    remediations,
    meanSecondsToRemediate: mean,
    maxSecondsToRemediate: most,
  }) =>
    lines(
      duration(mean),
      remediations > 0 && `${duration(most)} at most, of ${count(remediations)}`,
    );
  return table(
    rows,
    (row) => [row.hub, row.group].join(),
    ["Group", (row) => lines(opening(row, groupName(by, row.group)), row.hub), "main"],
    ["Compliant", (row) => shareCell(seconds(row), duration), "number"],
    ...["nonCompliant", "pending", "unknown"].map(share),
    ["Mean time to remediate", remediating, "number"],
    [
      "Not remediated",
      (row) =>
        row.unremediated ? opening(row, count(row.unremediated), { unremediated: true }) : "0",
      "number",
    ],
  );
}

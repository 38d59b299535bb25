// Policies by clusters. Where clusters outnumber columns, a column holds several and opens up.

import { h } from "../app/dom.js";
import { count, plural, sum } from "../app/format.js";
import { clusterHref, hrefWith, policyHref } from "../app/route.js";
import { tipped } from "../app/tips.js";
import { noMatches } from "./layout.js";
import { quiet, staleTag, STATES } from "./marks.js";
import { arrange, tally } from "./matrix.js";
import { pairsIn, TROUBLED } from "./shares.js";

const FIRST_ROWS = 20;
// These follow heatmap.css.
const COLUMN_PX = 26;
const WIDEST_COLUMN_PX = 40;
const HUB_GAP_PX = 6;
const MARGINS_PX = 260;
// On a narrower screen it scrolls.
const FEWEST_COLUMNS = 40;
// The share of a column's clusters in violation, from which each deeper shade is used.
const SHADES = [0, 0.1, 0.5];

const GLYPHS = { compliant: "·", nonCompliant: "×", pending: "…", unknown: "?" };

export const stateCell = (state, attributes, tag = "span") =>
  h(`${tag}.cell`, { class: state, ...attributes }, GLYPHS[state]);

export const cellLegend = (blank) =>
  h(
    "span.marks",
    Object.entries(STATES).map(([state, { label }]) =>
      h("span.mark", stateCell(state, { "aria-hidden": "true" }), label),
    ),
    h("span.mark", h("span.cell.unplaced"), blank),
  );

export function heatmap(matrices, filters) {
  const room = document.getElementById("page").clientWidth - MARGINS_PX;
  const mostColumns = Math.max(
    FEWEST_COLUMNS,
    Math.floor((room - HUB_GAP_PX * matrices.length) / COLUMN_PX),
  );
  const { groups, size, rows } = arrange(matrices, filters, mostColumns);
  if (!rows.length) return noMatches("pairs", "#/compliance");
  const shown = filters.rows === "all" ? rows : rows.slice(0, FIRST_ROWS);
  const grid = h(
    "table.heatmap",
    { style: { "--column": `${columnWidth(groups, room)}px` } },
    h(
      "thead",
      h("tr", h("td.corner"), groups.map(hubHead)),
      h(
        "tr.clusters",
        h("td.corner"),
        groups.map((group) => group.columns.map((c) => columnHead(group, c))),
      ),
    ),
    h(
      "tbody",
      shown.map((row) => policyRow(row, groups, size)),
    ),
  );
  const label = "Heat map. Arrow keys move between cells.";
  return [
    h(
      "div.scroll.heat",
      { "data-arrows": true, tabindex: 0, role: "group", "aria-label": label },
      grid,
    ),
    h(
      "footer",
      cellLegend("Not placed"),
      quiet(extent(groups, size, rows, shown)),
      rowsSwitch(rows, shown),
    ),
  ];
}

function columnWidth(groups, room) {
  const columns = sum(groups.map((group) => group.columns.length));
  const spare = Math.floor((room - HUB_GAP_PX * groups.length) / columns);
  return Math.max(COLUMN_PX, Math.min(WIDEST_COLUMN_PX, spare));
}

function extent(groups, size, rows, shown) {
  const clusters = plural(sum(groups.map((group) => group.shown.length)), "cluster");
  const policies = plural(rows.length, "policy", "policies");
  const some = shown.length < rows.length ? `The worst ${shown.length} of ` : "";
  const pooled = `, up to ${count(size)} to a column. Numbers count violations; open one to zoom in`;
  return `${some}${policies} on ${clusters}${size > 1 ? pooled : ""}.`;
}

function rowsSwitch(rows, shown) {
  if (rows.length <= FIRST_ROWS) return undefined;
  const isCut = shown.length < rows.length;
  const href = hrefWith({ rows: isCut ? "all" : undefined });
  return h("a.button", { href }, isCut ? "Show all policies" : "Show fewer");
}

const hubHead = (group) =>
  h(
    "th.hub",
    { scope: "colgroup", colspan: group.columns.length, title: group.hub },
    h(
      "div",
      h("a", { href: hrefWith({ hub: group.hub, range: undefined }) }, group.hub),
      staleTag(group),
    ),
  );

const zoomHref = ({ hub }, { first, last }) => hrefWith({ hub, range: `${first}-${last}` });
const edge = (group, column) => (column === group.columns[0] ? "edge" : undefined);

function columnHead(group, column) {
  const { indexes, first, last } = column;
  const name = group.clusters[indexes[0]];
  const [href, text] =
    indexes.length > 1
      ? [zoomHref(group, column), `${count(first)}–${count(last)}`]
      : [clusterHref(group.hub, name), name];
  return h(
    "th",
    { scope: "col", class: edge(group, column) },
    h("a", { href, ...tipped(text) }, text),
  );
}

function policyRow(row, groups, size) {
  const href = policyHref(row.worst.hub, row.worst.policy.policyId);
  const cells = groups.map((group) =>
    group.columns.map((column) =>
      h("td", { class: edge(group, column) }, cell(row, group, column, size)),
    ),
  );
  const head = h("a", { href, ...tipped(row.key) }, row.name);
  return h("tr", { "data-key": row.key }, h("th", { scope: "row" }, head), cells);
}

function cell(row, group, column, size) {
  const policy = row.byHub.get(group.hub);
  const counts = tally(policy ?? { states: "" }, policy ? column.indexes : []);
  const isOne = column.indexes.length === 1;
  const cluster = group.clusters[column.indexes[0]];
  const where = `${row.name} on ${isOne ? cluster : plural(column.indexes.length, "cluster")}`;
  if (!pairsIn(counts))
    return h("span.cell.unplaced", { role: "img", ...tipped(where, "Not placed") });

  const worst = TROUBLED.find((state) => counts[state]) ?? "compliant";
  const stale = group.stale && "Stale: its hub is silent";
  if (isOne && size === 1) {
    const href = policyHref(group.hub, policy.policyId, cluster);
    return stateCell(worst, { href, ...tipped(where, STATES[worst].label, stale) }, "a");
  }
  const present = Object.entries(counts).filter(([, number]) => number);
  const detail = present.map(([state, number]) => `${STATES[state].label}: ${count(number)}`);
  const attributes = {
    href: zoomHref(group, column),
    "data-pooled": true,
    ...tipped(where, ...detail, stale),
  };
  if (worst !== "nonCompliant") return stateCell(worst, attributes, "a");
  const shade = SHADES.findLastIndex((least) => counts.nonCompliant / pairsIn(counts) >= least);
  const number =
    counts.nonCompliant < 1000 ? counts.nonCompliant : `${Math.floor(counts.nonCompliant / 1000)}k`;
  return h("a.cell.nonCompliant", { ...attributes, class: `shade-${shade}` }, number);
}

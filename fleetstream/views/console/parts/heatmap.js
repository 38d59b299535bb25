// Policies by clusters. Where clusters outnumber columns, a column holds several and opens up.

import { h } from "../app/dom.js";
import { count, plural, shortened, sum } from "../app/format.js";
import { changing, clusterHref, pairsHref, policyHref, without } from "../app/route.js";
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
const MARGINS_PX = 330;
const LETTER_PX = 8;
const STALE_PX = 48;
const UPRIGHT_CHARS = 24;
// On a narrower screen it scrolls.
const FEWEST_COLUMNS = 40;
// The share of a column's clusters in violation, from which each deeper shade is used.
const SHADES = [0, 0.1, 0.5];

export const ZOOM = ["zoom", "zoomed", "pin"];
export const HEATMAP_FILTERS = ["policy", "cluster", ...ZOOM];
const GLYPHS = { compliant: "·", nonCompliant: "×", pending: "…", unknown: "?" };

export const stateCell = (state, attributes, tag = "span") =>
  h(`${tag}.cell`, { class: state, ...attributes }, GLYPHS[state]);

export const cellLegend = (blank, hatched) =>
  h(
    "span.marks",
    Object.entries(STATES).map(([state, { label }]) =>
      h("span.mark", stateCell(state, { "aria-hidden": "true" }), label),
    ),
    h("span.mark", h("span.cell.unplaced"), blank),
    h("span.mark", h("span.cell.unplaced", { "data-stale": true }), hatched),
  );

/** `ranking` is `rankPolicies` of the same matrices. */
export function heatmap(matrices, ranking, filters) {
  const room = document.getElementById("page").clientWidth - MARGINS_PX;
  const mostColumns = Math.max(
    FEWEST_COLUMNS,
    Math.floor((room - HUB_GAP_PX * matrices.length) / COLUMN_PX),
  );
  const { groups, size, rows } = arrange(matrices, filters, mostColumns);
  if (!rows.length) return noMatches("pairs", HEATMAP_FILTERS);
  const shown = filters.rows === "all" ? rows : rows.slice(0, FIRST_ROWS);
  const isNarrowed = filters.cluster || filters.zoom;
  const whole = new Map((isNarrowed ? ranking : []).map((row) => [row.key, row]));
  const columnPx = columnWidth(groups, room);
  const grid = h(
    "table.heatmap",
    { style: { "--column": `${columnPx}px` } },
    h(
      "thead",
      h(
        "tr",
        h("td.corner"),
        groups.map((group) => hubHead(group, columnPx)),
        h("td.total"),
      ),
      h(
        "tr.clusters",
        h("td.corner"),
        groups.map((group) => group.columns.map((c) => columnHead(group, c, filters.order))),
        h("th.total", { scope: "col" }, "Violations"),
      ),
    ),
    h(
      "tbody",
      shown.map((row) => policyRow(row, whole.get(row.key), groups, size, filters.pin)),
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
      cellLegend("Not placed", "Stale"),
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
  return h(
    "a.button",
    changing({ rows: isCut ? "all" : undefined }),
    isCut ? "Show all policies" : "Show fewer",
  );
}

const isNarrow = ({ hub, columns, stale }, columnPx) =>
  columns.length * columnPx <
  LETTER_PX * Math.min(UPRIGHT_CHARS, hub.length) + (stale ? STALE_PX : 0);

const hubHead = (group, columnPx) =>
  h(
    "th.hub",
    {
      scope: "colgroup",
      colspan: group.columns.length,
      title: group.hub,
      class: isNarrow(group, columnPx) && "upright",
    },
    h(
      "div",
      h(
        "a",
        changing({ ...without(...ZOOM), zoom: group.hub }),
        shortened(group.hub, UPRIGHT_CHARS),
      ),
      staleTag(group),
    ),
  );

/** By the clusters' names, since their ranks change. */
const zoomingTo = ({ hub, clusters }, { indexes }, pin) =>
  changing({ zoom: hub, zoomed: indexes.map((index) => clusters[index]).join(), pin });
const edge = (group, column) => (column === group.columns[0] ? "edge" : undefined);

function columnHead(group, column, order) {
  const { indexes, first, last } = column;
  const [name, lastName] = [indexes[0], indexes.at(-1)].map((index) => group.clusters[index]);
  const head = (attributes, text, tip = text) =>
    h(
      "th",
      { scope: "col", class: edge(group, column) },
      h("a", { ...attributes, ...tipped(tip) }, text),
    );
  const short = shortened(name, UPRIGHT_CHARS);
  if (indexes.length === 1) return head({ href: clusterHref(group.hub, name) }, short, name);
  if (order === "name")
    return head(zoomingTo(group, column), `${short} …`, `${name} to ${lastName}`);
  return head(zoomingTo(group, column), `${count(first)}–${count(last)}`);
}

function policyRow(row, whole, groups, size, pin) {
  const cells = groups.map((group) =>
    group.columns.map((column) =>
      h("td", { class: edge(group, column) }, cell(row, group, column, size)),
    ),
  );
  const head = h(
    "a",
    { href: row.href, ...tipped(row.key), "data-focus": row.key === pin },
    row.name,
  );
  return h(
    "tr",
    { "data-key": row.key },
    h("th", { scope: "row" }, head),
    cells,
    h("td.total", rowTotal(row, whole)),
  );
}

/** No list has just the clusters in view, so the link is on the count of the `whole` row. */
function rowTotal(row, whole = row) {
  const { name, nonCompliant, scope } = whole;
  if (!nonCompliant) return quiet("0");
  const href = pairsHref({ ...scope, state: "nonCompliant" });
  const tip = tipped(`${name}: ${plural(nonCompliant, "violation")} in all`);
  return [
    row.nonCompliant !== nonCompliant && `${count(row.nonCompliant)}\u00a0of\u00a0`,
    h("a", { href, ...tip }, count(nonCompliant)),
  ];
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
    const tip = tipped(where, STATES[worst].label, stale);
    return stateCell(worst, { href, "data-stale": group.stale, ...tip }, "a");
  }
  const present = Object.entries(counts).filter(([, number]) => number);
  const detail = present.map(([state, number]) => `${STATES[state].label}: ${count(number)}`);
  const attributes = {
    ...zoomingTo(group, column, row.key),
    "data-stale": group.stale,
    "data-pooled": true,
    ...tipped(where, ...detail, stale),
  };
  if (worst !== "nonCompliant") return stateCell(worst, attributes, "a");
  const shade = SHADES.findLastIndex((least) => counts.nonCompliant / pairsIn(counts) >= least);
  const number =
    counts.nonCompliant < 1000 ? counts.nonCompliant : `${Math.floor(counts.nonCompliant / 1000)}k`;
  return h("a.cell.nonCompliant", { ...attributes, class: `shade-${shade}` }, number);
}

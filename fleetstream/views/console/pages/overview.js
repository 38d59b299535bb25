// What needs attention now.

import { get, getAll } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, percent, plural, sum, UNKNOWN } from "../app/format.js";
import { clusterHref, href, hubHref, pairsHref } from "../app/route.js";
import { importWaits } from "../parts/imports.js";
import { columns, command, empty, noHubs, panel, stack, tile } from "../parts/layout.js";
import { findingsTable } from "../parts/lists.js";
import {
  ago,
  clusterMark,
  hubMark,
  link,
  mark,
  outwardLink,
  PHASES,
  quiet,
  SEVERITIES,
  SOURCE_STATUSES,
  staleTag,
  STATES,
  UNDER_WAY,
} from "../parts/marks.js";
import { pairsIn, shareCell, shareOf, trend, TROUBLED } from "../parts/shares.js";
import { lines, table } from "../parts/table.js";

const FINDINGS = 11;
const IMPORTS = 6;
const HUBS = 12;

export async function overviewPage({ summary }) {
  const [findings, hubs, byHub, history, imports, waitOf] = await Promise.all([
    get("findings", { status: "firing", order: "worst", group: "incident", limit: FINDINGS }),
    getAll("hubs"),
    getAll("compliance", { by: "hub" }),
    getAll("compliance/history", { by: "hub" }),
    get("clusters", { phase: UNDER_WAY, order: "longest", limit: IMPORTS }),
    importWaits(),
  ]);
  const note = "Share of pairs, by UTC day";
  const fleet = [
    hubs.length + byHub.length > 0 &&
      panel("Compliance trend", { note }, trend(history, summary.pairs)),
    hubs.length
      ? [hubsPanel(hubs, byHub), importsPanel(imports, summary, waitOf)]
      : !byHub.length && panel("Hubs", {}, noHubs()),
  ];
  const content = [
    h("h1.unseen", "Overview"),
    tiles(summary),
    columns("wide-left", attentionPanel(findings.items, summary), stack(fleet)),
  ];
  return { title: "Overview", content };
}

const total = (counts) => sum(Object.values(counts));
const underWay = (summary) => sum(UNDER_WAY.map((phase) => summary.clusters[phase]));
const counted = (to, look, number, text = look.label.toLowerCase()) =>
  number > 0 && link(to, mark(look, `${count(number)} ${text}`));
const IMPORTS_HREF = href(["clusters"], { phase: UNDER_WAY });
const hubsHref = (status) => href(["sources"], { kind: "hub", status });

function tiles(summary) {
  const { findings, pairs, clusters, hubs, unavailableClusters } = summary;
  const orElse = (marks, text) => (marks.some(Boolean) ? marks : quiet(text));
  const bySeverity = Object.entries(SEVERITIES).map(([severity, look]) =>
    counted(href(["findings"], { severity }), look, findings[severity]),
  );
  const byState = TROUBLED.map((state) =>
    counted(pairsHref({ state }), STATES[state], pairs[state]),
  );
  const unavailable = href(["clusters"], { phase: "Imported", available: false });
  const byPhase = [
    counted(unavailable, STATES.nonCompliant, unavailableClusters, "unavailable"),
    counted(IMPORTS_HREF, PHASES.Importing, underWay(summary)),
  ];
  const silent = [counted(hubsHref("silent"), SOURCE_STATUSES.silent, hubs.inactive)];
  const managed = total(clusters) - clusters.Detached;
  return h(
    "div.tiles",
    tile(
      "#/findings",
      "Findings firing",
      count(total(findings)),
      orElse(bySeverity, "Nothing is firing"),
    ),
    tile(
      "#/compliance",
      "Compliance",
      [
        percent(shareOf(pairs)),
        pairsIn(pairs) > 0 && h("small", `of ${plural(pairsIn(pairs), "pair")}`),
      ],
      orElse(byState, pairsIn(pairs) ? "No violations" : "No policies reported"),
    ),
    tile(
      "#/clusters",
      "Clusters",
      count(managed),
      orElse(byPhase, managed ? "None is known to be down" : "None reported"),
    ),
    tile(
      hubsHref(),
      "Hubs reporting",
      [count(hubs.active), total(hubs) > 0 && h("small", `of ${count(total(hubs))}`)],
      orElse(silent, total(hubs) ? "All are in touch" : "None reported"),
    ),
  );
}

function attentionPanel(findings, summary) {
  const firing = total(summary.findings);
  const tools = firing > 0 && link("#/findings", `All ${count(firing)}`);
  const nothing = empty(
    "Nothing is firing",
    "Findings come from hubs, and from clusters in which ",
    command("fleetstream watch"),
    " runs.",
  );
  const content = findings.length ? findingsTable(findings, { brief: true }) : nothing;
  return panel("Needs attention", { note: "Most severe first", tools }, content);
}

function hubsPanel(hubs, byHub) {
  const counts = new Map(byHub.map((item) => [item.hub, item]));
  const silentFirst = hubs.toSorted((a, b) => b.status.localeCompare(a.status));
  const name = ({ hub, consoleURL, grafanaURL }) =>
    lines(link(hubHref(hub), hub), [
      outwardLink(consoleURL, "Console"),
      outwardLink(grafanaURL, "Grafana"),
    ]);
  const share = ({ hub }) =>
    counts.has(hub) ? link(href(["compliance"], { hub }), shareCell(counts.get(hub))) : UNKNOWN;
  const note = hubs.length > HUBS && `${HUBS} of ${count(hubs.length)}, silent ones first`;
  return panel(
    "Hubs",
    { note, tools: link(hubsHref(), `All ${count(hubs.length)}`) },
    table(
      silentFirst.slice(0, HUBS),
      ({ hub }) => hub,
      ["Hub", name, "main"],
      ["Status", (hub) => lines(hubMark(hub), ago(hub.lastSeen)), "tight"],
      ["Compliant", share, "number"],
    ),
  );
}

function importsPanel({ items }, summary, waited) {
  const tools = items.length > 0 && link(IMPORTS_HREF, `All ${count(underWay(summary))}`);
  const name = (one) =>
    lines(
      [link(clusterHref(one.hub, one.name), one.name), staleTag(one)],
      link(hubHref(one.hub), one.hub),
    );
  const list = table(
    items,
    ({ hub, name }) => `${hub}/${name}`,
    ["Cluster", name, "main"],
    ["Phase", clusterMark, "tight"],
    ["For", waited, "number"],
  );
  const none = empty("None", "A cluster is listed here until its import ends.");
  return panel("Imports under way", { note: "Longest first", tools }, items.length ? list : none);
}

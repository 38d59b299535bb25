// Who reports, who has stopped, and what each cannot see.

import { get, getPage } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, UNKNOWN } from "../app/format.js";
import { href, hubHref, pick } from "../app/route.js";
import { chip, choice, filterBar, searchBox } from "../parts/filters.js";
import { command, empty, heading, noMatches, panel } from "../parts/layout.js";
import { ago, link, mark, NODE_STATUSES, SOURCE_STATUSES } from "../parts/marks.js";
import { extentOf, lines, pager, table } from "../parts/table.js";

const PAGE = 50;
const FILTERS = ["search", "kind", "status"];
const TROUBLED = "silent,neverReported";
const KINDS = [
  ["", "All"],
  ["cluster", "Cluster"],
  ["hub", "Hub"],
];
const STATUSES = [
  ["", "All"],
  [TROUBLED, "Not reporting"],
  ...Object.entries(SOURCE_STATUSES).map(([name, { label }]) => [name, label]),
];

export async function sourcesPage({ filters }) {
  const wanted = { ...pick(filters, ...FILTERS), total: true };
  const failing = { cluster: filters.cluster, status: Object.keys(NODE_STATUSES) };
  const stopped = { ...pick(filters, ...FILTERS), status: troubledAmong(filters.status) };
  const [sources, troubled, nodes] = await Promise.all([
    getPage("sources", wanted, PAGE),
    stopped.status && get("sources", { ...stopped, total: true, limit: 1 }),
    getPage("usage/nodes", failing, PAGE, "nodes"),
  ]);
  const about = [
    h("span", extentOf(sources, "source")),
    troubled.total > 0 &&
      link(
        href(["sources"], stopped),
        mark(SOURCE_STATUSES.silent, `${count(troubled.total)} not reporting`),
      ),
  ];
  const none = FILTERS.some((name) => name in filters)
    ? noMatches("sources", FILTERS)
    : empty("Nothing has reported yet", "Run ", command("fleetstream watch"), " in a cluster.");
  const content = [
    heading("Sources", { about }),
    filterBar(
      searchBox("search", "Search names"),
      choice("kind", "Kind", KINDS),
      choice("status", "Status", STATUSES),
    ),
    h(
      "section.panel",
      sources.items.length ? sourcesTable(sources.items) : none,
      pager(sources, "source"),
    ),
    (nodes.items.length > 0 || filters.cluster) && nodesPanel(nodes, filters),
  ];
  return { title: "Sources", content };
}

const troubledAmong = (statuses = TROUBLED) =>
  statuses
    .split(",")
    .filter((status) => TROUBLED.includes(status))
    .join();

const findingsOf = ({ kind, name }, more) => href(["findings"], { [kind]: name, ...more });

function sourcesTable(sources) {
  const name = (one) =>
    lines(link(one.kind === "hub" ? hubHref(one.name) : findingsOf(one), one.name), one.kind);
  const status = (one) => {
    const shown = mark(SOURCE_STATUSES[one.status]);
    return TROUBLED.includes(one.status) ? link(findingsOf(one), shown) : shown;
  };
  const gaps = ({ forbiddenKinds = [], ruleErrors = {} }) => [
    forbiddenKinds.length > 0 && h("div.message", `It may not read: ${forbiddenKinds.join(", ")}`),
    Object.entries(ruleErrors).map(([rule, error]) =>
      h("div.message", `Rule ${rule} fails: ${error}`),
    ),
  ];
  return table(
    sources,
    (one) => `${one.kind} ${one.name}`,
    ["Source", name, "name"],
    ["Status", status, "tight"],
    ["Last heard", (one) => ago(one.lastHeartbeat), "tight"],
    ["Kubernetes", (one) => one.kubernetesVersion ?? UNKNOWN, "tight"],
    ["Fleetstream", (one) => one.version ?? UNKNOWN, "tight"],
    ["What it misses", gaps, "prose"],
  );
}

function nodesPanel(nodes, filters) {
  const name = ({ cluster, hostname }) =>
    lines(link(href(["usage"], { cluster, hostname }), hostname), cluster);
  const list = table(
    nodes.items,
    (one) => `${one.cluster} ${one.hostname}`,
    ["Node", name, "main"],
    ["Status", (one) => mark(NODE_STATUSES[one.status]), "tight"],
    ["Last poll", (one) => ago(one.lastPoll), "number"],
  );
  return panel(
    "Nodes that are not measured",
    { tools: chip("cluster", "Cluster"), reveal: "nodes" in filters },
    nodes.items.length ? list : empty("None", "Every node that was polled lately answers."),
    pager(nodes, "node"),
  );
}

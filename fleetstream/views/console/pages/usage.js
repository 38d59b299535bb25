// What a cluster, a node, a namespace or a pod consumes, and who consumes the most.

import { csvHref, get, getAll } from "../app/api.js";
import { h } from "../app/dom.js";
import { bytes, cpu, minute, secondsSince } from "../app/format.js";
import { changing, href, without } from "../app/route.js";
import { choice, filterBar, nameBox, namesOrAll, segments } from "../parts/filters.js";
import { columns, command, empty, heading, notice, panel } from "../parts/layout.js";
import { ago, link, tag } from "../parts/marks.js";
import { csvLink, lines, table } from "../parts/table.js";
import { usageCharts } from "../parts/usage-charts.js";

const TOP = 10;
const SUGGESTIONS = 100;
const TROUBLED_NODES = 3;
// A cluster's fullest window can be three windows old while all is well.
const STALE_WINDOWS = 5;

export async function usagePage({ filters }) {
  const clusters = (await getAll("usage/clusters")).map((one) => one.cluster);
  const { hostname, namespace, pod, measure = "cpu" } = filters;
  const cluster = filters.cluster ?? (clusters.length === 1 ? clusters[0] : undefined);
  const ranked = (by) => {
    const within = by === "pod" && { hostname, namespace };
    return { by, measure, cluster, ...within, limit: SUGGESTIONS };
  };
  const top = async (by) => (await get("usage/top", ranked(by))).items;
  const [namespaces, nodes, pods, troubled, charts] = await Promise.all([
    top("namespace"),
    top("hostname"),
    top("pod"),
    get("usage/nodes", { cluster, hostname, status: ["failing", "silent"], limit: TROUBLED_NODES }),
    cluster && usageCharts({ cluster, hostname, namespace, pod }),
  ]);
  if (!clusters.length && !nodes.length) {
    return { title: "Usage", content: [heading("Usage"), h("section.panel", nothingMeasured())] };
  }
  const within = [hostname && `node ${hostname}`, namespace && `namespace ${namespace}`].filter(
    Boolean,
  );
  const ranking = (title, items, name, note) =>
    consumersPanel(title, note, items, name, measure, cluster);
  const content = [
    heading("Usage", {
      about: "The last hour of windows, and the last ten minutes for a pod. Times are UTC.",
    }),
    filterBar(
      choice(
        "cluster",
        "Cluster",
        clusters.length === 1 && cluster === clusters[0]
          ? [[filters.cluster ?? "", cluster]]
          : namesOrAll(clusters),
        ["hostname", "namespace", "pod"],
      ),
      nameBox(
        "hostname",
        "Node",
        nodes.map((one) => one.hostname),
        ["pod"],
      ),
      nameBox(
        "namespace",
        "Namespace",
        namespaces.map((one) => one.namespace),
        ["pod"],
      ),
      nameBox(
        "pod",
        "Pod",
        pods.map((one) => one.pod),
      ),
      (hostname || namespace || pod) &&
        h("a.button", changing(without("hostname", "namespace", "pod")), "Whole cluster"),
    ),
    troubledNotice(troubled, cluster),
    charts ||
      h(
        "section.panel",
        empty("Choose a cluster", "Or open one of the top consumers below to see its charts."),
      ),
    h(
      "div.title",
      { "data-key": "top" },
      h("h2", "Top consumers"),
      segments("measure", "Rank by", [
        ["", "CPU"],
        ["memory", "Memory"],
      ]),
      ["namespace", "pod", "hostname"].map((by) =>
        csvLink(csvHref("usage/top", ranked(by)), `CSV of ${by === "hostname" ? "node" : by}s`),
      ),
    ),
    columns(
      "thirds",
      ranking("Namespaces", namespaces, "namespace"),
      ranking("Pods", pods, "pod", within.length > 0 && `In ${within.join(", ")}`),
      ranking("Nodes", nodes, "hostname"),
    ),
  ];
  return { title: "Usage", content };
}

const showCharts = () => scrollTo(0, 0);

const nothingMeasured = () =>
  empty(
    "No usage yet",
    "It comes from ",
    command("fleetstream kubelet"),
    ". The first window closes a minute or two after the first poll.",
  );

function troubledNotice({ items, next }, shownCluster) {
  if (!items.length) return undefined;
  const each = items.map(({ cluster, hostname, status, lastPoll }, index) => [
    index > 0 && ", ",
    `${hostname} in ${cluster} (`,
    status === "silent" ? ["last polled ", ago(lastPoll), ")"] : "polls fail)",
  ]);
  const all = link(
    href(["sources"], { cluster: shownCluster, nodes: "all" }),
    next ? "more" : "All",
  );
  return notice(
    "Figures are missing or stale",
    "for ",
    each,
    next ? [" and ", all, "."] : [". ", all],
  );
}

const periodOf = ({ start, end }) => `${minute(start)} to ${minute(end)}`;

const isStale = ({ start, end }) =>
  secondsSince(end) > (STALE_WINDOWS * (Date.parse(end) - Date.parse(start))) / 1000;

function consumersPanel(title, note, all, field, measure, shownCluster) {
  const items = all.slice(0, TOP);
  if (!items.length) return panel(title, { note }, empty("None", "Nothing was measured lately."));
  const [amountOf, format, unit] =
    measure === "memory"
      ? [(one) => one.memoryBytes, bytes, "Memory"]
      : [(one) => one.cpuPercent, cpu, "CPU"];
  // A cluster's rankings are all of one window, but two clusters' need not be.
  const isShared = new Set(items.map(periodOf)).size === 1;
  const period = isShared ? periodOf(items[0]) : "Each cluster's latest full window";
  const name = (one) => {
    const { cluster, namespace } = one;
    const filters = {
      cluster,
      namespace,
      [field]: one[field],
      measure: measure === "cpu" ? undefined : measure,
    };
    const where = [!shownCluster && cluster, field === "pod" && namespace]
      .filter(Boolean)
      .join(" / ");
    const first = [
      h("a", { href: href(["usage"], filters), onclick: showCharts }, one[field]),
      h("span.quiet", where),
      isStale(one) && tag(["measured ", ago(one.end)]),
    ];
    return lines(first, !isShared && periodOf(one));
  };
  const amount = (one) => {
    const width = `${(100 * amountOf(one)) / (amountOf(items[0]) || 1)}%`;
    return h(
      "span.share",
      h("span.meter", h("span", { style: { width } })),
      h("span", format(amountOf(one))),
    );
  };
  const key = (one) => [one.cluster, one.hostname, one.namespace, one.pod].join("/");
  return panel(
    title,
    { note: [period, note].filter(Boolean).join(". ") },
    table(items, key, ["Name", name, "main"], [unit, amount, "number"]),
  );
}

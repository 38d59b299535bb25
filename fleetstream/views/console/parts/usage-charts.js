// The charts of one cluster, node, namespace or pod.

import { getAll } from "../app/api.js";
import { h } from "../app/dom.js";
import { minute } from "../app/format.js";
import { chart, UNITS } from "./chart.js";
import { columns, empty, panel } from "./layout.js";

/** Each is a title, a unit, and its series: a name and a metric. */
function chartsFor({ namespace, pod }) {
  const scope = (pod && "pod") || (namespace && "namespace") || "node";
  const lines = (name, quantity) =>
    scope === "node"
      ? [
          ["Total", `k8s_node_${quantity}`],
          ["Pods", `k8s_pods_${quantity}`],
        ]
      : [[name, `k8s_${scope}_${quantity}`]];
  const load = [
    ["CPU", UNITS.cpu, lines("Average", "cpu_usage")],
    ["Memory", UNITS.bytes, lines("Working set", "memory_working_set")],
  ];
  if (pod) return load;
  const traffic = [
    ["Received", `k8s_${scope}_rx_bytes`],
    ["Sent", `k8s_${scope}_tx_bytes`],
  ];
  const pods = [["Average", namespace ? "k8s_pods_count" : "k8s_pods_count_total"]];
  return [...load, ["Network", UNITS.traffic, traffic], ["Pod count", UNITS.count, pods]];
}

export async function usageCharts(selection) {
  const totals = selection.namespace || selection.pod ? undefined : true;
  const windows = withoutUnfinished(await getAll("usage", { ...selection, totals }));
  if (!windows.length) {
    const explanation =
      "Check the names. A pod's windows are kept for ten minutes, others for an hour.";
    return h("section.panel", empty("No windows for this selection", explanation));
  }
  const stepMs = Date.parse(windows[0].end) - Date.parse(windows[0].start);
  const drawn = ([title, unit, metrics]) => {
    const series = metrics.flatMap(([name, metric]) => seriesOf(windows, name, metric));
    const latest = series[0]?.points.findLast(({ value }) => value !== undefined);
    const note =
      latest && `${series[0].name}: ${unit.format(latest.value)} at ${minute(latest.time)}`;
    return panel(title, { note }, chart(title, { unit, stepMs, series }));
  };
  return columns("halves", chartsFor(selection).map(drawn));
}

/** A cluster's latest window fills node by node, and would look like a fall until it is full. */
function withoutUnfinished(windows) {
  const isFilling = windows.at(-1)?.nodes < windows.at(-2)?.nodes;
  return isFilling ? windows.slice(0, -1) : windows;
}

/** Pods of one name, in different namespaces or one after another, each get a line, newest first. */
function seriesOf(windows, name, metric) {
  // The API lists them node by node, and a pod of one name can move between nodes.
  const oldestFirst = windows.toSorted((a, b) => Date.parse(a.start) - Date.parse(b.start));
  const points = oldestFirst.flatMap(({ start, points: each }) =>
    each.map(({ dimensions, values }) => ({ time: start, value: values[metric]?.avg, dimensions })),
  );
  const groups = [
    ...Map.groupBy(points, ({ dimensions }) => dimensions.pod_uid).values(),
  ].reverse();
  const which = ({ namespace, pod_uid: uid = "" }) => `${namespace}, uid ${uid.slice(0, 8)}`;
  return groups.map((group) => ({
    name: groups.length > 1 ? which(group[0].dimensions) : name,
    points: group,
  }));
}

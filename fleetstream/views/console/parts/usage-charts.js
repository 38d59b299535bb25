// The charts of one cluster, node, namespace or pod.

import { getAll } from "../app/api.js";
import { h } from "../app/dom.js";
import { minute, percent } from "../app/format.js";
import { chart, UNITS } from "./chart.js";
import { columns, empty, panel } from "./layout.js";

/** Each is a title, a unit, and its series: a name and a metric. */
function chartsFor({ namespace }) {
  const scope = namespace ? "namespace" : "node";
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
  if (selection.pod) return columns("halves", await podPanels(selection, windows, stepMs));
  const drawn = ([title, unit, metrics]) => {
    const series = metrics.flatMap(([name, metric]) =>
      seriesOf(windows, name, (point) => point.values[metric]?.avg),
    );
    return panel(title, { note: latestOf(series, unit) }, chart(title, { unit, stepMs, series }));
  };
  return columns("halves", chartsFor(selection).map(drawn));
}

function latestOf([first], unit) {
  const latest = first?.points.findLast(({ value }) => value !== undefined);
  return latest && `${first.name}: ${unit.format(latest.value)} at ${minute(latest.time)}`;
}

export const MEASURES = [
  { title: "CPU", unit: UNITS.cpu, metric: "cpu_usage", field: (what) => `cpu${what}Percent` },
  {
    title: "Memory",
    unit: UNITS.bytes,
    metric: "memory_working_set",
    field: (what) => `memory${what}Bytes`,
  },
];

const limitLines = (limit, request) => [
  { name: "Limit", value: limit },
  { name: "Request", value: request === limit ? undefined : request },
];

const peakOf = (series) =>
  Math.max(...series.flatMap(({ points }) => points.map(({ value }) => value ?? -Infinity)));

/** `usage` has `windows`, a request and a limit: a finding's metrics, or one of `usage/containers`. */
export function againstLimit(label, usage, { unit, field }) {
  const { windows = [] } = usage;
  const series = [
    ["Highest", "Max"],
    ["Average", "Avg"],
  ].map(([name, what]) => ({
    name,
    points: windows.map((window) => ({ time: window.start, value: window[field(what)] })),
  }));
  const [peak = peakOf(series), limit, request] = ["Peak", "Limit", "Request"].map(
    (what) => usage[field(what)],
  );
  const against = limit ? `${percent(peak / limit)} of its limit` : "no limit";
  const stepMs = windows.length ? Date.parse(windows[0].end) - Date.parse(windows[0].start) : 0;
  return {
    note: Number.isFinite(peak) && `Peak ${unit.format(peak)}, ${against}`,
    drawing: chart(label, { unit, stepMs, series, limits: limitLines(limit, request) }),
  };
}

/** Limits are a container's. So a pod with several has charts for each, after its own. */
async function podPanels(selection, windows, stepMs) {
  const { hostname } = windows.findLast(({ start }) => start === latestStart(windows));
  const containers = await getAll("usage/containers", { ...selection, hostname });
  const only = containers.length === 1 ? containers[0] : {};
  const ofPod = ({ title, unit, metric, field }) => {
    const [average, highest] = [
      ["Average", "avg"],
      ["Highest", "max"],
    ].map(([name, what]) =>
      seriesOf(windows, name, (point) => point.values[`k8s_pod_${metric}`]?.[what]),
    );
    const series = [...average, ...(highest.length === 1 ? highest : [])];
    const peak = peakOf(highest);
    const peakText = Number.isFinite(peak) && `Peak of the whole pod ${unit.format(peak)}`;
    const note = [latestOf(series, unit), peakText].filter(Boolean).join(". ");
    const limits = limitLines(only[field("Limit")], only[field("Request")]);
    return panel(title, { note }, chart(title, { unit, stepMs, series, limits }));
  };
  const ofContainer = (container) => (measure) => {
    const title = `${measure.title} of container ${container.container}`;
    const { note, drawing } = againstLimit(title, container, measure);
    return panel(title, { note }, drawing);
  };
  const several = containers.length > 1 ? containers : [];
  return [ofPod, ...several.map(ofContainer)].map((drawn) => MEASURES.map(drawn));
}

const latestStart = (windows) =>
  windows
    .map(({ start }) => start)
    .sort()
    .at(-1);

/** A cluster's latest window fills node by node, and would look like a fall until it is full. */
function withoutUnfinished(windows) {
  const isFilling = windows.at(-1)?.nodes < windows.at(-2)?.nodes;
  return isFilling ? windows.slice(0, -1) : windows;
}

/** Pods of one name, in different namespaces or one after another, each get a line, newest first. */
function seriesOf(windows, name, valueOf) {
  // The API lists them node by node, and a pod of one name can move between nodes.
  const oldestFirst = windows.toSorted((a, b) => Date.parse(a.start) - Date.parse(b.start));
  const points = oldestFirst.flatMap(({ start, points: each }) =>
    each.map((point) => ({ time: start, value: valueOf(point), dimensions: point.dimensions })),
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

// One workload: what its containers should request, and how near their limits they run.

import { get, getAll } from "../app/api.js";
import { h } from "../app/dom.js";
import { listHref, objectHref } from "../app/route.js";
import { copyable, kubectl } from "../parts/commands.js";
import { choice } from "../parts/filters.js";
import { empty, heading, missingPage, padded, panel } from "../parts/layout.js";
import { link } from "../parts/marks.js";
import { sizesTable } from "../parts/sizes.js";
import { usageCharts } from "../parts/usage-charts.js";

const MIB = 2 ** 20;
// Those whose pod template `kubectl set resources` can change.
const RESIZABLE = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "CronJob"];

export async function workloadPage({ names: [cluster, namespace, kind, name], filters }) {
  const workload = { cluster, namespace, kind, name };
  const parent = [listHref("capacity"), "Capacity"];
  const [sizes, containers] = await Promise.all([
    getAll("usage/workloads", workload),
    get("usage/containers", workload),
  ]);
  if (!sizes.length)
    return missingPage("No such workload", "It has not been measured lately.", parent);
  const pods = [...new Set(containers.items.map(({ pod }) => pod))];
  const { pod = pods[0] } = filters;
  const title = `${kind} ${namespace}/${name}`;
  const about = [
    h("span", `In cluster ${cluster}`),
    link(objectHref(cluster, workload), "Changes and findings"),
  ];
  const others = pods.map((each, index) => [index ? each : "", each]);
  const content = [
    heading(title, { parent, about }),
    panel("Containers", {}, sizesTable(sizes, ["Container", (one) => one.container, "main"])),
    resizePanel(sizes),
    pod &&
      h(
        "div.title",
        { "data-key": "pod" },
        h("h2", "The last ten minutes"),
        choice("pod", "Pod", others),
      ),
    pod
      ? await usageCharts({ cluster, namespace, pod })
      : h("section.panel", empty("No pod to draw", "None was measured within the hour.")),
  ];
  return { title, content };
}

function resizePanel(sizes) {
  const ready = sizes.filter(
    (one) => one.replicas && one.cpuRecommendedPercent && one.memoryRecommendedBytes,
  );
  if (!ready.length || !RESIZABLE.includes(sizes[0].kind)) return undefined;
  const note = `In cluster ${sizes[0].cluster}. This replaces its pods; if it is kept in git, change it there`;
  return panel("Apply the recommendation", { note }, padded(ready.map(resizing).map(copyable)));
}

/** A request above its limit would be refused, so such a limit rises with it. */
function resizing(one) {
  const cpu = `cpu=${Math.round(one.cpuRecommendedPercent * 10)}m`;
  const memory = `memory=${Math.ceil(one.memoryRecommendedBytes / MIB)}Mi`;
  const raised = [
    one.cpuRecommendedPercent > (one.cpuLimitPercent ?? Infinity) && cpu,
    Math.ceil(one.memoryRecommendedBytes / MIB) * MIB > (one.memoryLimitBytes ?? Infinity) &&
      memory,
  ].filter(Boolean);
  const flags = [`--containers=${one.container}`, `--requests=${cpu},${memory}`];
  return kubectl(["set", "resources"], one, [...flags, raised.length > 0 && `--limits=${raised}`]);
}

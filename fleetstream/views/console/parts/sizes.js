// Containers' requests beside their use, and what they should request.

import { h } from "../app/dom.js";
import { count, figure } from "../app/format.js";
import { ago, mark, quiet, SEVERITIES } from "./marks.js";
import { lines, table } from "./table.js";
import { MEASURES } from "./usage-charts.js";

const USED = { CPU: "P95", Memory: "Peak" };

/** `subject` is the first column. Each item is one of `usage/workloads`. */
export const sizesTable = (items, subject) =>
  table(
    items,
    ({ cluster, namespace, kind, name, container }) =>
      [cluster, namespace, kind, name, container].join("/"),
    subject,
    ["Replicas", (one) => count(one.replicas), "number"],
    ...MEASURES.flatMap(measureColumns),
  );

function measureColumns({ title, unit, field }) {
  const used = (one) => {
    const [amount, request, limit] = [USED[title], "Request", "Limit"].map(
      (what) => one[field(what)],
    );
    const width = `${Math.min(100, (100 * amount) / request)}%`;
    return lines(
      h(
        "span.share",
        request && amount !== null && h("span.meter", h("span", { style: { width } })),
        h("span", unit.format(amount)),
      ),
      [
        request ? `requests ${unit.format(request)}` : "no request",
        limit && `, limit ${unit.format(limit)}`,
      ],
    );
  };
  const recommended = (one) => {
    const amount = one[field("Recommended")];
    const killed =
      title === "Memory" &&
      one.lastOomKill &&
      mark(SEVERITIES.HIGH, h("span", "OOM kill ", ago(one.lastOomKill)));
    if (amount !== null) return lines(h("b", unit.format(amount)), killed);
    return lines(quiet(`${figure(Math.floor(one.hoursOfData * 10) / 10)} of 24 h seen`), killed);
  };
  return [
    [`${title} (${USED[title].toLowerCase()})`, used, "number"],
    ["Recommended", recommended, "number"],
  ];
}

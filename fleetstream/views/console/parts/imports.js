// How long imports took, and how long they have been waiting.

import { getAll } from "../app/api.js";
import { duration, secondsSince, sum, UNKNOWN } from "../app/format.js";
import { findingHref } from "../app/route.js";
import { link, mark, SEVERITIES, UNDER_WAY } from "./marks.js";
import { lines } from "./table.js";

export const importStages = ({ stages }) => stages.filter(({ phase }) => UNDER_WAY.includes(phase));

/** The sum of its stages. Where only its hub's list shows that it ended, the last is unknown. */
export function importTook(cluster) {
  if (UNDER_WAY.includes(cluster.phase) || !cluster.stages.length) return undefined;
  const seconds = sum(importStages(cluster).map((stage) => stage.seconds ?? 0));
  const isWhole = cluster.stages.some(({ phase }) => phase === "Imported");
  if (!seconds) return undefined;
  return `${isWhole ? "" : "at least "}${duration(seconds)}`;
}

/** Resolves to a function that gives a cluster's time in its phase, and whether it is stuck. */
export async function importWaits(hub) {
  const findings = await getAll("findings", { hub, reason: "ImportStuck", status: "firing" });
  return ({ hub: its, name, stages }) => {
    const stuck = findings.find((one) => one.hub === its && one.cluster === name);
    return lines(
      stages.length ? duration(secondsSince(stages.at(-1).start)) : UNKNOWN,
      stuck && link(findingHref(stuck.fingerprint), mark(SEVERITIES[stuck.severity], "Stuck")),
    );
  };
}

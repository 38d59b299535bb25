// Arranges the hubs' matrices as the rows and columns of a heat map, however many clusters they have.

import { sum } from "../app/format.js";
import { resourceName } from "./marks.js";

export const STATE_OF = { c: "compliant", n: "nonCompliant", p: "pending", u: "unknown" };
// One violation outweighs any number of pending or unknown pairs.
const WEIGHTS = { n: 1, p: 1e-4, u: 1e-8 };
const COLUMN_SIZES = [1, 2, 5];

const includes = (text, search = "") => text.toLowerCase().includes(search.toLowerCase());
export const policyName = (policy) => policy.name ?? policy.policyId;

/** `range` is `FIRST-LAST`, counted from 1 in the order in which a hub's clusters are shown. */
export function arrange(matrices, { policy, cluster, order, range }, mostColumns) {
  const hubs = matrices
    .map((matrix) => ({
      ...matrix,
      policies: matrix.policies.filter((each) => includes(policyName(each), policy)),
    }))
    .map((hub) => ({ ...hub, ...clustersShown(hub, cluster, order, range) }))
    .filter(({ shown }) => shown.length);
  const size = columnSize(hubs, mostColumns);
  const groups = hubs.map((hub) => ({ ...hub, columns: columnsOf(hub, size) }));
  return { groups, size, rows: rowsOf(groups) };
}

function clustersShown({ clusters, policies }, search, order, range) {
  const weights = new Float64Array(clusters.length);
  const isPlaced = new Uint8Array(clusters.length);
  for (const { states } of policies) {
    for (let index = 0; index < states.length; index++) {
      weights[index] += WEIGHTS[states[index]] ?? 0;
      isPlaced[index] |= states[index] !== "-";
    }
  }
  const indexes = [...clusters.keys()].filter((i) => isPlaced[i] && includes(clusters[i], search));
  if (order !== "name") indexes.sort((a, b) => weights[b] - weights[a]);
  const [, first = 1, last = Infinity] = /^([1-9]\d*)-(\d+)$/.exec(range) ?? [];
  return { shown: indexes.slice(first - 1, last), skipped: first - 1 };
}

/** The fewest clusters to a column, in round numbers, at which all columns fit. */
function columnSize(hubs, mostColumns) {
  const fits = (size) =>
    sum(hubs.map(({ shown }) => Math.ceil(shown.length / size))) <= mostColumns;
  const largest = Math.max(...hubs.map(({ shown }) => shown.length));
  for (let scale = 1; ; scale *= 10) {
    const size = COLUMN_SIZES.map((n) => n * scale).find((n) => n >= largest || fits(n));
    if (size) return size;
  }
}

const columnsOf = ({ shown, skipped }, size) =>
  Array.from({ length: Math.ceil(shown.length / size) }, (_, number) => {
    const indexes = shown.slice(number * size, (number + 1) * size);
    const first = skipped + number * size + 1;
    return { indexes, first, last: first + indexes.length - 1 };
  });

/** Hubs have their own ids for a policy, so one row holds the policies of one name. */
function rowsOf(groups) {
  const rows = new Map();
  for (const { hub, policies, shown } of groups) {
    for (const policy of policies) {
      const counts = tally(policy, shown);
      if (!sum(Object.values(counts))) continue;
      let key = resourceName({ ...policy, name: policyName(policy) });
      // A policy that was deleted and made again can be listed twice for a moment.
      if (rows.get(key)?.byHub.has(hub)) key += policy.policyId;
      if (!rows.has(key))
        rows.set(key, { key, name: policyName(policy), byHub: new Map(), weight: 0 });
      const row = rows.get(key);
      const weight = sum(
        Object.entries(WEIGHTS).map(([letter, w]) => w * counts[STATE_OF[letter]]),
      );
      row.byHub.set(hub, policy);
      row.weight += weight;
      if (!row.worst || weight > row.worst.weight) row.worst = { hub, policy, weight };
    }
  }
  return [...rows.values()].sort((a, b) => b.weight - a.weight || a.name.localeCompare(b.name));
}

export function tally({ states }, indexes) {
  const counts = { compliant: 0, nonCompliant: 0, pending: 0, unknown: 0 };
  for (const index of indexes) {
    if (states[index] !== "-") counts[STATE_OF[states[index]]] += 1;
  }
  return counts;
}

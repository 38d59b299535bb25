// Arranges the hubs' matrices as the rows and columns of a heat map, however many clusters they have.

import { sum } from "../app/format.js";
import { pairsHref, policyHref } from "../app/route.js";
import { resourceName } from "./marks.js";
import { addUp, TROUBLED } from "./shares.js";

export const STATE_OF = { c: "compliant", n: "nonCompliant", p: "pending", u: "unknown" };
// One violation outweighs any number of pending or unknown pairs.
const WEIGHTS = { n: 1, p: 1e-4, u: 1e-8 };
const COLUMN_SIZES = [1, 2, 5];

export const policyName = (policy) => policy.name ?? policy.policyId;

function hasWords(text, search = "") {
  const words = search.toLowerCase().split(/\s+/);
  return words.every((word) => text.toLowerCase().includes(word));
}

/** `zoom` is a hub, and `zoomed` names some of its clusters. The row `pin` comes first. */
export function arrange(matrices, { policy, cluster, order, zoom, zoomed, pin }, mostColumns) {
  const chosen = zoomed && new Set(zoomed.split(","));
  const isShown = (name) => hasWords(name, cluster) && (!chosen || chosen.has(name));
  const hubs = matrices
    .filter(({ hub }) => zoom === undefined || hub === zoom)
    .map((matrix) => ({
      ...matrix,
      policies: matrix.policies.filter((each) => hasWords(policyName(each), policy)),
    }))
    .map((hub) => ({ ...hub, shown: clustersShown(hub, isShown, order) }))
    .filter(({ shown }) => shown.length);
  const size = columnSize(hubs, mostColumns);
  const groups = hubs.map((hub) => ({ ...hub, columns: columnsOf(hub, size) }));
  const rows = rowsOf(groups).sort((a, b) => (b.key === pin) - (a.key === pin));
  return { groups, size, rows };
}

/** Every policy's name across all hubs, the worst first. */
export const rankPolicies = (matrices) =>
  rowsOf(matrices.map((matrix) => ({ ...matrix, shown: [...matrix.clusters.keys()] })));

function clustersShown({ clusters, policies }, isShown, order) {
  const weights = new Float64Array(clusters.length);
  const isPlaced = new Uint8Array(clusters.length);
  for (const { states } of policies) {
    for (let index = 0; index < states.length; index++) {
      weights[index] += WEIGHTS[states[index]] ?? 0;
      isPlaced[index] |= states[index] !== "-";
    }
  }
  const indexes = [...clusters.keys()].filter((i) => isPlaced[i] && isShown(clusters[i]));
  return order === "name" ? indexes : indexes.sort((a, b) => weights[b] - weights[a]);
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

const columnsOf = ({ shown }, size) =>
  Array.from({ length: Math.ceil(shown.length / size) }, (_, number) => {
    const indexes = shown.slice(number * size, (number + 1) * size);
    const first = number * size + 1;
    return { indexes, first, last: first + indexes.length - 1 };
  });

/** Hubs have their own ids for a policy, so one row holds the policies of one name. */
function rowsOf(groups) {
  const rows = new Map();
  for (const { hub, policies, shown, stale } of groups) {
    for (const policy of policies) {
      const counts = tally(policy, shown);
      if (!sum(Object.values(counts))) continue;
      let key = resourceName({ ...policy, name: policyName(policy) });
      // A policy that was deleted and made again can be listed twice for a moment.
      if (rows.get(key)?.byHub.has(hub)) key += policy.policyId;
      if (!rows.has(key)) rows.set(key, { key, policy, byHub: new Map(), parts: [] });
      rows.get(key).byHub.set(hub, policy);
      rows.get(key).parts.push({ ...counts, stale });
    }
  }
  const summed = [...rows.values()].map(withTotals);
  return summed.sort((a, b) => b.weight - a.weight || a.name.localeCompare(b.name));
}

/** `scope` filters the list of its pairs. It is `stale` if any of its hubs is silent. */
function withTotals({ key, policy, byHub, parts }) {
  const [counts, name] = [addUp(parts), policyName(policy)];
  const weight = sum(Object.entries(WEIGHTS).map(([letter, w]) => w * counts[STATE_OF[letter]]));
  const [[hub], another] = byHub;
  const scope =
    another && policy.name ? { policy: resourceName(policy) } : { hub, policyId: policy.policyId };
  const href = another
    ? pairsHref({ ...scope, state: TROUBLED })
    : policyHref(hub, policy.policyId);
  return { ...counts, key, name, byHub, weight, scope, href, stale: parts.some((p) => p.stale) };
}

export function tally({ states }, indexes) {
  const counts = { compliant: 0, nonCompliant: 0, pending: 0, unknown: 0 };
  for (const index of indexes) {
    if (states[index] !== "-") counts[STATE_OF[states[index]]] += 1;
  }
  return counts;
}

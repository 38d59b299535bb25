// What to do about a finding: its next steps, and how to silence it.

import { h } from "../app/dom.js";
import { nowMs, rfc3339 } from "../app/format.js";
import { NO_HUB } from "../app/route.js";
import { copyable, kubectl, shellLine } from "./commands.js";
import { segments } from "./filters.js";
import { padded, panel } from "./layout.js";
import { outwardLink, quiet } from "./marks.js";

const ANNOTATION = "fleetstream.io/silence-until";
const HOURS = new Map([
  ["", 4],
  ["1d", 24],
  ["7d", 168],
]);
// So that the command stands still while it is read and copied.
const ROUNDED_MS = 15 * 60_000;
const HUB_KINDS = { Policy: "policy.policy.open-cluster-management.io" };

export function stepsPanel({ nextSteps = [], runbookUrl }) {
  const tools = outwardLink(runbookUrl, "Runbook");
  if (!nextSteps.length && !tools) return undefined;
  const steps = nextSteps.map((step) => h("li.message", withCommands(step)));
  const content = steps.length ? h("ol.steps", steps) : h("span.message", runbookUrl);
  return panel("Next steps", { tools }, padded(content));
}

/** A command is between backticks. */
const withCommands = (step) =>
  step.split(/`([^`]+)`/).map((part, index) => (index % 2 ? copyable(part) : part));

export function silencePanel(finding, { silence }) {
  if (finding.status !== "firing") return undefined;
  const hours = HOURS.get(silence) ?? HOURS.get("");
  const tools = segments(
    "silence",
    "For how long",
    [...HOURS].map(([name, n]) => [name, name || `${n}h`]),
  );
  const [line, effect] = canBeAnnotated(finding)
    ? annotating(finding, hours)
    : inAlertmanager(finding, hours);
  return panel("Silence", { tools }, padded(copyable(line), quiet(effect)));
}

/** A source is no object, and an engine's policy is as many objects as it has clusters. */
const canBeAnnotated = ({ hub, reason, resource }) =>
  hub !== NO_HUB &&
  resource.kind !== "Hub" &&
  !(resource.kind === "Cluster" && reason.startsWith("Source"));

function annotating({ hub, cluster, resource }, hours) {
  const until = rfc3339(Math.ceil(nowMs() / ROUNDED_MS) * ROUNDED_MS + hours * 3_600_000);
  const kind = (hub && HUB_KINDS[resource.kind]) || resource.kind;
  return [
    kubectl("annotate", { ...resource, kind }, ["--overwrite"], [`${ANNOTATION}=${until}`]),
    `Run it ${hub ? `on hub ${hub}` : `in cluster ${cluster}`}. It silences every finding of this ${resource.kind}.`,
  ];
}

const inAlertmanager = ({ fingerprint, reason }, hours) => [
  shellLine(
    "amtool",
    "silence",
    "add",
    `fingerprint=${fingerprint}`,
    `--duration=${hours}h`,
    `--comment=${reason}`,
  ),
  "It has no object to annotate, so this silences it in Alertmanager only.",
];

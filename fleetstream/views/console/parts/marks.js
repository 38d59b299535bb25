// The words, shapes and tones of every state, and the small things that are set within a line.

import { h } from "../app/dom.js";
import { age, moment, UNKNOWN } from "../app/format.js";
import { icon } from "./icons.js";

const look = (label, tone, shape) => ({ label, tone, shape });

export const SEVERITIES = {
  CRITICAL: look("Critical", "bad", "octagon"),
  HIGH: look("High", "high", "triangle"),
  WARNING: look("Warning", "warn", "diamond"),
  INFO: look("Info", "info", "ring"),
};
export const STATES = {
  compliant: look("Compliant", "good", "check"),
  nonCompliant: look("Non-compliant", "bad", "cross"),
  pending: look("Pending", "warn", "clock"),
  unknown: look("Unknown", "idle", "question"),
};
export const PHASES = {
  Provisioning: look("Provisioning", "info", "clock"),
  WaitForImporting: look("Waiting to import", "info", "clock"),
  Importing: look("Importing", "info", "clock"),
  Available: look("Finishing import", "info", "clock"),
  Imported: look("Imported", "good", "check"),
  Detached: look("Detached", "idle", "dash"),
};
export const SOURCE_STATUSES = {
  reporting: look("Reporting", "good", "check"),
  silent: look("Silent", "bad", "pause"),
  neverReported: look("Never reported", "bad", "question"),
  usageOnly: look("Usage only", "idle", "dash"),
};
export const NODE_STATUSES = {
  failing: look("Polls fail", "bad", "cross"),
  silent: look("Poller is silent", "bad", "pause"),
};
export const UNDER_WAY = ["Provisioning", "WaitForImporting", "Importing", "Available"];

export const mark = ({ label, tone, shape }, text = label) =>
  h("span.mark", { class: tone }, icon(shape), text);

export const severityMark = ({ status, severity }) =>
  mark(status === "resolved" ? look("Resolved", "good", "check") : SEVERITIES[severity]);

export const hubMark = ({ status }) =>
  mark(status === "active" ? look("Active", "good", "check") : look("Silent", "bad", "pause"));

export function clusterMark({ phase, available }) {
  if (phase === "Imported" && available === false) return mark(look("Unavailable", "bad", "cross"));
  return mark(PHASES[phase] ?? STATES.unknown);
}

export function staleTag({ stale }) {
  const title = "The hub or watcher that this comes from is silent, so it may have changed.";
  return stale && h("span.tag.stale", { title }, "stale");
}

export const tag = (text) => h("span.tag", text);
export const quiet = (...text) => h("span.quiet", ...text);
export const link = (href, ...text) => h("a", { href }, ...text);

export const ago = (time) =>
  time ? h("time", { datetime: time, title: moment(time) }, age(time)) : UNKNOWN;

/** An address that a hub sent is a link only if it is a web address. */
export function outwardLink(url, text) {
  if (!/^https?:\/\//i.test(url ?? "")) return undefined;
  const attributes = { href: url, target: "_blank", rel: "noopener noreferrer", title: url };
  return h("a.outward", attributes, text, icon("outward"));
}

export const resourceName = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);

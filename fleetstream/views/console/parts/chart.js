// A line chart over time. It is laid out in percent, so that it fits any width without measuring.

import { h, svg } from "../app/dom.js";
import { bytes, cpu, day, DAY_MS, figure, minute, percent } from "../app/format.js";
import { tipped } from "../app/tips.js";
import { empty } from "./layout.js";
import { place, ticks } from "./scale.js";

const MOST_TIME_LABELS = 6;

export const UNITS = {
  cpu: { format: cpu },
  bytes: { format: bytes, binary: true, least: 1 },
  traffic: { format: (value) => `${bytes(value)}/s`, binary: true, least: 1 },
  count: { format: figure, least: 1 },
  share: { format: (share) => percent(share).replace(".0", ""), least: 0.005, top: 1 },
};

/**
 * A series is a `name` and `points` of `{time, value}`, which should be `stepMs` apart: a missing
 * one is a gap, never a zero. Each of `limits` is a `name` and a `value` to draw a line at.
 */
export function chart(label, { unit, stepMs, series: given, limits: givenLimits = [] }) {
  const series = given.map(known).filter(({ points }) => points.length);
  if (!series.length) return empty("No figures", "Nothing was measured in this period.");
  const limits = givenLimits.filter(({ value }) => value !== undefined);
  const points = series.flatMap((each) => each.points);
  const times = [...new Set(points.map(({ ms }) => ms))].sort((a, b) => a - b);
  const levels = levelsFor(
    [...points, ...limits].map(({ value }) => value),
    unit,
  );
  const x = (ms) => place(ms, times[0], times.at(-1));
  const y = (value) => 100 - place(value, levels[0], levels.at(-1));
  const when = stepMs >= DAY_MS ? day : minute;

  const level = (value) =>
    h("div.level", { style: { top: `${y(value)}%` } }, h("span", unit.format(value)));
  const limit = ({ name, value }) =>
    h("div.limit", { "data-name": name, style: { top: `${y(value)}%` } });
  const limitLegend = ({ name, value }) =>
    h("span", h("i.limit", { "data-name": name }), `${name} ${unit.format(value)}`);
  const width = times.length > 1 ? Math.min(100, x(times[0] + stepMs)) : 100;
  const probe = (ms) =>
    h("div.probe", {
      ...tipped(when(ms), ...readings(series, ms, unit)),
      role: "img",
      "data-key": ms,
      style: { left: `${x(ms)}%`, width: `${width}%` },
    });
  const timeLabel = (ms) => h("span.when", { style: { left: `${x(ms)}%` } }, when(ms));
  return h(
    "figure.chart",
    h(
      "div.plot",
      { "data-arrows": true, tabindex: 0, role: "group", "aria-label": label },
      levels.map(level),
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
        series.map((each, index) => trace(runs(each.points, stepMs), index, x, y, !unit.top)),
      ),
      limits.map(limit),
      h("div.probes", times.map(probe)),
      labelled(times, stepMs).map(timeLabel),
    ),
    series.length + limits.length > 1 &&
      h("figcaption", series.map(legend), limits.map(limitLegend)),
  );
}

const known = ({ name, points }) => ({
  name,
  points: points
    .filter(({ value }) => Number.isFinite(value))
    .map(({ time, value }) => ({ ms: Date.parse(time), value }))
    .sort((a, b) => a.ms - b.ms),
});

/** Amounts are drawn from zero. A share is drawn down from all, where its changes can be seen. */
function levelsFor(values, unit) {
  if (unit.top) return ticks(Math.min(...values, unit.top - 2 * unit.least), unit.top, unit);
  return ticks(0, Math.max(...values), unit);
}

function runs(points, stepMs) {
  const found = [];
  for (const [index, point] of points.entries()) {
    if (!index || point.ms - points[index - 1].ms > stepMs) found.push([]);
    found.at(-1).push(point);
  }
  return found;
}

function trace(stretches, index, x, y, isFromZero) {
  const at = ({ ms, value }) => `${x(ms).toFixed(2)} ${y(value).toFixed(2)}`;
  const line = (run) => `M${run.map(at).join("L")}`;
  const area = (run) => `${line(run)}V100H${x(run[0].ms).toFixed(2)}z`;
  const dots = stretches.filter((run) => run.length === 1 || run === stretches.at(-1));
  return svg(
    "g",
    { class: `series-${index % 4}` },
    !index && isFromZero && svg("path.area", { d: stretches.map(area).join("") }),
    svg("path.line", { d: stretches.map(line).join("") }),
    svg("path.dots", { d: dots.map((run) => `M${at(run.at(-1))}h0`).join("") }),
  );
}

const readings = (series, ms, unit) =>
  series.map(({ name, points }) => {
    const point = points.find((each) => each.ms === ms);
    return point && `${name}: ${unit.format(point.value)}`;
  });

/** Evenly spaced, and counted back from the latest. */
function labelled(times, stepMs) {
  const span = times.at(-1) - times[0];
  const stride = stepMs * Math.ceil((span / stepMs + 1) / MOST_TIME_LABELS);
  return Array.from({ length: Math.floor(span / stride) + 1 }, (_, n) => times.at(-1) - n * stride);
}

const legend = ({ name }, index) =>
  h(
    "span",
    svg(
      "svg",
      { class: `series-${index % 4}`, viewBox: "0 0 20 4" },
      svg("path.line", { d: "M0 2h20" }),
    ),
    name,
  );

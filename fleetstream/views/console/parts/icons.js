// Each state has a shape of its own, so that none is told by its colour alone.

import { svg } from "../app/dom.js";

const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";
const DOT = "M8 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7z";
// What is drawn as a line, and what is filled.
const SHAPES = {
  octagon: ["", "M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3z"],
  triangle: ["", "M8 2l6.5 11.5h-13z"],
  diamond: ["", "M8 2.2L13.8 8 8 13.8 2.2 8z"],
  ring: ["M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z"],
  check: ["M3 8.5l3.3 3.2L13 4.5"],
  cross: ["M4 4l8 8M12 4l-8 8"],
  clock: [`${RING}M8 5v3.2l2 1.3`],
  question: ["M5.5 5.8a2.5 2.5 0 1 1 3.7 2.3c-.8.5-1.2.9-1.2 1.7M8 12.7v.1"],
  dash: ["M4 8h8"],
  pause: ["M6 4.5v7M10 4.5v7"],
  live: ["", DOT],
  theme: [RING, "M8 2a6 6 0 0 1 0 12z"],
  copy: ["M6 6h7v8H6zM3.5 10H3V2h7v1.5"],
  outward: ["M5 11l6-6M6 5h5v5"],
};

export function icon(name) {
  const [line, fill] = SHAPES[name];
  return svg(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": "true", class: name },
    line && svg("path", { d: line }),
    fill && svg("path.filled", { d: fill }),
  );
}

// `/` goes to the search box. A chart or a grid is one tab stop, and arrows move inside it.

const MOVES = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

export function followKeys() {
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target.matches("input, select")) return;
    const next = event.key === "/" ? document.querySelector("[type=search]") : neighbour(event);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

function neighbour({ key, target }) {
  const area = target.closest("[data-arrows]");
  if (!area || !(key in MOVES)) return undefined;
  const stops = area.querySelectorAll("[tabindex='-1']");
  const rows = [...Map.groupBy(stops, (stop) => stop.closest("tr")).values()];
  const row = rows.findIndex((cells) => cells.includes(target));
  if (row < 0) return stops[0];
  const [down, right] = MOVES[key];
  return nearest(nearest(rows, row + down), rows[row].indexOf(target) + right);
}

const nearest = (list, index) => list[Math.max(0, Math.min(list.length - 1, index))];

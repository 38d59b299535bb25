// Tables, and the links between their pages.

import { h } from "../app/dom.js";
import { count, plural } from "../app/format.js";
import { currentRoute, hrefWith } from "../app/route.js";

/**
 * A column is its title, a function from an item to its cell, and its classes: `main` takes the
 * spare width, `number` is set to the right, `tight` never wraps, `extra` goes in a narrow panel.
 * On a phone each row wraps, and its cells carry their titles.
 */
export function table(items, keyOf, ...given) {
  const columns = given.filter(Boolean);
  const head = columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title));
  const row = (item) =>
    h(
      "tr",
      { "data-key": keyOf(item) },
      columns.map(([title, cell, kind]) =>
        h("td", { class: kind, "data-title": title }, cell(item)),
      ),
    );
  return h("div.scroll", h("table.list", h("thead", h("tr", head)), h("tbody", items.map(row))));
}

/** Two lines in a cell, the second quieter. */
export const lines = (first, second) => [h("div.first", first), second && h("div.second", second)];

export const csvLink = (href, text = "CSV") =>
  h("a.button", { href, download: true, title: "The whole list, for a spreadsheet" }, text);

/** How many a list from `getPage` has, as far as that is known. */
export const extentOf = ({ total, items, number, limit, next }, ...noun) =>
  `${total === undefined && next ? "More than " : ""}` +
  plural(total ?? (number - 1) * limit + items.length, ...noun);

// A cursor only leads on, so the way back is remembered.
const earlierCursors = new Map();

/** The foot of a list from `getPage`. `noun` is as for `plural`. */
export function pager(page, ...noun) {
  const { items, next, total, cursor, number, limit, names, csv } = page;
  if (!items.length && !next && !cursor) return undefined;
  if (next) earlierCursors.set(`${csv} ${next}`, cursor);
  const turn = (text, to, at) => {
    const changes = { [names[0]]: to, [names[1]]: to && at };
    const href = hrefWith({ ...currentRoute().filters, ...changes });
    const onclick = ({ target }) => target.closest(".panel").scrollIntoView();
    return h("a.button", { href, onclick, "data-key": text }, text);
  };
  const canGoBack = number === 2 || earlierCursors.has(`${csv} ${cursor}`);
  const pages =
    total === undefined ? "" : ` of ${count(Math.max(number, Math.ceil(total / limit)))}`;
  return h(
    "footer",
    h(
      "span.quiet",
      extentOf(page, ...noun),
      (cursor || next) && ` · Page ${count(number)}${pages}`,
    ),
    cursor && (number > 2 || !canGoBack) && turn("First page"),
    cursor &&
      canGoBack &&
      turn("Previous page", earlierCursors.get(`${csv} ${cursor}`), number - 1),
    next && turn("Next page", next, number + 1),
    csvLink(csv),
  );
}

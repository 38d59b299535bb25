// Tables, and the links between their pages.

import { h } from "../app/dom.js";
import { plural } from "../app/format.js";
import { hrefWith } from "../app/route.js";

/**
 * A column is its title, a function from an item to its cell, and its classes: `main` takes the
 * spare width, `number` is set to the right, `tight` never wraps, `extra` goes when space is short.
 */
export function table(items, keyOf, ...given) {
  const columns = given.filter(Boolean);
  const head = columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title));
  const row = (item) =>
    h(
      "tr",
      { "data-key": keyOf(item) },
      columns.map(([, cell, kind]) => h("td", { class: kind }, cell(item))),
    );
  return h("div.scroll", h("table.list", h("thead", h("tr", head)), h("tbody", items.map(row))));
}

/** Two lines in a cell, the second quieter. */
export const lines = (first, second) => [h("div.first", first), second && h("div.second", second)];

export function pager({ items, next }, cursor, noun) {
  if (!next && !cursor) return undefined;
  const onclick = ({ target }) => target.closest(".panel").scrollIntoView();
  return h(
    "footer",
    h("span.quiet", `${plural(items.length, noun)} on this page`),
    cursor && h("a.button", { href: hrefWith({}), onclick, "data-key": "first" }, "First page"),
    next &&
      h("a.button", { href: hrefWith({ cursor: next }), onclick, "data-key": "next" }, "Next page"),
  );
}

// Where the reader is: `#/findings/FINGERPRINT?severity=HIGH`. All filters live there.

export function currentRoute() {
  const [path, ...search] = location.hash.replace(/^#\/?/, "").split("?");
  const segments = path.split("/").filter(Boolean).map(decode);
  const given = [...new URLSearchParams(search.join("?"))].filter(([, value]) => value !== "");
  return { segments, filters: Object.fromEntries(given) };
}

function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** `?a=1&b=2`, without the parameters that are undefined. */
export function queryString(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const href = (segments, filters = {}) =>
  `#/${segments.map(encodeURIComponent).join("/")}${queryString(filters)}`;

/** This page with other filters, and each of its lists from the start. */
export function hrefWith(changes) {
  const { segments, filters } = currentRoute();
  const kept = Object.entries(filters).filter(([name]) => !/(cursor|page)$/i.test(name));
  return href(segments, { ...Object.fromEntries(kept), ...changes });
}

/** The attributes of a link to that. The click itself can apply a name that was being typed. */
export const changing = (changes) => ({
  href: hrefWith(changes),
  onclick: ({ currentTarget }) => void (currentTarget.href = hrefWith(changes)),
});

export const without = (...names) => Object.fromEntries(names.map((name) => [name, undefined]));

/** What is typed leaves no entry in the history, which would otherwise get one for every key. */
export const setFilters = (changes, { isTyped } = {}) =>
  location[isTyped ? "replace" : "assign"](hrefWith(changes));

const lastSeen = new Map();

export const noteVisit = ({ segments }) => lastSeen.set(segments.join("/"), location.hash);

/** A list as its reader left it. */
export const listHref = (...segments) => lastSeen.get(segments.join("/")) ?? href(segments);

/** Those of `filters` that have one of these names. */
export const pick = (filters, ...names) =>
  Object.fromEntries(names.map((name) => [name, filters[name]]));

export const clusterHref = (hub, name) => href(["clusters", hub, name]);
export const policyHref = (hub, id, cluster) => href(["compliance", hub, id], { cluster });
export const findingHref = (fingerprint) => href(["findings", fingerprint]);
export const pairsHref = (filters) => href(["compliance", "pairs"], filters);
export const workloadHref = ({ cluster, namespace, kind, name }) =>
  href(["capacity", cluster, namespace, kind, name]);

/** The `hub` of the policies that clusters' own watchers report. */
export const NO_HUB = "(no hub)";
export const hubHref = (hub) => href([hub === NO_HUB ? "compliance" : "clusters"], { hub });

/** Usage for what is measured, and for any other object its changes beside its findings. */
export function objectHref(cluster, { kind, namespace, name }) {
  if (kind === "Node") return href(["usage"], { cluster, hostname: name });
  if (kind === "Pod") return href(["usage"], { cluster, namespace, pod: name });
  return href(["changes"], { cluster, namespace, kind: kind.split(".")[0], name });
}

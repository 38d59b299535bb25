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

/** This page with other filters, from the start of its list. */
export function hrefWith(changes) {
  const { segments, filters } = currentRoute();
  return href(segments, { ...filters, cursor: undefined, ...changes });
}

/** Leaves no entry in the history, which would otherwise get one for every key typed. */
export const setFilters = (changes) => location.replace(hrefWith(changes));

/** Those of `filters` that have one of these names. */
export const pick = (filters, ...names) =>
  Object.fromEntries(names.map((name) => [name, filters[name]]));

export const clusterHref = (hub, name) => href(["clusters", hub, name]);
export const policyHref = (hub, id, cluster) => href(["compliance", hub, id], { cluster });
export const findingHref = (fingerprint) => href(["findings", fingerprint]);

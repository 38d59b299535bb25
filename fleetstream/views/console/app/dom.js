// Builds elements, and brings the page into line with new ones. No text is ever parsed as markup.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit"];

/** `h("td.number", {title}, "12")`. Attributes are optional; children nest, and may be absent. */
export const h = (name, ...rest) => build(name, (tag) => document.createElement(tag), rest);
export const svg = (name, ...rest) =>
  build(name, (tag) => document.createElementNS(SVG, tag), rest);

function build(name, create, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (isAbsent(value)) continue;
    if (key === "class") classes.push(value);
    else if (key === "style") setStyle(element, value);
    else if (HANDLERS.includes(key)) element[key] = value;
    else element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.setAttribute("class", classes.join(" "));
  element.append(...nodesOf(rest));
  return element;
}

function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

const isAbsent = (value) => value === undefined || value === null || value === false;

function nodesOf(children) {
  return children
    .flat(Infinity)
    .filter((child) => !isAbsent(child) && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

/** Changes only what differs, so that focus, scroll and selected text survive a refresh. */
export function update(parent, ...children) {
  const focused = document.activeElement;
  updateChildren(parent, nodesOf(children));
  // Moving an element, as when rows change places, takes its focus away.
  if (focused?.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function updateChildren(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const nodes = wanted.map((node) => {
    const kept = spare.get(identity(node))?.shift();
    return kept ? updateNode(kept, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function updateNode(kept, wanted) {
  if (kept.nodeType === Node.TEXT_NODE) {
    if (kept.data !== wanted.data) kept.data = wanted.data;
    return kept;
  }
  const { value } = wanted;
  kept.applied ??= kept.defaultValue;
  updateAttributes(kept, wanted);
  for (const handler of HANDLERS) kept[handler] = wanted[handler];
  updateChildren(kept, [...wanted.childNodes]);
  // What is in a box is the reader's, until its filter changes by other means, as with Back.
  if (kept.matches("select") || (kept.matches("input") && kept.applied !== value)) {
    kept.value = kept.applied = value;
  }
  return kept;
}

function updateAttributes(kept, wanted) {
  for (const name of kept.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) kept.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (kept.getAttribute(name) === value) continue;
    // The content security policy forbids setting the attribute itself.
    if (name === "style") kept.style.cssText = value;
    else kept.setAttribute(name, value);
  }
}

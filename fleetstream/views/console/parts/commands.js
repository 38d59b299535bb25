// Commands to paste into a shell.

import { h } from "../app/dom.js";
import { icon } from "./icons.js";

/** As `tables/next_steps/commands.py` quotes a word, so that no name can begin a command. */
function quoted(word) {
  const escaped = (char) =>
    [...new TextEncoder().encode(char)]
      .map((b) => `\\x${b.toString(16).padStart(2, "0")}`)
      .join("");
  const safe = word.replaceAll("\0", "?").replace(/[^A-Za-z0-9_=:,./-]/gu, escaped);
  return safe === word ? word : `$'${safe}'`;
}

export const shellLine = (...words) => words.flat().filter(Boolean).map(quoted).join(" ");

export const kubectl = (verb, { kind, namespace, name }, flags, operands = []) =>
  shellLine(
    ["kubectl", verb, namespace && `--namespace=${namespace}`].flat(),
    flags,
    kind.startsWith("-") && "--",
    `${kind.toLowerCase()}/${name}`,
    operands,
  );

export const copyable = (text) =>
  h(
    "span.copyable",
    h("code", text),
    h("button.plain", { onclick: copy, "aria-label": "Copy the command" }, icon("copy")),
  );

async function copy({ currentTarget: button }) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.dataset.said = "Copied";
  } catch {
    // A page that came over plain HTTP has no clipboard.
    getSelection().selectAllChildren(code);
    button.dataset.said = "Selected: now copy it";
  }
}

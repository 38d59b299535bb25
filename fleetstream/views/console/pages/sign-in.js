// Trades the token for a session cookie, so that the token itself is kept nowhere.

import { request } from "../app/api.js";
import { h } from "../app/dom.js";
import { command } from "../parts/layout.js";

const WRONG = "That is not this server's token.";

export function signInPage(onSignedIn) {
  async function submit(event) {
    event.preventDefault();
    const { token, problem } = event.target.elements;
    const shown = token.value.trim();
    try {
      // A header cannot carry other characters, so no token has them.
      if (!/^[!-~]+$/.test(shown)) throw new Error(WRONG);
      await request("session", { method: "POST", headers: { Authorization: `Bearer ${shown}` } });
      onSignedIn();
    } catch (error) {
      problem.value = error.status === 401 ? WRONG : error.message;
      token.select();
    }
  }
  const input = { name: "token", type: "password", autocomplete: "current-password" };
  const content = h(
    "form.panel.sign-in",
    { onsubmit: submit },
    h("h1", "Sign in"),
    h(
      "p",
      "Enter the token from ",
      command("web.tokenFile"),
      " or ",
      command("FLEETSTREAM_WEB_TOKEN"),
      ".",
    ),
    h("label", "Token", h("input", { ...input, required: true, autofocus: true })),
    h("output", { name: "problem", role: "alert" }),
    h("button.primary", "Sign in"),
  );
  return { title: "Sign in", content };
}

// What surrounds every page: the bar, and what is said when the server cannot answer.

import { icon } from "../parts/icons.js";
import { empty, notice } from "../parts/layout.js";
import { h } from "./dom.js";
import { count, moment, sum, timeOfDay } from "./format.js";
import { href } from "./route.js";
import { switchTheme } from "./theme.js";

const SECTIONS = [
  ["", "Overview"],
  ["compliance", "Compliance"],
  ["clusters", "Clusters"],
  ["findings", "Findings"],
  ["changes", "Changes"],
  ["usage", "Usage"],
  ["capacity", "Capacity"],
  ["sources", "Sources"],
];

export function bar({ route, session, summary, at, failure, signOut }) {
  const isIn = session !== "signedOut";
  const skip = () => document.getElementById("page").focus();
  return [
    h("button.skip", { onclick: skip }, "Skip to the content"),
    h("a.brand", { href: "#/" }, h("img", { src: "console/mark.svg", alt: "" }), "Fleetstream"),
    isIn &&
      h(
        "nav",
        { "aria-label": "Sections" },
        SECTIONS.map((s) => tab(s, route, summary)),
      ),
    h(
      "div.tools",
      isIn && freshness(summary, at, failure),
      h(
        "button.plain",
        { onclick: switchTheme, "aria-label": "Switch between light and dark" },
        icon("theme"),
      ),
      session === "signedIn" && h("button.plain", { onclick: signOut }, "Sign out"),
    ),
  ];
}

function tab([section, label], route, summary) {
  const isCurrent = section === (route.segments[0] ?? "");
  const firing = section === "findings" && summary ? sum(Object.values(summary.findings)) : 0;
  return h(
    "a",
    { href: href([section]), "aria-current": isCurrent && "page" },
    label,
    firing > 0 && h("span.tally", { title: "Firing" }, count(firing)),
  );
}

function freshness(summary, at, failure) {
  if (failure) return h("span.freshness.warn", icon("triangle"), "Not updating");
  if (summary?.recordedUntil) {
    const title = "This is a replayed recording. Ages count back from its end.";
    const text = `Recording up to ${moment(summary.recordedUntil)}`;
    return h("span.freshness", { title }, icon("clock"), h("span", text));
  }
  return h("span.freshness", icon("live"), h("span", `Updated ${timeOfDay(at)} UTC`));
}

const headline = ({ status }) =>
  ({ 503: "Part of the fleet cannot be read", 400: "A filter in the address is wrong" })[status] ??
  "The data could not be loaded";

const unfiltered = () => h("a", { href: location.hash.split("?")[0] }, "Clear the filters");

export const staleNotice = (failure, at, hasOtherFilters) =>
  notice(
    `${headline(failure)}: ${failure.message}.`,
    `This page shows what was known at ${timeOfDay(at)} UTC`,
    hasOtherFilters && " under the earlier filters",
    failure.status === 400 ? [". ", unfiltered()] : ", and will catch up by itself.",
  );

export const signOutNotice = (failure, signOut) =>
  notice(
    `Signing out failed: ${failure.message}.`,
    "The session may still be open. ",
    h("button.button", { onclick: signOut }, "Try again"),
  );

export function failurePage(failure) {
  const advice = failure.status === 400 ? unfiltered() : "This page will try again by itself.";
  const content = h(
    "section.panel",
    empty(headline(failure), `Cause: ${failure.message}. `, advice),
  );
  return { title: "Not available", content };
}

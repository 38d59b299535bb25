// Shows the page that the URL names, and keeps it fresh.

import { clusterPage } from "../pages/cluster.js";
import { clustersPage } from "../pages/clusters.js";
import { compliancePage } from "../pages/compliance.js";
import { findingPage } from "../pages/finding.js";
import { findingsPage } from "../pages/findings.js";
import { overviewPage } from "../pages/overview.js";
import { policyPage } from "../pages/policy.js";
import { signInPage } from "../pages/sign-in.js";
import { usagePage } from "../pages/usage.js";
import { missingPage } from "../parts/layout.js";
import { forgetAnswers, FRESH_S, get, Refused, request } from "./api.js";
import { update } from "./dom.js";
import { setRecordedUntil } from "./format.js";
import { bar, failurePage, staleNotice } from "./frame.js";
import { followKeys } from "./keys.js";
import { currentRoute } from "./route.js";
import { followTips } from "./tips.js";

const RESIZED_MS = 200;
// By a route's first segment, and how many follow it.
const PAGES = new Map([
  ["/0", overviewPage],
  ["compliance/0", compliancePage],
  ["compliance/2", policyPage],
  ["clusters/0", clustersPage],
  ["clusters/2", clusterPage],
  ["findings/0", findingsPage],
  ["findings/1", findingPage],
  ["usage/0", usagePage],
]);

const [barArea, noticeArea, pageArea] = ["bar", "notice", "page"].map((id) =>
  document.getElementById(id),
);
const shown = { session: undefined, summary: undefined, hash: undefined, path: undefined, at: 0 };
let latestTurn = 0;
let timer, resizing;

async function load({ segments: [section = "", ...names], filters }) {
  shown.session ??= (await request("session")).state;
  if (shown.session === "signedOut") return signInPage(startAfresh);
  shown.summary = await get("summary");
  setRecordedUntil(shown.summary.recordedUntil);
  const page = PAGES.get(`${section}/${names.length}`);
  if (!page) return missingPage("No such page", "The address may be mistyped or out of date.");
  return page({ names, filters, summary: shown.summary });
}

async function show() {
  const turn = ++latestTurn;
  const route = currentRoute();
  clearTimeout(timer);
  pageArea.ariaBusy = true;
  const outcome = await load(route).catch((error) => error);
  if (turn !== latestTurn) return;
  if (outcome.status === 401 && shown.session !== "signedOut") {
    shown.session = "signedOut";
    return show();
  }
  const failure = outcome instanceof Error ? outcome : undefined;
  if (failure) showFailure(failure, route);
  else showPage(outcome, route);
  update(barArea, bar({ ...shown, route, failure, signOut }));
  pageArea.ariaBusy = false;
  if (shown.session === "signedOut") return;
  timer = setTimeout(refresh, 1000 * (failure?.retryAfterS || FRESH_S));
}

function showPage({ title, content }, route) {
  const path = route.segments.join("/");
  const hasMoved = shown.path !== undefined && shown.path !== path;
  if (hasMoved) pageArea.replaceChildren();
  update(pageArea, content);
  update(noticeArea);
  document.title = `${title} · Fleetstream`;
  pageArea.classList.remove("outdated");
  if (hasMoved) {
    scrollTo(0, 0);
    pageArea.focus({ preventScroll: true });
  }
  Object.assign(shown, { hash: location.hash, path, at: Date.now() });
}

/** What was last known about this very page is worth more than an error, if it is marked. */
function showFailure(failure, route) {
  if (!(failure instanceof Refused)) console.error(failure);
  forgetAnswers();
  if (shown.hash === location.hash) {
    update(noticeArea, staleNotice(failure, shown.at));
    pageArea.classList.add("outdated");
  } else {
    showPage(failurePage(failure), route);
    shown.hash = undefined;
  }
}

function refresh() {
  if (document.hidden) return;
  forgetAnswers();
  show();
}

/** Leaves the sign-in form alone: its reader may be away to fetch the token. */
function redraw() {
  if (!document.hidden && shown.session !== "signedOut") show();
}

function startAfresh() {
  Object.assign(shown, { session: undefined, summary: undefined, hash: undefined });
  refresh();
}

const signOut = () => request("session", { method: "DELETE" }).finally(startAfresh);

addEventListener("hashchange", show);
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(redraw, RESIZED_MS);
});
document.addEventListener("visibilitychange", redraw);
followKeys();
followTips();
show();

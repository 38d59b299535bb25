// Shows the page that the URL names, and keeps it fresh.

import { capacityPage } from "../pages/capacity.js";
import { changesPage } from "../pages/changes.js";
import { clusterPage } from "../pages/cluster.js";
import { clustersPage } from "../pages/clusters.js";
import { compliancePage } from "../pages/compliance.js";
import { findingPage } from "../pages/finding.js";
import { findingsPage } from "../pages/findings.js";
import { overviewPage } from "../pages/overview.js";
import { pairsPage } from "../pages/pairs.js";
import { policyPage } from "../pages/policy.js";
import { reportPage } from "../pages/report.js";
import { signInPage } from "../pages/sign-in.js";
import { sourcesPage } from "../pages/sources.js";
import { usagePage } from "../pages/usage.js";
import { workloadPage } from "../pages/workload.js";
import { missingPage } from "../parts/layout.js";
import { forgetAnswers, FRESH_S, get, Refused, request } from "./api.js";
import { update } from "./dom.js";
import { setRecordedUntil } from "./format.js";
import { bar, failurePage, signOutNotice, staleNotice } from "./frame.js";
import { followKeys } from "./keys.js";
import { currentRoute, noteVisit } from "./route.js";
import { followTips } from "./tips.js";

const RESIZED_MS = 200;
// By a route's path, or else by its first segment and how many follow it.
const PAGES = new Map([
  ["", overviewPage],
  ["compliance", compliancePage],
  ["compliance/pairs", pairsPage],
  ["compliance/report", reportPage],
  ["compliance+2", policyPage],
  ["clusters", clustersPage],
  ["clusters+2", clusterPage],
  ["findings", findingsPage],
  ["findings+1", findingPage],
  ["changes", changesPage],
  ["usage", usagePage],
  ["capacity", capacityPage],
  ["capacity+4", workloadPage],
  ["sources", sourcesPage],
]);

const [barArea, bannerArea, noticeArea, pageArea] = ["bar", "banner", "notice", "page"].map((id) =>
  document.getElementById(id),
);
const shown = { session: undefined, summary: undefined, hash: undefined, path: undefined, at: 0 };
// By address, for the way back.
const scrolledTo = new Map();
let latestTurn = 0;
let timer, resizing, signOutFailure;

const pathOf = ({ segments }) => segments.map(encodeURIComponent).join("/");
const isSignedOut = () => shown.session?.state === "signedOut";

async function load(route) {
  const [section, ...names] = route.segments;
  shown.session ??= await request("session");
  if (isSignedOut()) return signInPage(startAfresh);
  shown.summary = await get("summary");
  setRecordedUntil(shown.summary.recordedUntil);
  const page = PAGES.get(pathOf(route)) ?? PAGES.get(`${section}+${names.length}`);
  if (!page) return missingPage("No such page", "The address may be mistyped or out of date.");
  const { hasHistory } = shown.session;
  return page({ names, filters: route.filters, summary: shown.summary, hasHistory });
}

async function show() {
  const turn = ++latestTurn;
  const route = currentRoute();
  clearTimeout(timer);
  pageArea.ariaBusy = true;
  const outcome = await load(route).catch((error) => error);
  if (turn !== latestTurn) return;
  if (outcome.status === 401 && !isSignedOut()) {
    shown.session = { state: "signedOut" };
    return show();
  }
  const failure = outcome instanceof Error ? outcome : undefined;
  const warning = failure ? showFailure(failure, route) : showPage(outcome, route);
  update(noticeArea, signOutFailure && signOutNotice(signOutFailure, signOut), warning);
  update(barArea, bar({ ...shown, session: shown.session?.state, route, failure, signOut }));
  update(bannerArea, shown.session?.banner);
  pageArea.ariaBusy = false;
  if (isSignedOut()) return;
  timer = setTimeout(refresh, 1000 * (failure?.retryAfterS || FRESH_S));
}

function showPage({ title, content }, route) {
  const [path, { hash }] = [pathOf(route), location];
  const [isNew, hasMoved] = [shown.path !== path, shown.path !== undefined && shown.path !== path];
  scrolledTo.set(shown.hash, scrollY);
  if (hasMoved) pageArea.replaceChildren();
  update(pageArea, content);
  document.title = `${title} · Fleetstream`;
  pageArea.classList.remove("outdated");
  if (hasMoved) {
    scrollTo(0, scrolledTo.get(hash) ?? 0);
    pageArea.focus({ preventScroll: true });
  }
  if (isNew && !scrolledTo.has(hash)) pageArea.querySelector("[data-reveal]")?.scrollIntoView();
  const isTyping = document.activeElement?.matches("input, select");
  if (shown.hash !== hash && !isTyping) pageArea.querySelector("[data-focus]")?.focus();
  noteVisit(route);
  Object.assign(shown, { hash, path, at: Date.now() });
}

/** What was last known about this page is worth more than an error. Returns what marks it. */
function showFailure(failure, route) {
  if (!(failure instanceof Refused)) console.error(failure);
  forgetAnswers();
  if (shown.hash !== undefined && shown.path === pathOf(route)) {
    pageArea.classList.add("outdated");
    return staleNotice(failure, shown.at, shown.hash !== location.hash);
  }
  showPage(failurePage(failure), route);
  shown.hash = undefined;
  return undefined;
}

function refresh() {
  if (document.hidden) return;
  forgetAnswers();
  show();
}

/** Leaves the sign-in form alone: its reader may be away to fetch the token. */
function redraw() {
  if (!document.hidden && !isSignedOut()) show();
}

function startAfresh() {
  signOutFailure = undefined;
  Object.assign(shown, { session: undefined, summary: undefined, hash: undefined });
  refresh();
}

async function signOut() {
  try {
    await request("session", { method: "DELETE" });
    startAfresh();
  } catch (failure) {
    signOutFailure = failure;
    refresh();
  }
}

addEventListener("hashchange", show);
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(redraw, RESIZED_MS);
});
document.addEventListener("visibilitychange", redraw);
followKeys();
followTips();
show();

// Light or dark follows the system until the reader chooses.

const KEY = "fleetstream-theme";
const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

root.dataset.theme = localStorage.getItem(KEY) ?? "";

export function switchTheme() {
  const wanted = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
  root.dataset.theme = wanted === systemTheme() ? "" : wanted;
  localStorage.setItem(KEY, root.dataset.theme);
}

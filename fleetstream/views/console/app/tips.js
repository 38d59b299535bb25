// Shows the label of the chart point or the cell that is under the pointer, or has the focus.

const GAP_PX = 8;
const tip = document.getElementById("tip");

export function followTips() {
  for (const type of ["pointerover", "focusin"]) addEventListener(type, showTip);
  for (const type of ["focusout", "hashchange", "wheel"]) addEventListener(type, hideTip);
  addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
}

function hideTip() {
  tip.hidden = true;
}

function showTip({ target }) {
  const source = target.closest?.("[data-tip]");
  if (!source) return hideTip();
  tip.textContent = source.ariaLabel;
  tip.hidden = false;
  const box = source.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - GAP_PX;
  const left = Math.min(furthest, box.left + (box.width - tip.offsetWidth) / 2);
  const above = box.top - tip.offsetHeight - GAP_PX;
  tip.style.left = `${scrollX + Math.max(GAP_PX, left)}px`;
  tip.style.top = `${scrollY + (above > 0 ? above : box.bottom + GAP_PX)}px`;
}

/** The attributes of something that has a tip, inside an area that arrows move through. */
export const tipped = (...lines) => ({
  "data-tip": true,
  "aria-label": lines.filter(Boolean).join("\n"),
  tabindex: -1,
});

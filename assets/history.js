// A click on a history's chart opens the nearest point, since points that lie close cover each other.
/* global all */

/** In pixels. */
const POINT_REACH = 28;

/** @param {SVGSVGElement} chart @param {MouseEvent} event */
function nearestPoint(chart, { clientX, clientY }) {
  const distances = /** @type {SVGAElement[]} */ (all("a", chart)).map((link) => {
    const { x, y, width, height } = link.getBoundingClientRect();
    return { link, distance: Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY) };
  });
  return distances.filter(({ distance }) => distance <= POINT_REACH).sort((a, b) => a.distance - b.distance)[0]?.link;
}

for (const chart of /** @type {SVGSVGElement[]} */ (all("#over-time svg"))) {
  /** The styles then let only this point take the pointer, from all around it. @param {SVGAElement | undefined} point */
  const aimAt = (point) => all("a", chart).forEach((link) => link.classList.toggle("nearest", link === /** @type {Element} */ (point)));
  chart.addEventListener("pointermove", (event) => aimAt(nearestPoint(chart, event)));
  chart.addEventListener("pointerleave", () => aimAt(undefined));
  // A finger does not hover first. A key's click has no position.
  chart.addEventListener("click", (event) => {
    const point = event.detail ? nearestPoint(chart, event) : undefined;
    if (!point || point.contains(/** @type {Node} */ (event.target))) return;
    event.preventDefault();
    location.href = point.href.baseVal;
  });
}

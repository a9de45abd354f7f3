// Small helpers for pages and their addresses.
/* exported one, all, make, dataIn, query, remember */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} within
 * @returns {T}
 */
function one(selector, within = document) {
  return /** @type {T} */ (within.querySelector(selector));
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} within
 * @returns {T[]}
 */
function all(selector, within = document) {
  return /** @type {T[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Strings become text nodes, so users' text never becomes markup.
 * @param {string} tag @param {Record<string, string>} attributes @param {...(Node | string)} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  // A line may break between the words of a path or of `vllm_nvfp4`, and so need not break within one.
  const breakable = (/** @type {string} */ text) => text.split(/(?<=[_/])(?=\p{L}{3})/u).flatMap((piece, place) => (place ? [document.createElement("wbr"), piece] : [piece]));
  element.append(...children.flatMap((child) => (typeof child === "string" && tag !== "option" ? breakable(child) : [child])));
  return element;
}

/** @param {Element} script */
function dataIn(script) {
  return JSON.parse(script.textContent ?? "null");
}

// A browser leaves the focus where it is if a part of it shows, or if it lies under a sticky column.
addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(".sm-scroll :focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

function query() {
  return new URLSearchParams(location.search);
}

/**
 * Keeps a choice in the address, so that it survives a reload and can be shared.
 * @param {string} name @param {...string} values
 */
function remember(name, ...values) {
  const url = new URL(location.href);
  url.searchParams.delete(name);
  for (const value of values.filter(Boolean)) url.searchParams.append(name, value);
  if (url.href !== location.href) history.replaceState(null, "", url);
}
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

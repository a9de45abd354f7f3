// @ts-check
// The rule for embeds: in a column of 600 px, no figure or caution is cut off, faded or smaller than 11 px.
import fs from "node:fs";
import path from "node:path";

/** @typedef {{ address: string, width: number, height: number }} Embed */

/**
 * Every iframe, picture and badge of a site, each with the room that its snippet gives it.
 * @param {string} site
 * @returns {Embed[]}
 */
export function embedsOf(site) {
  const files = fs.readdirSync(site, { recursive: true, encoding: "utf8" }).sort();
  return files.filter((file) => /(embed\.html|\.svg)$/.test(file)).map((address) => {
    if (address.endsWith(".svg")) return { address, width: 600, height: 600 };
    const page = fs.readFileSync(path.join(site, path.dirname(address), "index.html"), "utf8");
    // With tabs, embed.html is the first tab's, whose snippet comes first.
    const name = address.endsWith("/embed.html") ? "embed[\\w.-]*\\.html" : path.basename(address);
    return { address, width: 600, height: Number(new RegExp(`${name}.*? height=&#34;(\\d+)`).exec(page)?.[1] ?? 0) };
  });
}

/**
 * Runs in a page at the top of the site, and says what is wrong with each embed.
 * @param {Embed[]} embeds
 */
export async function breaches(embeds) {
  const SMALLEST = 11;

  /** @param {DOMRect} inner @param {DOMRect} outer */
  const liesWithin = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1;

  /** @param {Document} page @param {Embed} room */
  function* ofPage(page, room) {
    const { scrollWidth, scrollHeight } = page.documentElement;
    if (scrollWidth > room.width || scrollHeight > room.height) yield `needs ${scrollWidth} × ${scrollHeight}, has a height of ${room.height}`;
    for (const table of page.querySelectorAll(".sm-scroll")) {
      if (table.scrollWidth > table.clientWidth) yield "a table scrolls, and so fades at its edge";
    }
    const firstFigure = page.querySelector("table")?.getBoundingClientRect().top ?? Infinity;
    if ((page.querySelector(".cautions")?.getBoundingClientRect().bottom ?? 0) > firstFigure) yield "cautions stand under the figures";
    const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
    const range = page.createRange();
    while (walker.nextNode()) {
      const { parentElement: element, textContent: text } = walker.currentNode;
      if (!element || !text?.trim()) continue;
      range.selectNodeContents(walker.currentNode);
      const holder = element.closest("td, th, p, li, h1") ?? page.body;
      if (parseFloat(getComputedStyle(element).fontSize) < SMALLEST) yield `"${text}" is too small`;
      if (!liesWithin(range.getBoundingClientRect(), holder.getBoundingClientRect())) yield `"${text}" is cut off`;
    }
  }

  /** @param {Document} picture @param {Embed} room */
  function* ofPicture(picture, room) {
    const edge = picture.documentElement.getBoundingClientRect();
    const scale = Math.min(1, room.width / edge.width);
    const texts = [...picture.querySelectorAll("text")].map((text) => ({ text, box: text.getBoundingClientRect() }));
    const tiles = [...picture.querySelectorAll("rect")].map((tile) => tile.getBoundingClientRect()).filter((box) => box.height > 16);
    for (const [index, { text, box }] of texts.entries()) {
      const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
      const holder = tiles.findLast((tile) => tile.left < x && x < tile.right && tile.top < y && y < tile.bottom) ?? edge;
      const covers = (/** @type {DOMRect} */ other) => other.top < y && y < other.bottom && other.left < box.right - 1 && box.left < other.right - 1;
      if (parseFloat(getComputedStyle(text).fontSize) * scale < SMALLEST) yield `"${text.textContent}" is too small`;
      if (!liesWithin(box, holder) || box.bottom > edge.bottom) yield `"${text.textContent}" is cut off`;
      if (texts.slice(0, index).some((other) => covers(other.box))) yield `"${text.textContent}" overprints another text`;
    }
  }

  const frame = document.createElement("iframe");
  frame.style.cssText = "position: fixed; top: 0; left: 0; border: 0";
  document.body.replaceChildren(frame);
  /** @type {string[]} */
  const found = [];
  for (const embed of embeds) {
    await new Promise((loaded) => Object.assign(frame, { width: 600, height: embed.height, onload: loaded, src: embed.address }));
    const shown = frame.contentDocument;
    const check = embed.address.endsWith(".svg") ? ofPicture : ofPage;
    const faults = shown?.querySelector("text, .speedmatrix") ? [...check(shown, embed)] : ["did not load"];
    found.push(...faults.slice(0, 2).map((fault) => `${embed.address}: ${fault}`));
  }
  return found;
}

// What a phone, a keyboard and a printer make of the pages that are hard to lay out.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { shapes } from "./shapes.js";
import { PHONE, build, cell, fromDisk, result, visit } from "./support.js";

const results = shapes();
const slow = [1, 2, 4, 8, 16].map((load) => cell(131072, load, 0.04 * load, { tbt_ms: 98765.4, ttft_ms: 87654321, power_w: 1234567.8 }));
fs.writeFileSync(`${results}/slow.json`, JSON.stringify(result("slow", slow, { hardware: { price_per_hour: 98 } })));
fs.writeFileSync(`${results}/vllm_community_nvfp4_nomtp.json`, JSON.stringify(result("tuned", [cell(0, 1, 123456)])));
const site = build(results);
const base = fromDisk(site);
const RANKING = "index.html?phase=decode&context=0&load=1&metric=total";

/** Short words that are broken over two lines, and text that is wider than its tile or card. Runs in the page. */
function flaws(within) {
  const found = new Set();
  const texts = document.createTreeWalker(document.querySelector(within), NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const owner = text.parentElement;
    if (!owner.checkVisibility() || owner.closest("svg, pre, code, select")) continue;
    const tile = owner.closest("td, th, .card, .stats p")?.getBoundingClientRect();
    for (const { 0: word, index } of text.data.matchAll(/[A-Za-z0-9]+(?:[.,][0-9]+)*/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const lines = [...range.getClientRects()].filter((line) => line.width > 0);
      // A path or a version may be longer than any line.
      const isShort = !text.data.split(" ").some((whole) => whole.length > 30 && whole.includes(word));
      if (isShort && lines.some((line) => line.top !== lines[0].top)) found.add(`broken: ${word}`);
      if (tile && lines.some((line) => line.left < tile.left - 1 || line.right > tile.right + 1)) found.add(`outside: ${word}`);
    }
  }
  return [...found];
}

test("at 390 px no word is broken and no figure leaves its tile", () => visit(base, "index.html", PHONE, async (page) => {
  const found = {};
  const pages = fs.readdirSync(site, { recursive: true }).filter((name) => /(index|embed)\.html$/.test(name));
  for (const address of [...pages, RANKING]) {
    await page.goto(base + address);
    if (address === RANKING) await page.locator("#ranks table").first().waitFor();
    const own = await page.evaluate(flaws, "main");
    for (const metric of await page.locator("#decode .switch input").all()) {
      await metric.evaluate((radio) => (radio.checked = true));
      own.push(...(await page.evaluate(flaws, "#decode table")));
    }
    if (own.length) found[address] = [...new Set(own)].join(", ");
  }
  assert.deepEqual(found, {});
}));

test("the focus in a matrix is never behind its sticky column", () => visit(base, "runs/wide/index.html", { viewport: { width: 800, height: 900 } }, async (page) => {
  await page.locator("#decode td > button").nth(13).focus();
  for (let presses = 0; presses < 13; presses++) {
    await page.keyboard.press("Shift+Tab");
    const [cell, name] = await Promise.all([page.locator(":focus").boundingBox(), page.locator("#decode tbody th").first().boundingBox()]);
    assert.ok(cell.x >= name.x + name.width, `after ${presses} presses`);
  }
}));

test("on paper every row of a long table shows, and every tab of a study", () => visit(base, "runs/sweep/index.html", { viewport: { width: 720, height: 900 } }, async (page) => {
  const hidden = () => page.$$eval(".sm-scroll", (boxes) => boxes.filter((box) => {
    return !box.checkVisibility() || box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  }).map((box) => box.ariaLabel));
  await page.emulateMedia({ media: "print" });
  assert.equal(await page.locator("#measurements tbody tr:visible").count(), 400);
  assert.deepEqual(await hidden(), []);
  await page.goto(`${base}studies/wide/index.html`);
  assert.deepEqual(await hidden(), []);
}));

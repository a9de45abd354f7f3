// @ts-check
// The main pages in the Firefox named by FIREFOX, or Debian's. Playwright drives only a Firefox of its own making.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { breaches, embedsOf } from "./column.js";
import { shapes } from "./shapes.js";
import { build, underPrefix } from "./support.js";

const site = build(shapes());
const base = await underPrefix(site);
const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr", timeout: 120_000 });
after(() => browser.close());

/**
 * An error in a script, or a page that scrolls sideways, fails the test.
 * @param {string} address
 * @param {(page: import("puppeteer-core").Page, texts: (selector: string) => Promise<string[]>) => Promise<void>} check
 */
async function open(address, check) {
  const page = await browser.newPage();
  /** @type {unknown[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.setViewport({ width: 1280, height: 900 });
  await page.goto(base + address);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await check(page, (selector) => page.$$eval(selector, (all) => all.map((part) => /** @type {HTMLElement} */ (part).innerText.replace(/\s+/g, " ").trim())));
  assert.deepEqual(errors, []);
  await page.close();
}

test("Firefox: the front page searches", () => open("index.html", async (page, texts) => {
  await page.type("[name=q]", "onecolumn");
  assert.deepEqual(await texts(".runs tbody a"), ["one-column"]);
}));

test("Firefox: a run switches its metric and opens a cell's details", () => open("runs/sample/index.html", async (page, texts) => {
  assert.equal((await texts("#decode button"))[0], "212.0 37 ms TTFT");
  await page.click("[name=decode][value=tbt]");
  assert.equal((await texts("#decode button"))[0], "4.7 ms 212.0 tok/s");
  await page.click("#decode button");
  assert.match((await texts(":popover-open"))[0], /^1 request at 8K context Valid Total tok\/s 212.0/);
}));

test("Firefox: a study shows its table, its winner and its chart", () => open("studies/batch/index.html", async (page, texts) => {
  const [slower, faster] = await texts("table.study tbody tr");
  assert.match(slower, /^512 50.0 [^★]*150.0[^★]*$/);
  assert.match(faster, /^1,?024 .*★.*60.0 .*★.*190.0/);
  const chart = await page.$eval(".plot svg", (svg) => ({ width: svg.getBoundingClientRect().width, text: svg.textContent }));
  assert.ok(chart.width > 300);
  assert.match(chart.text ?? "", /1,?024\s+2 of 2 ★[^]*512\s+0 of 2/);
}));

test("Firefox: every iframe, picture and badge fits its column", () => open("404.html", async (page) => {
  assert.deepEqual(await page.evaluate(breaches, embedsOf(site)), []);
}));

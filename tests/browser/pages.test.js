// Every kind of page, from disk and under a prefix, in light and dark, on a desktop and a phone.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PHONE, assertAccessible, assertFits, build, cell, folder, fromDisk, repository, result, speedmatrix, texts, underPrefix, visit } from "./support.js";

const gap = (load, status) => ({ phase: "decode", context_tokens: 0, concurrency: load, status, reason: "a reason" });
const setup = { hardware: { gpu: "L4", gpu_count: 2, price_per_hour: 2 }, engine: { name: "vllm" } };
const results = folder({
  "single.json": result("m", [cell(0, 1, 50)], { ...setup, date: "2026-01-01" }),
  "later.json": result("m", [cell(0, 1, 40)], { ...setup, engine: { name: "vllm", version: "2" }, date: "2026-02-01", tags: ["nightly"] }),
  "later.md": "# Notes\n\nSome `code`, a [link](https://example.org) and a table:\n\n| a | b |\n|---|---|\n| 1 | 2 |",
  "prefill.json": result("m", [cell(512, 1, 900, { phase: "prefill" }), { ...gap(1, "implausible"), phase: "prefill" }]),
  "failed.json": result("x".repeat(200), [gap(1, "failed")]),
  "statuses.json": result("m", [
    cell(0, 1, 50),
    cell(0, 2, 50, { status: "queued", reason: "one ran" }),
    cell(0, 3, 50, { phase: "end_to_end", status: "partial", reason: "one failed" }),
    ...["looped", "over_capacity", "not_run"].map((status, index) => gap(4 + index, status)),
  ]),
});
fs.cpSync(path.join(repository, "results"), results, { recursive: true });
const site = build(results);
const pages = fs.readdirSync(site, { recursive: true }).filter((name) => name.endsWith(".html"));
const served = await underPrefix(site);
const SAMPLE = "runs/lfm2.5-vl-3b/index.html";

for (const [name, base, options] of [
  ["from disk, light", fromDisk(site), { colorScheme: "light" }],
  ["under a prefix, dark, on a phone", served, { colorScheme: "dark", ...PHONE }],
]) {
  test(`every page is accessible and fits: ${name}`, () => visit(base, "index.html", options, async (page) => {
    assert.ok(pages.length >= 18);
    for (const address of pages) {
      await page.goto(base + address);
      await assertAccessible(page);
      await assertFits(page);
    }
  }));
}

test("without JavaScript, the switch, the details and the capacity all work", () => {
  return visit(fromDisk(site), SAMPLE, { javaScriptEnabled: false }, async (page) => {
    assert.equal((await texts(page, "#decode button"))[0], "212.0 37 ms TTFT");
    await page.getByLabel("Between tokens").check();
    assert.equal((await texts(page, "#decode button"))[0], "4.7 ms 212.0 tok/s");
    await page.locator("#decode button").nth(3).click();
    assert.match((await texts(page, ":popover-open"))[0], /8 requests at 8K context Looped The model kept repeating/);
    assert.deepEqual(await texts(page, ".capacity b"), ["16 requests", "32 requests", "32 requests"]);
  });
});

test("a cell's details open by pointer and keyboard", () => visit(served, SAMPLE, {}, async (page) => {
  const cells = page.locator("#decode button");
  await cells.nth(1).hover();
  assert.match((await texts(page, ":popover-open"))[0], /^2 requests at 8K context Valid Total tok\/s 404.0/);
  await page.mouse.move(0, 0);
  assert.deepEqual(await texts(page, ":popover-open"), []);
  await cells.nth(4).focus();
  await page.keyboard.press("Enter");
  assert.match((await texts(page, ":popover-open"))[0], /^16 requests/);
  await assertAccessible(page);
  await page.keyboard.press("Escape");
  assert.deepEqual(await texts(page, ":popover-open"), []);
}));

test("a cell's details open by touch, within the screen", () => visit(served, SAMPLE, PHONE, async (page) => {
  await page.locator("#decode button").nth(7).tap();
  const box = await page.locator(":popover-open").boundingBox();
  assert.ok(box.x >= 0 && box.x + box.width <= 390);
}));

test("the chosen metric survives a reload", () => visit(fromDisk(site), SAMPLE, {}, async (page) => {
  await page.getByLabel("Total", { exact: true }).press("ArrowRight");
  await page.goto(page.url());
  assert.equal((await texts(page, "#decode button"))[0], "212.2 37 ms TTFT");
}));

test("the command and the snippets can be copied", () => {
  return visit(served, SAMPLE, { permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
    const copy = async (selector) => {
      await page.locator(`${selector} button`).first().click();
      await page.locator(`${selector} button`, { hasText: "Copied" }).waitFor();
      return page.evaluate(() => navigator.clipboard.readText());
    };
    assert.match(await copy("#command"), /^env SGLANG.*--api-key <redacted>$/);
    assert.ok((await copy("#embed")).includes(`(${served}runs/lfm2.5-vl-3b/matrix.svg)`));
  });
});

test("on paper, no table is cut off", () => visit(fromDisk(site), SAMPLE, { viewport: { width: 720, height: 900 } }, async (page) => {
  await page.emulateMedia({ media: "print" });
  await assertFits(page);
}));

test("the embed page fits 360 px and follows ?theme", () => {
  const options = { viewport: { width: 360, height: 600 }, colorScheme: "light" };
  return visit(served, "runs/lfm2.5-vl-3b/embed.html?theme=dark", options, async (page) => {
    await assertFits(page);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(21, 26, 33)");
    assert.equal(await page.locator("h1 a").getAttribute("href"), "index.html");
  });
});

test("the HTML fragment and its host do not restyle each other", async () => {
  const fragment = speedmatrix("show", path.join(results, "lfm2.5-vl-3b.json"), "--format", "html");
  const own = '<table id="own" class="tiles"><tr><td class="h7 warn">own</td></tr></table>';
  const hostile = "<style>#host td, #host b, #host p { color: red !important; padding: 40px; font-size: 40px; display: inline }</style>";
  const page = (...parts) => `<!doctype html><meta charset="utf-8"><main id="host">${parts.join("")}</main>`;
  const root = folder({ "plain.html": page(fragment, own), "hostile.html": page(hostile, fragment), "alone.html": page(own) });
  const looks = async (file, selector) => {
    let found;
    await visit(fromDisk(root), file, {}, async (tab) => {
      found = await tab.locator(selector).first().evaluate((element) => [element.offsetWidth, element.offsetHeight, getComputedStyle(element).color]);
    });
    return found;
  };
  assert.deepEqual(await looks("hostile.html", ".speedmatrix tbody b"), await looks("plain.html", ".speedmatrix tbody b"));
  assert.deepEqual(await looks("plain.html", "#own td"), await looks("alone.html", "#own td"));
});

test("all text of the SVG lies within it, whatever its script", () => {
  const root = folder({ "run.json": result("WWW 通义千问 ".repeat(30), [cell(0, 1, 50), { ...gap(2, "failed"), reason: "MW@%".repeat(70) }]) });
  speedmatrix("show", path.join(root, "run.json"), path.join(results, "lfm2.5-vl-3b.json"), "--format", "svg", "--out", path.join(root, "run.svg"));
  return visit(fromDisk(root), "run.svg", {}, async (page) => {
    const outside = await page.evaluate(() => [...document.querySelectorAll("text")]
      .filter((text) => text.getBBox().x + text.getBBox().width > document.documentElement.width.baseVal.value)
      .map((text) => text.textContent));
    assert.deepEqual(outside, []);
  });
});

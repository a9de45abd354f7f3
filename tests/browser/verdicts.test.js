// @ts-check
// Capacity, rankings, comparisons and histories as a reader uses them.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PHONE, assertAccessible, assertFits, build, cell, folder, fromDisk, result, texts, visit } from "./support.js";

/** @param {string} value */
const streaming = (value) => ({ tool: "t", options: [{ name: "Streaming", value }] });

/** @param {number} context @param {number} speed @param {object} more */
const near = (context, speed, more = {}) => result("near", [cell(context, 1, speed)], { hardware: { gpu: "H100" }, method: streaming("Yes"), ...more });

/** @param {number} day @param {string} quantization @param {number} speed */
const dated = (day, quantization, speed) => result("old", [cell(8192, 1, speed), cell(8192, 16, speed * 9), cell(8192, 1, 9000, { phase: "prefill" })], {
  model: { id: "old", quantization }, date: `2026-03-0${day}`, hardware: { gpu: "L4" }, engine: { name: "vllm", version: `0.${day}` },
});

const site = build(folder({
  "loads.json": result("loads", [
    cell(1024, 1, 90, { ttft_p95_ms: 300 }),
    cell(1024, 8, 400, { phase: "end_to_end", ttft_p95_ms: 5000 }),
    cell(1024, 16, 320, { phase: "end_to_end", ttft_ms: 3000, ttft_p95_ms: 9000 }),
  ]),
  "a.json": near(32768, 100, { title: "Stock" }),
  "b.json": near(32000, 150, { title: "Tuned" }),
  "c.json": near(32700, 140),
  "odd.json": near(32800, 130, { method: streaming("No") }),
  ...Object.fromEntries([1, 2, 3].flatMap((day) => [[`bf16-${day}.json`, dated(day, "BF16", 110 - day * 10)], [`fp8-${day}.json`, dated(day, "FP8", 160)]])),
}));
const disk = fromDisk(site);

test("one pair of targets serves both phases, and an empty one is no limit", () => visit(disk, "runs/loads/index.html", {}, async (page) => {
  const answer = async () => (await texts(page, ".capacity b")).join();
  assert.equal(await answer(), "8 requests");
  await page.getByLabel("Which TTFT").selectOption("p95");
  assert.deepEqual(await texts(page, ".capacity small"), ["90.0 tok/s each. 8 misses TTFT p95 (5,000 ms, end to end)."]);
  await page.getByLabel("Longest TTFT").fill("2");
  assert.equal(await answer(), "None");
  await page.getByLabel("Longest TTFT").press("Backspace");
  assert.equal(await answer(), "8 requests");
  await page.getByLabel("Least tok/s").clear();
  await page.reload();
  assert.equal(await answer(), "16 requests");
  assert.equal(await page.getByLabel("Least tok/s").inputValue(), "");
  assert.equal(await page.locator("[data-cell].meets").count(), 3);
  await assertAccessible(page);
}));

test("without JavaScript, the targets do not look editable", () => visit(disk, "runs/loads/index.html", { javaScriptEnabled: false }, async (page) => {
  assert.match(await page.locator(".capacity noscript p").innerText(), /needs JavaScript/);
  assert.equal(await page.getByLabel("Least tok/s").evaluate((field) => getComputedStyle(field).borderTopWidth), "0px");
}));

test("near contexts share a ranking, which gives their lengths and names the odd run", () => {
  return visit(disk, "index.html?phase=decode&context=32700&load=1&metric=total", {}, async (page) => {
    await page.locator("#ranks table").waitFor();
    assert.deepEqual(await texts(page, "#ranking [name=context] option"), ["1K (1)", "8K (6)", "32K (4)"]);
    assert.deepEqual(await texts(page, "#ranks td.number"), ["150.0", "140.0", "130.0", "100.0"]);
    assert.match((await texts(page, "#ranks tbody tr"))[0], /context of 32,000 tokens/);
    assert.deepEqual(await texts(page, "#ranks .caveat"), ["Methods differ: near on H100 (odd) was not measured like the rest of this list."]);
    await assertAccessible(page);
  });
});

test("a filter leaves the ranking's choice alone", () => visit(disk, "index.html?phase=decode&context=8192&load=16&metric=total", {}, async (page) => {
  await page.locator("#ranks table").waitFor();
  await page.locator("#filters [name=hardware]").selectOption("H100");
  await page.getByText("None of these runs has a valid cell for this choice (sustained decode, 8K context, 16 requests, Total tok/s).").waitFor();
  await page.locator("#filters [name=hardware]").selectOption("L4");
  await page.locator("#ranks table").waitFor();
  assert.equal((await texts(page, "#ranks td.number"))[0], "★ 1,440.0");
  await page.locator("#ranking [name=phase]").selectOption("prefill");
  await page.getByRole("columnheader", { name: "Prompt tok/s" }).waitFor();
}));

test("a comparison goes by titles, and shows what is left of an old link", () => visit(disk, "compare/index.html?run=a&run=gone&run=b", PHONE, async (page) => {
  await page.locator(".compared").waitFor();
  assert.deepEqual(await texts(page, "h1"), ["Tuned against Stock"]);
  assert.match(await page.locator("#comparison .caveat").innerText(), /no run called gone/);
  assert.equal((await texts(page, ".changes tbody td"))[0], "+50.0% 100.0 to 150.0 better");
  await assertAccessible(page);
  await assertFits(page);
  await page.goto(`${disk}compare/index.html?run=a&run=gone`);
  await page.getByRole("link", { name: "Stock" }).waitFor();
}));

test("on a phone, a history keeps each change in view, and a point opens its run", () => visit(disk, "runs/bf16-1/index.html", PHONE, async (page) => {
  await page.locator("#history a").click();
  await page.locator(".steps").first().waitFor();
  assert.ok(page.url().includes(fs.readdirSync(path.join(site, "history")).filter((name) => name.startsWith("old-"))[0]));
  const edges = await page.locator(".steps .pill").evaluateAll((pills) => pills.map((pill) => pill.getBoundingClientRect().right));
  assert.ok(edges.length >= 12 && edges.every((edge) => edge <= PHONE.viewport.width), `${edges}`);
  await assertAccessible(page);
  await assertFits(page);
  await page.getByRole("link", { name: "BF16, 2026-03-02: 90.0 tok/s" }).click();
  await page.waitForURL(/runs\/bf16-2\//);
}));

test("a click on a history's chart opens the nearest point, however close the others are", () => {
  const files = ["BF16", "FP8", "NVFP4", "AWQ"].flatMap((quantization, line) => [1, 2, 3].map((day) => {
    return [`${quantization.toLowerCase()}-${day}.json`, dated(day, quantization, 100 + (line % 2))];
  }));
  const crowded = build(folder(Object.fromEntries(files)));
  const address = `history/${fs.readdirSync(path.join(crowded, "history")).find((name) => name.startsWith("old-"))}/index.html`;
  return Promise.all([{}, PHONE].map((options) => visit(fromDisk(crowded), address, options, async (page) => {
    const points = page.locator("#over-time .card:first-child a:visible");
    assert.equal(await points.count(), 12);
    for (let point = 0; point < 12; point += options === PHONE ? 5 : 1) {
      await points.nth(point).scrollIntoViewIfNeeded();
      const [link, box] = [await points.nth(point).getAttribute("href"), await points.nth(point).evaluate((it) => it.getBoundingClientRect().toJSON())];
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      await (options === PHONE ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
      await page.waitForURL(/runs\//);
      assert.ok(page.url().endsWith(link?.slice("../..".length) ?? ""), `${link} led to ${page.url()}`);
      await page.goBack();
    }
    const last = await points.last().evaluate((it) => it.getBoundingClientRect().toJSON());
    await page.mouse.click(last.x + last.width / 2, last.y + 22);
    await page.waitForURL(/runs\/.*-3\//);
  }))).then(() => {});
});

test("picked runs are named by what differs, and three stand side by side", () => visit(disk, "compare/index.html?run=bf16-1&run=bf16-3&run=fp8-1", PHONE, async (page) => {
  await page.locator(".compared").waitFor();
  assert.deepEqual(await texts(page, ".changes section:first-child thead th"), ["Cell", "BF16 · version 0.1", "BF16 · version 0.3", "FP8 · version 0.1"]);
  assert.equal((await texts(page, ".changes tbody tr"))[0], "Decode 8K × 1 100.0 80.0 −20.0% worse 160.0 +60.0% better");
  await assertAccessible(page);
  await assertFits(page);
}));

test("a ranking's switch of phase goes from decode at a depth to prefill on top of it", () => {
  /** @param {number} threads */
  const bench = (threads) => [0, 32768].flatMap((depth) => [[2048, 0], [0, 32]].map(([prompt, output]) => ({
    build_commit: "0a1b2c3", build_number: 7000, model_filename: "wren.gguf", n_threads: threads, n_depth: depth, n_prompt: prompt, n_gen: output,
    avg_ts: (prompt ? 900 : 50) / (depth ? 2 : 1) + threads, stddev_ts: 0.1,
  })));
  const deep = fromDisk(build(folder({ "a.json": bench(4), "b.json": bench(8) })));
  return visit(deep, "index.html?phase=decode&context=32768", {}, async (page) => {
    await page.locator("#ranks table").waitFor();
    for (const [phase, head, context] of [["prefill", "Prompt tok/s", "2K on top of 32K (2)"], ["decode", "Total tok/s", "32K (2)"]]) {
      await page.locator("#ranking [name=phase]").selectOption(phase);
      await page.locator("#ranks th", { hasText: head }).waitFor();
      assert.deepEqual(await page.locator("#ranking [name=context] :checked").allTextContents(), [context]);
    }
  });
});

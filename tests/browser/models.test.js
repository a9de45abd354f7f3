// @ts-check
// The front page and the pages of models and machines, in Chromium and Firefox. RESULTS and FOLDERS name real results
// to hold to the same rules: one folder, and several parted by colons.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { PHONE, assertAccessible, assertFits, build, cell, folder, fromDisk, result, texts, underPrefix, visit } from "./support.js";

const TITLE = "Speed tests of the machines in the cupboard under the stairs";
/** @type {Record<string, unknown>} */
const files = { "speedmatrix.toml": `[site]\ntitle = "${TITLE}"` };
for (const [model, size] of /** @type {const} */ ([["finch-8B-Q4_K_M", 5], ["finch-8B-Q8_0", 8], ["heron-70B-Q4_K_M", 40]])) {
  for (const [gpu, pace] of /** @type {const} */ ([["L40S", 400], ["T4", 160]])) {
    for (const [backend, share] of /** @type {const} */ ([["cuda", 1], ["vulkan", 0.8]])) {
      const speed = (pace * share) / size;
      const cells = [cell(0, 1, speed), cell(32768, 1, speed / 2), cell(0, 8, speed * 5), cell(512, 1, speed * 20, { phase: "prefill" })];
      const failed = [{ phase: "decode", context_tokens: 0, concurrency: 1, status: "failed", reason: "out of memory" }];
      files[`${gpu}/${model}_${backend}.json`] = result(model, gpu === "T4" && size > 16 ? failed : cells, { params: { gpu, backend, weights_gb: size } });
    }
  }
}
const generated = build(folder(files));
const real = [process.env.RESULTS, ...(process.env.FOLDERS ?? "").split(":")].flatMap((name) => (name ? [name] : []));
const sites = [["generated", generated], ...real.map((name) => [name, build(name)])];

/**
 * The front page, both lists, and the largest page of a model and of a machine.
 * @param {string} site
 */
function pagesOf(site) {
  const largest = (/** @type {string} */ kind) => {
    const pages = fs.readdirSync(path.join(site, kind)).map((name) => `${kind}/${name}/index.html`).filter((page) => fs.existsSync(path.join(site, page)));
    return pages.sort((a, b) => fs.statSync(path.join(site, b)).size - fs.statSync(path.join(site, a)).size).slice(0, 1);
  };
  return ["index.html", "models/index.html", "machines/index.html", ...largest("models"), ...largest("machines")];
}

const axe = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const firefox = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr", timeout: 120_000, protocolTimeout: 600_000 });
after(() => firefox.close());

for (const [name, site] of sites) {
  test(`Chromium, dark on a phone: the pages are accessible and fit: ${name}`, () => {
    return visit(fromDisk(site), "models/index.html", { colorScheme: "dark", ...PHONE }, async (page) => {
      for (const address of pagesOf(site)) {
        await page.goto(fromDisk(site) + address);
        await assertAccessible(page);
        await assertFits(page);
      }
    });
  });

  test(`Firefox, light on a desktop: the pages are accessible and fit: ${name}`, async () => {
    const [base, page] = [await underPrefix(site), await firefox.newPage()];
    /** @type {unknown[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.setViewport({ width: 1280, height: 900 });
    for (const address of pagesOf(site)) {
      await page.goto(base + address);
      await page.evaluate(axe);
      const found = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] }).then((all) => all.violations.map((one) => `${one.id}: ${one.nodes[0].html} ${one.nodes[0].failureSummary}`))");
      assert.deepEqual(found, [], address);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
    }
    assert.deepEqual(errors, []);
    await page.close();
  });
}

test("without JavaScript, a reader gets from the front page to a model's best setup and its failures", () => {
  return visit(fromDisk(generated), "index.html", { javaScriptEnabled: false }, async (page) => {
    assert.deepEqual(await texts(page, ".answer"), ["2 models of 5 to 40 GB on L40S and T4 decode at 10.0 to 80.0 tok/s for one user."]);
    await page.locator("#overview").getByRole("link", { name: "heron-70B" }).first().click();
    assert.match((await texts(page, ".answer"))[0], /^Fastest on L40S as Q4_K_M with cuda: 10.0 tok\/s/);
    assert.deepEqual(await texts(page, "td.fail"), ["Out of memory", "Out of memory"]);
  });
});

test("the keyboard skips to the list of runs", () => visit(fromDisk(generated), "index.html", {}, async (page) => {
  for (const key of ["Tab", "Tab"]) await page.keyboard.press(key);
  assert.ok(((await page.locator(":focus").boundingBox())?.y ?? -1) >= 0);
  for (const key of ["Enter", "Tab"]) await page.keyboard.press(key);
  assert.equal(await page.locator(":focus").getAttribute("name"), "q");
}));

test("on a phone, the site's name, every link beside it and the first figure are whole", () => {
  return visit(fromDisk(generated), "index.html", PHONE, async (page) => {
    const cut = await page.locator("nav a:not(.past)").or(page.locator("#overview td.even").first())
      .evaluateAll((all) => all.filter((part) => part.scrollWidth > part.clientWidth || part.getBoundingClientRect().right > 390).map((part) => part.textContent));
    assert.deepEqual(cut, []);
    assert.deepEqual(await texts(page, ".brand"), [TITLE]);
  });
});

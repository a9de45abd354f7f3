// The controls of a table of several runs, in Chromium and in Firefox.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { executable } from "./chromium.js";
import { build, cell, folder, repository, result, underPrefix } from "./support.js";

const SPEEDS = {
  "finch-20b": { size: 12, cuda: 100, rocm: 90, vulkan: 89 },
  "finch-120b": { size: 63, cuda: 40, rocm: 15, vulkan: 50 },
  heron: { size: 4, cuda: 200, rocm: 199, vulkan: 150 },
  wren: { size: 30, cuda: 60, rocm: 70, vulkan: 30 },
};
const BACKENDS = ["cuda", "rocm", "vulkan"];
const STUDY = '[[study]]\nname = "B"\nrows = ["model"]\ncolumns = ["backend"]\n';

const small = folder({
  ...Object.fromEntries(Object.entries(SPEEDS).flatMap(([model, speeds]) => BACKENDS.map((backend) => {
    const params = { backend, weights_gb: speeds.size, flash: model === "wren" || backend === "cuda" };
    return [`${model}-${backend}.json`, result(model, [cell(0, 1, speeds[backend]), cell(0, 8, 4 * speeds[backend])], { params })];
  }))),
  "speedmatrix.toml": `${STUDY}tabs = ["concurrency"]\nshow = ["weights_gb"]`,
});
const large = folder({
  ...Object.fromEntries(Array.from({ length: 24 * 18 }, (_, index) => {
    const [model, backend] = [`Finch3.5-${Math.floor(index / 18)}B-A17B-Instruct`, `rocm-7.${index % 18}_nightly`];
    return [`${model}_${backend}.json`, result(model, [cell(0, 1, 1000 + ((index * 397) % 3000))], { params: { backend } })];
  })),
  "speedmatrix.toml": `[site]\nauto_studies = false\n${STUDY}`,
});
const smallSite = build(small);
const PAGE = "studies/b/index.html";
const scripted = fs.readFileSync(path.join(smallSite, PAGE), "utf8");
fs.writeFileSync(path.join(smallSite, "studies/b/plain.html"), scripted.replace(/<script defer.*?<\/script>/, ""));
const measuredSite = build(path.join(repository, "results"));
const [smallBase, largeBase, measuredBase] = await Promise.all([smallSite, build(large), measuredSite].map(underPrefix));
const axe = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

const BROWSERS = {
  Chromium: { browser: "chrome", executablePath: executable(), args: ["--no-sandbox"] },
  Firefox: { browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" },
};

/** The text of what shows, on one line each. */
function shown(page, selector) {
  return page.$$eval(selector, (all) => all.filter((part) => part.checkVisibility()).map((part) => part.innerText.replace(/\s+/g, " ").trim()));
}

/** Clicks what shows and has this text. */
async function press(page, selector, text) {
  const found = await page.evaluateHandle((selector, text) => {
    return [...document.querySelectorAll(selector)].find((part) => part.checkVisibility() && part.innerText.trim().startsWith(text));
  }, selector, text);
  await found.click();
}

async function back(page) {
  await page.evaluate(() => new Promise((resolve) => {
    addEventListener("popstate", () => setTimeout(resolve), { once: true });
    history.back();
  }));
}

async function assertAccessible(page) {
  await page.evaluate(`${axe};0`);
  const violations = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  });
  assert.deepEqual(violations, [], page.url());
}

/** Whether all of the element is on the screen, with nothing on top of it. */
function isInView(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return [[left + 6, top + 4], [right - 6, bottom - 4]].every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
}

for (const [name, options] of Object.entries(BROWSERS)) describe(name, () => {
  let browser;
  before(async () => (browser = await puppeteer.launch({ ...options, timeout: 120_000 })));
  after(() => browser.close());

  const check = (title, address, body, width = 1280) => test(title, async () => {
    const [page, errors] = [await browser.newPage(), []];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.setViewport({ width, height: 800 });
    await page.goto(address);
    await body(page);
    assert.deepEqual(errors, []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
    await page.close();
  });

  check("a search matches words from their start, and Back undoes it in one step", smallBase + PAGE, async (page) => {
    await page.type("[type=search]", "finch 20b");
    assert.deepEqual(await shown(page, "tbody th"), ["finch-20b"]);
    assert.deepEqual(await shown(page, "tfoot tr"), ["Best or tied 1 of 1 0 of 1 0 of 1"]);
    await page.type("[type=search]", "x");
    assert.deepEqual(await shown(page, ".shown span"), ["No row matches."]);
    await back(page);
    assert.equal((await shown(page, "tbody th")).length, 4);
    assert.equal(await page.$eval("[type=search]", (input) => input.value), "");
  });

  check("stars, distances, winners and counts follow the columns in view", smallBase + PAGE, async (page) => {
    const atFirst = await shown(page, "table tr");
    await press(page, "summary", "Columns");
    await press(page, ".menu label", "cuda");
    await assertAccessible(page);
    assert.deepEqual(await shown(page, ":is(tbody, tfoot) tr"), [
      "finch-20b rocm +1 tied 12 GB ★ 90.0 ★ 89.0",
      "finch-120b vulkan 63 GB 15.0 3.3× lower ★ 50.0",
      "heron rocm 4 GB ★ 199.0 150.0 −25%",
      "wren rocm 30 GB ★ 70.0 30.0 2.3× lower",
      "Best or tied 3 of 4 2 of 4",
    ]);
    await press(page, ".menu label", "rocm");
    assert.equal((await shown(page, "tbody tr"))[0], "finch-20b vulkan no rival 12 GB 89.0");
    await page.keyboard.press("Escape");
    await press(page, "button", "Show all");
    assert.deepEqual(await shown(page, "table tr"), atFirst);
  });

  check("filters go by size, and by a key that differs from cell to cell", smallBase + PAGE, async (page) => {
    await page.select("[name='where.weights_gb']", "12");
    assert.deepEqual(await shown(page, "tbody th"), ["finch-20b", "heron"]);
    await back(page);
    await press(page, "summary", "More filters");
    await page.select("[name='where.flash']", "off");
    assert.deepEqual(await shown(page, "tbody .winner"), ["rocm +1 tied", "vulkan", "rocm"]);
    assert.deepEqual(await shown(page, "thead .figure"), ["rocm", "vulkan"]);
    await page.select("[name='where.flash']", "on");
    assert.deepEqual(await shown(page, "tbody .winner"), ["cuda no rival", "cuda no rival", "cuda no rival", "rocm"]);
  });

  check("a head sorts the best first, then the other way, then not at all", smallBase + PAGE, async (page) => {
    for (const order of ["heron finch-20b wren finch-120b", "finch-120b wren finch-20b heron", "finch-20b finch-120b heron wren"]) {
      await press(page, "th button", "cuda");
      assert.equal((await shown(page, "tbody th")).join(" "), order);
    }
    await press(page, "th button", "Weights");
    assert.deepEqual(await shown(page, "tbody .number"), ["4 GB", "12 GB", "30 GB", "63 GB"]);
  });

  check("a shared link has the tab and every choice, and Back leaves the tab", smallBase + PAGE, async (page) => {
    await page.type("[type=search]", "finch");
    await press(page, "th button", "vulkan");
    await press(page, "th button", "vulkan");
    await press(page, ".keys a", "8");
    const expected = ["finch-120b vulkan 63 GB 160.0 −20% 60.0 3.3× lower ★ 200.0", "finch-20b cuda 12 GB ★ 400.0 360.0 −10% 356.0 −11%"];
    await page.waitForFunction(() => document.activeElement.matches(".tab:target [aria-current]"));
    assert.deepEqual(await shown(page, "tbody tr"), expected);
    const other = await browser.newPage();
    await other.setViewport({ width: 1280, height: 800 });
    await other.goto(await page.evaluate(() => location.href));
    assert.deepEqual(await shown(other, "tbody tr"), expected);
    assert.equal(await other.evaluate(() => scrollY), 0);
    await other.close();
    await back(page);
    assert.deepEqual(await shown(page, "td.best"), ["★ 50.0", "★ 100.0"]);
  });

  check("without the script a shared tab opens, and stays open at its snippets", `${smallBase}studies/b/plain.html#tab-8-requests`, async (page) => {
    assert.deepEqual(await shown(page, ".table-tools"), []);
    assert.equal((await shown(page, "td.best"))[0], "★ 400.0");
    await press(page, "a", "Embed");
    assert.match((await shown(page, ".snippets"))[0], /embed-8-requests\.html/);
  });

  check("snippets have the site's address and a Copy button", `${smallBase + PAGE}?tab=8+requests`, async (page) => {
    await page.waitForSelector(".tab:target");
    assert.ok((await shown(page, ".snippets code"))[0].includes(`${smallBase}studies/b/table-8-requests.svg`));
    assert.deepEqual(await shown(page, ".snippets button"), ["Copy", "Copy", "Copy"]);
  });

  check("18 columns and the winner fit 1280 px, and the heads stay in view", largeBase + PAGE, async (page) => {
    await page.$eval(".sm-scroll", (box) => box.scrollIntoView());
    await page.$eval(".sm-scroll", (box) => box.scrollTo(0, box.scrollHeight));
    assert.deepEqual(await page.$eval(".sm-scroll", (box) => [box.scrollTop > 0, box.scrollWidth - box.clientWidth]), [true, 0]);
    assert.ok(await page.$eval("thead .figure:last-child", isInView));
    assert.ok(await page.$eval("tbody tr:last-child .winner", isInView));
  });

  check("the focus is never behind the names or the heads", largeBase + PAGE, async (page) => {
    await page.focus("tbody tr:last-child td:nth-last-child(12) a");
    await page.keyboard.down("Shift");
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press("Tab");
      assert.ok(await page.$eval(":focus", isInView), `after ${presses} presses`);
    }
    await page.keyboard.up("Shift");
  }, 800);

  check("on a phone the name and the winner need no sideways scroll", largeBase + PAGE, async (page) => {
    await page.$eval(".sm-scroll", (box) => box.scrollIntoView());
    assert.ok(await page.$eval("tbody th", isInView));
    assert.ok(await page.$eval("tbody .winner", isInView));
  }, 390);

  check("the studies of measured results are accessible", `${measuredBase}studies/index.html`, async (page) => {
    const studies = await page.$$eval(".brief h2 a", (links) => links.map((link) => link.href));
    assert.ok(studies.length >= 2);
    for (const study of studies) {
      await page.goto(study);
      await assertAccessible(page);
    }
  });
});

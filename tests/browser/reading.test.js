// @ts-check
// Pages and embeds can be read wherever they are shown. RESULTS names a real folder to hold to the same rules.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { breaches, embedsOf } from "./column.js";
import { shapes } from "./shapes.js";
import { PHONE, assertAccessible, assertFits, build, fromDisk, texts, underPrefix, visit } from "./support.js";

const generated = build(shapes());
const disk = fromDisk(generated);

for (const [name, site] of Object.entries({ generated, ...(process.env.RESULTS && { real: build(process.env.RESULTS) }) })) {
  const runs = fs.readdirSync(path.join(site, "runs"));

  test(`every iframe, picture and badge fits its column (${name} runs)`, async (context) => {
    const embeds = embedsOf(site);
    assert.ok(embeds.length >= 3 * runs.length);
    context.diagnostic(`${embeds.length} embeds of ${runs.length} runs`);
    await visit(await underPrefix(site), "404.html", {}, async (page) => assert.deepEqual(await page.evaluate(breaches, embeds), []));
  });

  test(`no two rows, headings or embeds read the same (${name} runs)`, async () => {
    await visit(await underPrefix(site), `index.html?rows=${runs.length}`, {}, async (page) => {
      /** @param {string} file @param {string} selector */
      const ofEachRun = (file, selector) => page.evaluate(({ addresses, selector }) => Promise.all(addresses.map(async (address) => {
        const html = await (await fetch(address)).text();
        return [...new DOMParser().parseFromString(html, "text/html").querySelectorAll(selector)].map((part) => part.textContent).join(" ");
      })), { addresses: runs.map((run) => `runs/${run}/${file}`), selector });
      /** @type {string[]} */
      const rows = await texts(page, ".runs tbody tr");
      for (const names of [rows, await ofEachRun("index.html", "h1"), await ofEachRun("embed.html", "h1, .sm-sub")]) {
        assert.equal(names.length, runs.length);
        assert.deepEqual(names.filter((text, index) => names.indexOf(text) < index), []);
      }
    });
  });
}

test("each layout is accessible and fits, in light on a desktop and in dark on a phone", async () => {
  const pages = ["one-cell/index", "one-column/index", "sweep/index", "sweep/embed", "marked/embed"].map((page) => `runs/${page}.html`);
  pages.push("index.html", ...["index", "batch/index", "batch/embed", "keys/index", "wide/index"].map((page) => `studies/${page}.html`));
  for (const options of [{ colorScheme: "light" }, { colorScheme: "dark", ...PHONE }]) {
    await visit(disk, "404.html", options, async (page) => {
      for (const address of pages) {
        await page.goto(disk + address);
        await assertAccessible(page);
        await assertFits(page);
      }
    });
  }
});

test("without JavaScript, the switch reaches every metric and statistic", () => {
  return visit(disk, "runs/one-column/index.html", { javaScriptEnabled: false }, async (page) => {
    for (const [label, figure] of [["Power", "1,332"], ["Acceptance", "67.6%"], ["TTFT", "100 ms 90.0 tok/s"], ["TTFT p95", "2,619 ms"]]) {
      await page.getByLabel(label, { exact: true }).check();
      assert.equal((await texts(page, "#decode button"))[0], figure);
    }
    assert.deepEqual(await texts(page, "#decode .head p"), ["p95 time to first token, lower is better"]);
  });
});

test("one column fills the page's width with bars and a chart", () => visit(disk, "runs/one-column/index.html", {}, async (page) => {
  const [section, bars, chart] = await Promise.all(["#decode", "#decode table", "#decode .charts"].map((part) => page.locator(part).boundingBox()));
  assert.ok(section && bars && chart && chart.x > bars.x + bars.width && bars.width + chart.width > 0.95 * section.width);
}));

test("on a phone, a cell's details leave half the screen free, and close", () => visit(disk, "runs/wide/index.html", PHONE, async (page) => {
  await page.locator("#decode button").first().tap();
  const details = await page.locator(":popover-open").boundingBox();
  assert.ok(details && details.y >= 400 && details.x >= 0 && details.x + details.width <= 390);
  const cell = await page.locator("#decode button").first().boundingBox();
  assert.ok(cell && cell.y + cell.height <= details.y);
  await page.getByRole("button", { name: "Close" }).tap();
  assert.equal(await page.locator(":popover-open").count(), 0);
}));

test("on a phone, the table of measurements shows the speed without scrolling", () => visit(disk, "404.html", PHONE, async (page) => {
  const FADE = 48;
  for (const run of ["sample", "wide", "marked"]) {
    await page.goto(`${disk}runs/${run}/index.html`);
    const head = await page.getByRole("columnheader", { name: "Total tok/s" }).boundingBox();
    const table = await page.locator("#measurements .sm-scroll").boundingBox();
    assert.ok(head && table && head.x + head.width <= table.x + table.width - FADE, run);
  }
}));

test("on paper, fourteen columns fold, and no figure overprints another", () => {
  return visit(disk, "runs/wide/index.html", { viewport: { width: 700, height: 900 } }, async (page) => {
    await page.emulateMedia({ media: "print" });
    await assertFits(page);
    const cells = await page.locator("#decode tbody td").evaluateAll((all) => all.map((cell) => ({
      overflows: cell.scrollWidth > cell.clientWidth,
      head: getComputedStyle(cell, "::before").content,
    })));
    assert.deepEqual(cells.filter((cell) => cell.overflows), []);
    assert.deepEqual([cells.length, cells[13].head], [42, '"8,192"']);
  });
});

test("the snippets explain their stand-in address, until the page knows the real one", async () => {
  await visit(disk, "runs/sample/index.html", {}, async (page) => assert.match(await page.locator("#embed").innerText(), /Replace YOUR-SITE with the site's public address/));
  await visit(await underPrefix(generated), "runs/sample/index.html", {}, async (page) => {
    assert.doesNotMatch(await page.locator("#embed").innerText(), /YOUR-SITE/);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "CSV" }).click()]);
    assert.equal(download.suggestedFilename(), "sample.csv");
  });
});

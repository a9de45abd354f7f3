// @ts-check
// The scripts against the cases that the binary's tests use.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { build, cell, folder, fromDisk, repository, result, texts, visit } from "./support.js";

/** @typedef {{ measurements: Record<string, unknown>[] }} Run */
/** @typedef {[requests: number | null, speedOrStatus: number | string, ttft?: number | null, more?: object]} Load */

/** @param {string} name */
const fixture = (name) => JSON.parse(fs.readFileSync(path.join(repository, "tests/fixtures", name), "utf8"));

test("capacity", () => {
  /** @type {{ cells: Load[], card: string }[]} */
  const cases = fixture("capacity.json");
  const measurements = cases.flatMap(({ cells }, context) => cells.map(([concurrency, speed, ttft, more]) => {
    const gap = { phase: "decode", context_tokens: context, status: speed, reason: "a reason" };
    return { ...(typeof speed === "string" ? gap : cell(context, 1, 100, { per_request_tok_s: speed, ttft_ms: ttft })), concurrency, ...more };
  }));
  // Built for other targets, so that every card has to be worked out again.
  const site = build(folder({ "run.json": result("m", measurements), "run.toml": "[capacity]\nmin_tok_s = 999\nmax_ttft_ms = 1" }));
  return visit(fromDisk(site), "runs/run/index.html?min-tok-s=30&max-ttft-ms=2000", {}, async (page) => {
    /** @type {string[][]} */
    const [answers, reasons] = [await texts(page, ".capacity b"), await texts(page, ".capacity small")];
    assert.deepEqual(answers.map((answer, index) => `${answer} ${reasons[index]}`), cases.map(({ card }) => card));
    assert.equal(await page.locator("td.meets").count(), 19);
  });
});

/**
 * A measurement of a case is a valid decode cell of one request at context 0, unless it says otherwise.
 * @param {string} title @param {Run} run
 */
function runOf(title, run) {
  const usual = { phase: "decode", context_tokens: 0, status: "valid" };
  const measurements = run.measurements.map((stated) => ({ ...usual, concurrency: stated.request_rate ? null : 1, ...stated }));
  return { title, ...run, format: "speedmatrix", version: 1, measurements };
}

/**
 * Every element of a comparison with its attributes and text, less what only one of the two pages has.
 * @param {import("playwright-core").Page} page @param {string} within
 */
async function markupOf(page, within) {
  await page.locator(".compared").waitFor();
  return page.locator(`${within} *:not(h1, .rebase, wbr)`).evaluateAll((elements) => elements.map((element) => {
    const attributes = [...element.attributes].map(({ name, value }) => `${name}=${value.replace(/^(\.\.\/)+/, "")}`).sort();
    const own = [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.textContent).join("");
    return [element.tagName, ...attributes, own.trim()].join(" ");
  }));
}

/**
 * Asserts that the script gives the page that the binary prepared for the same runs.
 * @param {import("playwright-core").Page} page @param {string} base @param {string} name @param {string[]} slugs
 */
async function assertAlike(page, base, name, slugs, within = "#comparison") {
  await page.goto(`${base}compare/${name}/index.html`);
  const prepared = await markupOf(page, within);
  await page.goto(`${base}compare/index.html?${new URLSearchParams(slugs.map((slug) => ["run", slug]))}`);
  assert.deepEqual(await markupOf(page, within), prepared);
}

/** @param {string[][]} lists */
const prepare = (lists) => lists.map((runs, number) => `[[compare]]\nname = "case ${number}"\nruns = ${JSON.stringify(runs)}\n`).join("");

test("comparisons", (context) => {
  /** @type {{ name: string, base: Run, new: Run, shows: string[] }[]} */
  const cases = fixture("comparisons.json");
  const pairs = cases.map((_, number) => [`${number}--base`, `${number}--new`]);
  const files = cases.flatMap((one, number) => [[`${number}/base.json`, runOf("base", one.base)], [`${number}/new.json`, runOf("new", one.new)]]);
  const base = fromDisk(build(folder({ ...Object.fromEntries(files), "speedmatrix.toml": prepare(pairs) })));
  return visit(base, "404.html", {}, async (page) => {
    for (const [number, { name, shows }] of cases.entries()) {
      await context.test(name, async () => {
        await assertAlike(page, base, `case-${number}`, pairs[number]);
        const lines = await page.locator("#comparison :is(tr, .outcome, li, .head > *)").evaluateAll((elements) => elements.map((element) => {
          return (element.matches("tr") ? [...element.children] : [element]).map((part) => part.textContent).join(" | ");
        }));
        assert.deepEqual(shows.filter((line) => !lines.includes(line)), []);
      });
    }
  });
});

test("three runs or more stand side by side as in the binary", () => {
  /** @type {{ base: Run, new: Run }[]} */
  const cases = fixture("comparisons.json");
  const runs = cases.flatMap((one) => [one.base, one.new]).map((run, number) => ({ ...runOf("", run), title: `Run ${number}` }));
  const slugs = runs.map((_, number) => `${number}--run`);
  const lists = [slugs, ...slugs.map((_, first) => slugs.slice(first, first + 4)).filter((_, first) => first % 6 === 0 && first + 4 <= slugs.length)];
  const files = runs.map((run, number) => [`${number}/run.json`, run]);
  const base = fromDisk(build(folder({ ...Object.fromEntries(files), "speedmatrix.toml": prepare(lists) })));
  return visit(base, "404.html", {}, async (page) => {
    for (const [number, list] of lists.entries()) await assertAlike(page, base, `case-${number}`, list);
  });
});

test("rankings", () => {
  /** @type {{ name: string, metric: string, figures: [number, number | null][], stars: number }[]} */
  const cases = fixture("rankings.json");
  const files = cases.flatMap(({ metric, figures }, number) => figures.map(([value, deviation], place) => {
    const stated = { [metric === "total" ? "total_tok_s" : "ttft_ms"]: value, [`${metric}_stddev`]: deviation };
    return [`${number}/${place}.json`, result("m", [cell(0, number + 1, 9, stated)])];
  }));
  const base = fromDisk(build(folder(Object.fromEntries(files))));
  return visit(base, "404.html", {}, async (page) => {
    for (const [number, { name, metric, figures, stars }] of cases.entries()) {
      await page.goto(`${base}index.html?phase=decode&context=0&load=${number + 1}&metric=${metric}`);
      await page.locator("#ranks table").waitFor();
      /** @type {string[]} */
      const shown = await texts(page, "#ranks td.number");
      assert.deepEqual(shown.map((text) => text.startsWith("★")), figures.map((_, place) => place < stars), name);
    }
  });
});

test("neighbours in a real folder compare as in the binary", { skip: !process.env.RESULTS }, () => {
  const results = folder();
  fs.cpSync(process.env.RESULTS ?? "", results, { recursive: true });
  const slugs = fs.readdirSync(path.join(build(results), "runs")).sort();
  const pairs = slugs.slice(1).map((slug, index) => [slugs[index], slug]).filter((_, index) => index % 4 === 0);
  fs.appendFileSync(path.join(results, "speedmatrix.toml"), `\n${prepare(pairs)}`);
  const base = fromDisk(build(results));
  return visit(base, "404.html", {}, async (page) => {
    // The browser has each run's label among all runs, and the binary makes one for the pair.
    for (const [number, pair] of pairs.entries()) await assertAlike(page, base, `case-${number}`, pair, ":is(.changes, .outcome)");
  });
});

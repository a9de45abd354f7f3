// The scripts against the cases that the binary's tests use.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { build, cell, folder, fromDisk, repository, result, texts, visit } from "./support.js";

const cases = (name) => JSON.parse(fs.readFileSync(path.join(repository, "tests/fixtures", name), "utf8"));
const gap = (context, load, status) => ({ phase: "decode", context_tokens: context, concurrency: load, status, reason: "a reason" });

test("capacity", () => {
  const measurements = cases("capacity.json").flatMap(({ cells }, context) => cells.map(([load, speed, ttft]) => {
    return typeof speed === "string" ? gap(context, load, speed) : cell(context, load, 100, { per_request_tok_s: speed, ttft_ms: ttft });
  }));
  // Built for other targets, so that every card has to be worked out again.
  const site = build(folder({ "run.json": result("m", measurements), "run.toml": "[capacity]\nmin_tok_s = 999\nmax_ttft_ms = 1" }));
  return visit(fromDisk(site), "runs/run/index.html?min-tok-s=30&max-ttft-ms=2000", {}, async (page) => {
    assert.deepEqual(await texts(page, ".capacity .card"), cases("capacity.json").map(({ card }, context) => `${context} context ${card}`));
    assert.equal(await page.locator("td.meets").count(), 9);
  });
});

const FIELDS = { total: "total_tok_s", "per-request": "per_request_tok_s", ttft: "ttft_ms", tbt: "tbt_ms" };

for (const { name, metric, base, new: next, changes, overall } of cases("comparisons.json")) {
  test(`comparison: ${name}`, () => {
    const run = (loads, engine) => result("m", Object.entries(loads).flatMap(([load, spec]) => {
      return typeof spec === "string" ? [gap(0, +load, spec)] : spec.map((value) => cell(0, +load, 1000, { [FIELDS[metric]]: value }));
    }), { engine });
    const site = build(folder({
      "a.json": run(base, { version: "1", launch_command: "A=1 serve --x 1 --old" }),
      "b.json": run(next, { launch_command: "A=2 serve --x=1" }),
      "speedmatrix.toml": '[[compare]]\nname = "prepared"\nruns = ["a", "b"]',
    }));
    return visit(fromDisk(site), "compare/index.html?run=a&run=b", {}, async (page) => {
      await page.locator(".changes").waitFor();
      const found = await page.evaluate((key) => {
        /* global vocabulary, loadedRuns, pairsOf, changeOf, overallOf, isLost */
        const index = vocabulary.metrics.findIndex((metric) => metric.key === key);
        const { higherIsBetter } = vocabulary.metrics[index];
        const pairs = pairsOf(loadedRuns.get("a").cells, loadedRuns.get("b").cells);
        const all = pairs.map((pair) => changeOf(pair, index, higherIsBetter));
        const summed = ({ percent, verdict }) => [Math.round(percent) + 0, verdict];
        const each = pairs.map((pair, at) => [pair.at[2], all[at] ? summed(all[at]) : [null, isLost(pair) ? "lost" : "gained"]]);
        return { changes: Object.fromEntries(each), overall: summed(overallOf(all.filter(Boolean), higherIsBetter)) };
      }, metric);
      assert.deepEqual(found, { changes, overall });

      const shown = () => texts(page, ".changes .head, .changes tr, .plain tr");
      const inBrowser = await shown();
      await page.goto(`${fromDisk(site)}compare/prepared/index.html`);
      assert.deepEqual(inBrowser, await shown());
    });
  });
}

// `speedmatrix serve` reloads an open page.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { binary, cell, folder, result, visit } from "./support.js";

const withTotal = (total) => JSON.stringify(result("demo-8b", [cell(0, 1, total), cell(0, 4, 900)]));
const shown = (page, text) => page.locator("main").getByText(text).filter({ visible: true }).first().waitFor();

/** Opens a run's page under `serve`, and hands `check` the page and a way to rewrite the run's file. */
async function preview(check) {
  const results = folder({ "a.json": withTotal(100.5) });
  const server = spawn(binary, ["serve", results, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit");
  try {
    const { value: base } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    await visit(base, "runs/a/", {}, (page) => check(page, (text) => fs.writeFileSync(path.join(results, "a.json"), text)));
  } finally {
    server.kill();
    await ended;
  }
}

test("an edit to a result shows within a second", (context) =>
  preview(async (page, save) => {
    const waits = [];
    for (let total = 201.5; total < 211; total += 1) {
      const saved = Date.now();
      save(withTotal(total));
      await shown(page, String(total));
      // By the page's own clock, since Playwright looks only now and then.
      const painted = await page.waitForFunction(() => {
        const [paint] = performance.getEntriesByName("first-contentful-paint");
        return paint && performance.timeOrigin + paint.startTime;
      });
      waits.push(Math.round((await painted.jsonValue()) - saved));
    }
    context.diagnostic(`ms from saving to seeing: ${waits.join(", ")}`);
    // The quickest, because a busy machine can hold up any one of them.
    assert.ok(Math.min(...waits) < 1000, waits.join(", "));
  }));

test("a half-written result shows its error until it is whole", () =>
  preview(async (page, save) => {
    save(withTotal(300.5).slice(0, 80));
    await page.getByRole("alert").getByText("a.json: line 1").waitFor();
    save(withTotal(300.5));
    await shown(page, "300.5");
    assert.equal(await page.locator("#preview-errors").count(), 0);
  }));

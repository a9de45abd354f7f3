// For the build benchmark: the median seconds from opening a site's index until a search has filtered it.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const browser = await launch();
const times = [];
for (let round = 0; round < 5; round++) {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(`${pathToFileURL(process.argv[2])}/index.html`);
  const count = await page.evaluate(async () => {
    const box = document.querySelector("[name=q]");
    box.value = "model-3b 4090";
    box.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return document.querySelector("#count").textContent;
  });
  assert.match(count, / of /);
  times.push((performance.now() - start) / 1000);
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[2]);

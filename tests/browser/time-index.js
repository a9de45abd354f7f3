// For the build benchmark: the median seconds from opening a site's index until a search has filtered it.
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const browser = await launch();
const times = [];
for (let round = 0; round < 5; round++) {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(`${pathToFileURL(process.argv[2])}/index.html`);
  await page.locator("[name=q]").fill("model-3b 4090");
  await page.locator("#count", { hasText: " of " }).waitFor();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  times.push((performance.now() - start) / 1000);
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[2]);

// Searching, sorting, ranking and picking. RESULTS names a real folder to try the keyboard journey on as well.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, assertAccessible, assertFits, build, cell, folder, fromDisk, result, texts, underPrefix, visit } from "./support.js";

const run = (number) => result(`model-${number}`, [cell(8192, 1, 40 + number), cell(8192, 16, 1000 + number, { ttft_ms: 500 - number })], {
  hardware: { gpu: number % 2 ? "L4" : "H100" },
  method: { tool: number < 3 ? "rare" : "common" },
});
const files = Object.fromEntries(Array.from({ length: 260 }, (_, number) => [`run-${String(number).padStart(3, "0")}.json`, run(number)]));
const site = build(folder(files));
const disk = fromDisk(site);
const listed = (page) => texts(page, ".runs tbody a");

test("without JavaScript, every run is listed", () => visit(disk, "index.html", { javaScriptEnabled: false }, async (page) => {
  assert.equal((await listed(page)).length, 260);
  assert.equal(await page.locator("#filters").isVisible(), false);
  assert.match(await page.locator("main").innerText(), /need JavaScript. Without it every run is listed/);
}));

test("search, filter and sort reach every run and survive a reload", async () => {
  await visit(await underPrefix(site), "index.html", {}, async (page) => {
    await page.locator("#filters").getByLabel("Search").fill("MODEL-25");
    await page.locator("#filters [name=hardware]").selectOption("H100");
    await page.getByRole("button", { name: "Peak total" }).click();
    const expected = ["model-258", "model-256", "model-254", "model-252", "model-250"];
    assert.deepEqual(await listed(page), expected);
    await page.goto(page.url());
    assert.deepEqual(await listed(page), expected);
    assert.deepEqual(await texts(page, "#count"), ["5 of 260 runs"]);
    assert.equal(await page.locator("#mixed").isVisible(), false);
    await page.goto(page.url().split("?")[0]);
    await page.getByRole("button", { name: "Show more" }).click();
    assert.equal((await listed(page)).length, 200);
  });
});

test("Back returns to the rows that Show more added", () => visit(disk, "index.html", {}, async (page) => {
  await page.getByRole("button", { name: "Show more" }).click();
  await page.locator(".runs tbody a").nth(150).click();
  await page.locator("#decode").waitFor();
  await page.goto(await page.goBack().then(() => page.url()));
  assert.equal((await listed(page)).length, 200);
}));

const tuned = (model, gpus, options) => result(model, [cell(0, 1, 50)], { hardware: { gpu: "H100", gpu_count: gpus }, engine: { name: "vllm", launch_command: `vllm serve ${options}` } });
const tunedFiles = {
  "a.json": tuned("GLM-5.2", 4, "--max-num-seqs 1024 --seed 1"),
  "b.json": tuned("GLM-5.2", 4, "--max-num-seqs 64 --seed 1"),
  "c.json": tuned("GLM-4.7", 2, "--max-num-seqs 64 --seed 1"),
};
const tunedSite = fromDisk(build(folder({ ...tunedFiles, "d.json": tuned("Qwen3_5", 1, "--max-num-seqs 256 --seed 1") })));
const paths = (page) => page.locator(".runs [data-pick]").evaluateAll((boxes) => boxes.map((box) => box.dataset.pick));

test("search ignores punctuation", () => visit(tunedSite, "index.html", {}, async (page) => {
  for (const [typed, found] of [["glm5.2", "a b"], ["4x", "a b"], ["2xh100", "c"], ["qwen3.5", "d"], ["glm 1024", "a"], ["glm9", ""]]) {
    await page.locator("#filters").getByLabel("Search").fill(typed);
    assert.equal((await paths(page)).join(" "), found, typed);
  }
}));

const card = (model, hardware, options = []) => result(model, [cell(0, 1, 50)], { hardware, engine: { name: "llama.cpp", options } });
const cardSite = fromDisk(build(folder({
  "a.json": card("gpt-oss-20b", { gpu: "AMD Radeon AI PRO R9700", vram_gb: 32 }, [{ name: "n_ubatch", value: "2048" }]),
  "b.json": card("gpt-oss-120b", { gpu: "Radeon AI PRO R9700", gpu_count: 2 }),
  "c.json": card("opt-1.3b", { gpu: "Radeon AI PRO R9700", gpus_present: 3 }),
  "d.json": card("opt-13b", { gpu: "RTX4090", os: "FreeBSD" }, [{ name: "runtime", value: "cuda12" }]),
})));

test("search finds what is shown or recorded, from the start of a word", () => visit(cardSite, "index.html", {}, async (page) => {
  for (const [typed, found] of [
    ["AMD Radeon AI PRO R9700", "a b c"], ["nvidia", "d"], ["n_ubatch", "a"], ["n_ubatch=2048", "a"], ["freebsd", "d"], ["32gb", "a"],
    ["gpt-oss 20b", "a"], ["120", "b"], ["13b", "d"], ["1.3b", "c"], ["3b", ""], ["adeon", ""], ["4090", "d"], ["cuda 12", "d"], ["(.*", "a b c d"],
  ]) {
    await page.locator("#filters").getByLabel("Search").fill(typed);
    assert.equal((await paths(page)).join(" "), found, typed);
  }
}));

test("one card is one choice, however many there are of it", () => visit(cardSite, "index.html", {}, async (page) => {
  assert.deepEqual(await page.locator("#filters [name=hardware] option").allTextContents(), ["All", "Radeon AI PRO R9700", "RTX4090"]);
  await page.locator("#filters [name=hardware]").selectOption("Radeon AI PRO R9700");
  assert.deepEqual(await paths(page), ["a", "b", "c"]);
  await page.goto(`${cardSite}index.html?hardware=2×+Radeon+AI+PRO+R9700`);
  assert.deepEqual(await paths(page), ["b"]);
}));

test("an empty result says so, and leads back to all runs", () => visit(cardSite, "index.html?q=opt&hardware=RTX4090&model=gpt-oss-20b", {}, async (page) => {
  assert.match(await page.locator("#no-runs").innerText(), /^No run has all of that/);
  await assertAccessible(page);
  await page.getByRole("button", { name: "Show all runs" }).click();
  assert.deepEqual([(await paths(page)).length, new URL(page.url()).search, await page.locator("#no-runs").isVisible()], [4, "", false]);
}));

test("a link with a search, a filter or a ranking opens at the list", () => visit(disk, "index.html", {}, async (page) => {
  assert.equal(await page.evaluate(() => scrollY), 0);
  for (const asked of ["q=model-25", "hardware=L4", "phase=decode"]) {
    await page.goto(`${disk}index.html?${asked}`);
    await page.waitForFunction(() => scrollY > 0 && document.querySelector("#tools").getBoundingClientRect().top < innerHeight / 3);
  }
}));

test("ranked runs can be ticked, here or in the list", () => visit(cardSite, "index.html?phase=decode", {}, async (page) => {
  await page.locator("#ranks [data-pick=c]").check();
  await page.locator(".runs [data-pick=a]").check();
  assert.equal(await page.locator("[data-pick]:checked").count(), 4);
  await page.locator("#picked a").click();
  await page.locator(".compared").waitFor();
  assert.deepEqual(await texts(page, "h1"), ["gpt-oss-20b against opt-1.3b"]);
}));

test("a parameter that varies is a filter, in the order of its numbers", () => visit(tunedSite, "index.html", {}, async (page) => {
  const filter = page.locator("#filters").getByLabel("max-num-seqs");
  assert.deepEqual(await filter.locator("option").allTextContents(), ["All", "64", "256", "1024"]);
  assert.equal(await page.getByLabel("seed").count(), 0);
  await filter.selectOption("64");
  await page.goto(page.url());
  assert.deepEqual(await paths(page), ["b", "c"]);
  await assertAccessible(page);
}));

test("three runs have no filters, unless a link sets one", () => visit(fromDisk(build(folder(tunedFiles))), "index.html", {}, async (page) => {
  assert.deepEqual([await page.locator("#filters").isVisible(), await page.locator("#ranking").isVisible()], [false, false]);
  await page.goto(`${page.url()}?model=GLM-4.7`);
  assert.deepEqual([await page.locator("#filters").isVisible(), await paths(page)], [true, ["c"]]);
}));

test("a ranking follows the metric's direction and keeps tools apart", () => {
  return visit(disk, "index.html?phase=decode&context=8192&load=16&metric=ttft", {}, async (page) => {
    await page.locator("#ranks table").first().waitFor();
    assert.deepEqual(await texts(page, "#ranks h2"), ["Measured with common: 257 runs, the best 100", "Measured with rare: 3 runs"]);
    assert.equal((await texts(page, "#ranks tbody tr"))[0], "1 model-259 on L4 241 ms");
    await page.locator("[name=metric]").selectOption("total");
    await page.locator("#ranks th", { hasText: "Total" }).first().waitFor();
    assert.deepEqual((await texts(page, "#ranks td.number")).slice(-3), ["1,002.0", "1,001.0 ties with the first", "1,000.0 ties with the first"]);
  });
});

test("runs from different shards compare, and an unknown run is named", () => {
  return visit(disk, "compare/index.html?run=run-010&run=run-259", {}, async (page) => {
    await page.locator(".changes").waitFor();
    assert.equal((await texts(page, ".changes tbody td"))[0], "+498.0% 50.0 to 299.0 better");
    await page.goto(`${disk}compare/index.html?run=run-010&run=<b>gone`);
    assert.match(await page.locator("#comparison > .caveat").innerText(), /no run called <b>gone/);
  });
});

/** Presses Tab until `selector` has the focus. */
async function tabTo(page, selector) {
  for (let presses = 0; presses < 400; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  assert.fail(`the keyboard cannot reach ${selector}`);
}

async function skipToList(page) {
  await tabTo(page, "[href='#all-runs']");
  await page.keyboard.press("Enter");
}

for (const [name, base] of [["generated", disk], ...(process.env.RESULTS ? [["real", fromDisk(build(process.env.RESULTS))]] : [])]) {
  test(`by keyboard at 390 px: rank, pick, compare and change targets (${name} runs)`, () => visit(base, "index.html", PHONE, async (page) => {
    const holdsAfterReload = async (selector) => {
      const before = await texts(page, selector);
      await assertAccessible(page);
      await assertFits(page);
      await page.goto(page.url());
      await page.locator(selector).first().waitFor();
      assert.deepEqual(await texts(page, selector), before);
    };
    await skipToList(page);
    await tabTo(page, "#ranking > summary");
    await page.keyboard.press("Enter");
    await page.locator("#ranks table").first().waitFor();
    await tabTo(page, "[name=metric]");
    await page.keyboard.press("ArrowDown");
    await page.locator("#ranks th", { hasText: "Per request" }).first().waitFor();
    await holdsAfterReload("#ranks tr");
    const [fastest] = await page.locator("#ranks a").evaluateAll((links) => links.map((link) => link.href));

    await page.goto(`${base}index.html?sort=-peak`);
    await skipToList(page);
    for (let picks = 0; picks < 2; picks++) {
      await tabTo(page, ".runs input");
      await page.keyboard.press("Space");
    }
    await holdsAfterReload("#picked");
    await tabTo(page, "#picked a");
    await page.keyboard.press("Enter");
    await page.locator(".compared").waitFor();
    await holdsAfterReload("#comparison");

    await page.goto(fastest);
    await tabTo(page, "[name=min-tok-s]");
    await page.keyboard.type("999999");
    assert.deepEqual([...new Set(await texts(page, "#capacity b"))], ["None"]);
    assert.equal(await page.locator("#decode td.meets").count(), 0);
    await holdsAfterReload(".capacity .card");
  }));
}

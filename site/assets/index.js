"use strict";
// Numbers as people read them, rounded as in src/model/human.rs, and the fields of a cell record.
/* exported showSpeed, showWait, showMetric, showChange, counted, listed, contextLabels, loadLabel, loadPhrase,
   isValid, figureOf, rangeOf, byLoad */

/** @param {number} value */
function showCount(value) {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} value */
function showTenths(value) {
  const tenths = Math.round(value * 10);
  if (value >= 1e15) return value.toExponential(1).replace("+", "");
  return tenths === 0 && value > 0 ? "<0.1" : `${showCount(Math.floor(tenths / 10))}.${tenths % 10}`;
}

/** @param {number} speed */
function showSpeed(speed) {
  if (speed < 9999.95) return showTenths(speed);
  return speed < 999950 ? `${showTenths(speed / 1e3)}K` : `${showTenths(speed / 1e6)}M`;
}

/** @param {number} ms */
function showWait(ms) {
  if (ms < 0.95) return `${showTenths(ms)} ms`;
  return ms < 9999.5 ? `${showCount(ms)} ms` : `${showTenths(ms / 1000)} s`;
}

/** @param {Metric} metric @param {number} value */
function showMetric(metric, value) {
  if (metric.higherIsBetter) return showSpeed(value);
  return metric.key === "ttft" ? showWait(value) : `${showTenths(value)} ms`;
}

/** @param {number} percent */
function showChange(percent) {
  return Math.abs(percent) < 0.05 ? "0.0%" : `${percent < 0 ? "−" : "+"}${showTenths(Math.abs(percent))}%`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${showCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string[]} items */
function listed(items) {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}

/** @param {number} tokens */
function shortContext(tokens) {
  const k = tokens / 1024;
  if (k < 1) return showCount(tokens);
  return `${k >= 10 || Math.round(k * 10) % 10 === 0 ? showCount(k) : showTenths(k)}K`;
}

/**
 * Labels in rising order. Contexts that would read alike are written in full.
 * @param {CellRecord[]} cells
 * @returns {Map<number | null, string>}
 */
function contextLabels(cells) {
  const contexts = [...new Set(cells.map((cell) => cell[1]))].sort((a, b) => (a ?? -1) - (b ?? -1));
  const short = contexts.map((tokens) => (tokens === null ? "Unknown" : shortContext(tokens)));
  return new Map(
    contexts.map((tokens, index) => {
      const isAlone = short[index] !== short[index - 1] && short[index] !== short[index + 1];
      return [tokens, tokens === null || isAlone || tokens % 1024 === 0 ? short[index] : showCount(tokens)];
    }),
  );
}

/** @param {CellRecord} cell */
function loadLabel([, , atOnce, rate]) {
  if (atOnce !== null) return showCount(atOnce);
  return rate === null ? "Not fixed" : `${Number(rate < 0.01 ? rate.toPrecision(2) : rate.toFixed(2))} req/s`;
}

/** @param {CellRecord} cell */
function loadPhrase(cell) {
  return cell[2] === null ? loadLabel(cell) : counted(cell[2], "request");
}

/**
 * Requests at once, then arrival rates, then no fixed load.
 * @param {CellRecord} a @param {CellRecord} b
 */
function byLoad(a, b) {
  const last = Number.MAX_VALUE;
  return (a[2] ?? last) - (b[2] ?? last) || (a[3] ?? last) - (b[3] ?? last);
}

/** @param {CellRecord | undefined} cell */
function isValid(cell) {
  return cell?.[4] === 0;
}

/** @param {CellRecord | undefined} cell @param {number} metric */
function readingOf(cell, metric) {
  return /** @type {ReadingRecord} */ (cell?.[5 + metric]);
}

/** @param {CellRecord | undefined} cell @param {number} metric */
function figureOf(cell, metric) {
  const reading = readingOf(cell, metric);
  return Array.isArray(reading) ? reading[0] : (reading ?? null);
}

/**
 * The lowest and highest of a cell's repeats, if it has any.
 * @param {CellRecord | undefined} cell @param {number} metric
 */
function rangeOf(cell, metric) {
  const reading = readingOf(cell, metric);
  return Array.isArray(reading) ? { low: reading[1], high: reading[2] } : null;
}
// Small helpers for pages and their addresses.
/* exported one, all, make, dataIn, query, remember */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} within
 * @returns {T}
 */
function one(selector, within = document) {
  return /** @type {T} */ (within.querySelector(selector));
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} within
 * @returns {T[]}
 */
function all(selector, within = document) {
  return /** @type {T[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Strings become text nodes, so users' text never becomes markup.
 * @param {string} tag @param {Record<string, string>} attributes @param {...(Node | string)} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {Element} script */
function dataIn(script) {
  return JSON.parse(script.textContent ?? "null");
}

function query() {
  return new URLSearchParams(location.search);
}

/**
 * Keeps a choice in the address, so that it survives a reload and can be shared.
 * @param {string} name @param {...string} values
 */
function remember(name, ...values) {
  const url = new URL(location.href);
  url.searchParams.delete(name);
  for (const value of values.filter(Boolean)) url.searchParams.append(name, value);
  if (url.href !== location.href) history.replaceState(null, "", url);
}
// Loads the runs' records on demand.
/* global one, make, dataIn */
/* exported vocabulary, addRuns, loadRuns, runLink */

/** @type {Vocabulary} */
const vocabulary = dataIn(one("#vocabulary"));

/** @type {Map<string, RunRecord>} */
const loadedRuns = new Map();

/** @type {Map<string, Promise<unknown>>} */
const requestedShards = new Map();

/**
 * Each shard calls this.
 * @param {RunRecord[]} runs
 */
function addRuns(runs) {
  for (const run of runs) loadedRuns.set(run.slug, run);
}

/** @param {string} link */
function loadShard(link) {
  const request = requestedShards.get(link) ?? new Promise((resolve, reject) => {
    const script = make("script", { src: vocabulary.root + link });
    script.addEventListener("load", resolve);
    script.addEventListener("error", () => {
      requestedShards.delete(link);
      reject(new Error("The runs' figures could not be loaded. Reload the page to try again."));
    });
    document.head.append(script);
  });
  requestedShards.set(link, request);
  return request;
}

/**
 * A slug that the site does not have gives `undefined`.
 * @param {string[]} slugs
 */
async function loadRuns(slugs) {
  const links = new Set(slugs.map((slug) => vocabulary.shards.findLast(([first]) => first <= slug)?.[1]));
  await Promise.all([...links].map((link) => link && loadShard(link)));
  return slugs.map((slug) => loadedRuns.get(slug));
}

/** @param {RunRecord} run @param {string} text */
function runLink(run, text) {
  return make("a", { href: `${vocabulary.root}runs/${run.slug}/index.html` }, text);
}
// Ranks the runs that measured one cell. Runs of different tools are never in one list.
/* global one, make, query, remember, vocabulary, loadRuns, runLink, counted, contextLabels, loadPhrase, byLoad,
   figureOf, isValid, showMetric */
/* exported showRanking */

const LONGEST_RANKING = 100;
const RANKING_CHOICES = ["phase", "context", "load", "metric"];

/** @typedef {{ run: RunRecord, cell: CellRecord }} Candidate */

/**
 * Offers what the candidates have, each with its number of runs, and keeps those that match the choice.
 * @param {string} name
 * @param {Candidate[]} candidates
 * @param {[key: string, label: string][]} options
 * @param {(cell: CellRecord) => string[]} keysOf
 */
function narrow(name, candidates, options, keysOf) {
  const select = /** @type {HTMLSelectElement} */ (one(`#ranking [name=${name}]`));
  const runs = new Map(options.map(([key]) => [key, new Set()]));
  for (const { run, cell } of candidates) for (const key of keysOf(cell)) runs.get(key)?.add(run);
  /** @param {string} key */
  const count = (key) => runs.get(key)?.size ?? 0;
  const offered = options.filter(([key]) => count(key));
  const commonest = offered.reduce((best, option) => (count(option[0]) > count(best[0]) ? option : best));
  const [chosen] = offered.find(([key]) => key === query().get(name)) ?? commonest;
  select.replaceChildren(...offered.map(([key, label]) => new Option(`${label} (${count(key)})`, key, false, key === chosen)));
  remember(name, chosen);
  return { chosen, candidates: candidates.filter(({ cell }) => keysOf(cell).includes(chosen)) };
}

/** @param {Candidate[]} everything */
function chooseCell(everything) {
  const { phases, metrics } = vocabulary;
  const phase = narrow("phase", everything, phases.map(({ key, name }) => [key, name]), (cell) => [phases[cell[0]].key]);
  const labels = [...contextLabels(phase.candidates.map(({ cell }) => cell))];
  const context = narrow("context", phase.candidates, labels.map(([tokens, label]) => [`${tokens}`, label]), (cell) => [`${cell[1]}`]);
  /** @param {CellRecord} cell */
  const loadKey = (cell) => (cell[2] === null ? `rate-${cell[3]}` : `${cell[2]}`);
  const loads = new Map(context.candidates.map(({ cell }) => cell).sort(byLoad).map((cell) => [loadKey(cell), loadPhrase(cell)]));
  const load = narrow("load", context.candidates, [...loads], (cell) => [loadKey(cell)]);
  /** @param {CellRecord} cell */
  const measured = (cell) => metrics.filter((_, index) => figureOf(cell, index) !== null).map(({ key }) => key);
  /** @param {Metric} metric */
  const nameOf = (metric) => (phase.chosen === "prefill" && metric.key === "total" ? "Prompt tok/s" : metric.name);
  const { chosen, candidates } = narrow("metric", load.candidates, metrics.map((metric) => [metric.key, nameOf(metric)]), measured);
  const metric = metrics.findIndex(({ key }) => key === chosen);
  return { metric, heading: nameOf(metrics[metric]), candidates };
}

/**
 * The method facts on which the runs disagree.
 * @param {RunRecord[]} runs
 */
function methodDifferences(runs) {
  const methods = runs.map((run) => run.facts.filter(([group]) => group === vocabulary.methodGroup));
  const names = new Set(methods.flat().map(([, name]) => name));
  return [...names].filter((name) => new Set(methods.map((facts) => facts.find((fact) => fact[1] === name)?.[2])).size > 1);
}

/** @param {RunRecord} run */
function cautionsOf(run) {
  return make("details", {}, make("summary", {}, counted(run.caveats.length, "caution")), ...run.caveats.map((line) => make("small", {}, line)));
}

/** @param {string} tool @param {Candidate[]} candidates @param {number} index @param {string} heading */
function rankingOf(tool, candidates, index, heading) {
  const metric = vocabulary.metrics[index];
  const ranked = candidates.map(({ run, cell }) => ({ run, value: figureOf(cell, index) ?? 0 }));
  ranked.sort((a, b) => (metric.higherIsBetter ? b.value - a.value : a.value - b.value));
  const largest = Math.max(ranked[0].value, ranked[ranked.length - 1].value);
  const rows = ranked.slice(0, LONGEST_RANKING).map(({ run, value }) => {
    const about = [run.subtitle, run.name].filter(Boolean).join(" · ");
    return make("tr", {},
      make("td", {}, `${ranked.findIndex((other) => other.value === value) + 1}`),
      make("td", {}, runLink(run, run.title), make("small", {}, about), run.caveats.length ? cautionsOf(run) : ""),
      make("td", { class: "number" }, showMetric(metric, value), make("i", { style: `width:${(value / largest) * 100}%` })),
    );
  });
  const differing = methodDifferences(ranked.map(({ run }) => run));
  const cut = ranked.length > rows.length ? `, the best ${rows.length}` : "";
  const head = make("tr", {}, make("th", {}, "Rank"), make("th", {}, "Run"), make("th", { class: "number" }, heading));
  return [
    make("h2", {}, `Measured with ${tool}: ${counted(ranked.length, "run")}${cut}`),
    differing.length ? make("p", { class: "caveat" }, `Methods differ within this list: ${differing.join(", ")}.`) : "",
    make("table", { class: "plain" }, make("thead", {}, head), make("tbody", {}, ...rows)),
  ];
}

/** @type {string[]} */
let slugsToRank = [];

/**
 * Does nothing while the ranking is folded away, so that the index opens without the runs' records.
 * @param {string[]} slugs the runs that pass the filters
 */
async function showRanking(slugs) {
  slugsToRank = slugs;
  const [details, output] = [/** @type {HTMLDetailsElement} */ (one("#ranking")), one("#ranks")];
  if (!details.open) return RANKING_CHOICES.forEach((name) => remember(name));
  try {
    const runs = await loadRuns(slugs);
    if (slugs !== slugsToRank || !details.open) return;
    /** @param {CellRecord} cell */
    const isRankable = (cell) => isValid(cell) && cell[1] !== null && (cell[2] ?? cell[3]) !== null;
    const everything = runs.flatMap((run) => run?.cells.filter(isRankable).map((cell) => ({ run, cell })) ?? []);
    if (!everything.length) return output.replaceChildren(make("p", { class: "note" }, "None of these runs has a valid cell."));
    const { metric, heading, candidates } = chooseCell(everything);
    const byTool = [...Map.groupBy(candidates, ({ run }) => run.tool ?? "an unknown tool")].sort((a, b) => b[1].length - a[1].length);
    const apart = byTool.length > 1 ? make("p", { class: "note" }, "Tools measure differently, so each has its own list.") : "";
    output.replaceChildren(apart, ...byTool.flatMap(([tool, group]) => rankingOf(tool, group, metric, heading)));
  } catch (error) {
    output.replaceChildren(make("p", { class: "caveat" }, /** @type {Error} */ (error).message));
  }
}

one("#ranking").toggleAttribute("open", query().has("phase"));
one("#ranking").addEventListener("toggle", () => showRanking(slugsToRank));
one("#ranking form").addEventListener("change", (event) => {
  const select = /** @type {HTMLSelectElement} */ (event.target);
  remember(select.name, select.value);
  showRanking(slugsToRank);
});
// Search, filters, sorting and picking on the list of runs. Every choice lives in the address.
/* global one, all, make, dataIn, query, remember, counted, showRanking */

const ROWS_AT_A_TIME = 100;

/** @typedef {ReturnType<typeof readRows>[number]} Row */
/** @typedef {"run" | "hardware" | "engine" | "date" | "one" | "peak" | "prefill"} Column */

/** Rows beyond the first hundred are still text in a noscript element, which costs nothing until shown. */
function readRows() {
  const rest = one("#rest")?.textContent?.split("<tbody>")[1].match(/<tr>.*?<\/tr>/gs) ?? [];
  const markup = [...all(".runs tbody tr").map((row) => row.outerHTML), ...rest];
  return /** @type {IndexRecord[]} */ (dataIn(one("#keys"))).map((record, index) => {
    const [slug, run, text, model, hardware, engine, tool, tags, date, phase, one, peak, prefill] = record;
    const words = [run, text, model, hardware, engine, tool, date, ...tags].join(" ").toLowerCase();
    return { slug, run, model, hardware, engine, tool, tags, date, phase, one, peak, prefill, words, html: markup[index] };
  });
}

const allRows = readRows();
const searchBox = /** @type {HTMLInputElement} */ (one("#filters [name=q]"));
const filterLists = /** @type {HTMLSelectElement[]} */ (all("#filters select"));
const byText = new Intl.Collator("en", { numeric: true }).compare;
let shownRows = ROWS_AT_A_TIME;

/** @param {Row} row @param {string} filter */
function valuesFor(row, filter) {
  return filter === "tag" ? row.tags : [row[/** @type {"model" | "hardware" | "engine" | "tool"} */ (filter)] ?? ""];
}

function sorting() {
  const asked = query().get("sort") ?? "";
  const isKnown = all("[data-sort]").some((head) => head.dataset.sort === asked.replace(/^-/, ""));
  const sort = isKnown ? asked : "-date";
  return { column: /** @type {Column} */ (sort.replace(/^-/, "")), direction: sort.startsWith("-") ? -1 : 1 };
}

function matchingRows() {
  const terms = searchBox.value.toLowerCase().split(/\s+/);
  const filters = filterLists.filter((select) => select.value).map(({ name, value }) => ({ name, value }));
  const { column, direction } = sorting();
  return allRows
    .filter((row) => terms.every((term) => row.words.includes(term)))
    .filter((row) => filters.every(({ name, value }) => valuesFor(row, name).includes(value)))
    .sort((a, b) => {
      const [x, y] = [a[column], b[column]];
      // What is missing comes last in either direction.
      if (x === null || y === null) return Number(x === null) - Number(y === null);
      if (column === "date") return direction * (Number(x > y) - Number(x < y));
      return direction * (typeof x === "number" ? x - Number(y) : byText(x, String(y)));
    });
}

/** @param {Row} row */
function pickBox(row) {
  const box = /** @type {HTMLInputElement} */ (make("input", { type: "checkbox", "aria-label": `Compare ${row.run}, ${row.slug}` }));
  box.checked = query().getAll("run").includes(row.slug);
  box.addEventListener("change", () => {
    const others = query().getAll("run").filter((slug) => slug !== row.slug);
    remember("run", ...others, box.checked ? row.slug : "");
    showPicked();
  });
  return box;
}

function showPicked() {
  const picked = query().getAll("run");
  const link = /** @type {HTMLAnchorElement} */ (one("#picked a"));
  one("#picked").hidden = !picked.length;
  one("#picked span").textContent = picked.length > 1 ? `${picked.length} runs picked` : "Pick another run";
  link.hidden = picked.length < 2;
  link.search = new URLSearchParams(picked.map((slug) => ["run", slug])).toString();
}

function showRows() {
  const rows = matchingRows();
  const body = /** @type {HTMLTableSectionElement} */ (one(".runs tbody"));
  body.innerHTML = rows.slice(0, shownRows).map((row) => row.html).join("");
  [...body.rows].forEach((element, index) => element.cells[0].prepend(pickBox(rows[index])));
  const total = counted(allRows.length, "run");
  one("#count").textContent = rows.length < allRows.length ? `${rows.length.toLocaleString("en")} of ${total}` : total;
  one("#more").hidden = rows.length <= shownRows;
  const methods = new Set(rows.filter((row) => row.phase !== null).map((row) => `${row.tool} ${row.phase}`));
  one("#mixed")?.toggleAttribute("hidden", methods.size < 2);
  const { column, direction } = sorting();
  for (const head of all("[data-sort]")) {
    head.ariaSort = head.dataset.sort === column ? (direction > 0 ? "ascending" : "descending") : null;
  }
  showRanking(rows.map((row) => row.slug));
}

/** @param {HTMLSelectElement} select */
function fillFilter(select) {
  const asked = query().get(select.name) ?? "";
  const found = new Set(allRows.flatMap((row) => valuesFor(row, select.name)));
  const values = [...new Set([...found, asked])].filter(Boolean).sort(byText);
  select.append(new Option("All", ""), ...values.map((value) => new Option(value)));
  select.value = asked;
  const tellsApart = select.name === "tag" ? values.length > 0 : found.size > 1;
  select.closest("label")?.toggleAttribute("hidden", !tellsApart && !asked);
}

/** @param {HTMLElement} head */
function makeSortable(head) {
  const button = make("button", {}, head.textContent ?? "");
  const column = head.dataset.sort ?? "";
  button.addEventListener("click", () => {
    const now = sorting();
    const rises = now.column === column ? now.direction < 0 : ["run", "hardware", "engine"].includes(column);
    remember("sort", (rises ? "" : "-") + column);
    showRows();
  });
  head.replaceChildren(button);
}

searchBox.value = query().get("q") ?? "";
filterLists.forEach(fillFilter);
all("[data-sort]").forEach(makeSortable);
one("#filters").addEventListener("submit", (event) => event.preventDefault());
one("#filters").addEventListener("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (event.target);
  remember(field.name, field.value);
  shownRows = ROWS_AT_A_TIME;
  showRows();
});
one("#more").addEventListener("click", () => {
  const firstNew = shownRows;
  shownRows += ROWS_AT_A_TIME;
  showRows();
  all(".runs tbody input")[firstNew]?.focus();
});
one("#picked button").addEventListener("click", () => {
  remember("run");
  showPicked();
  showRows();
});
showPicked();
showRows();

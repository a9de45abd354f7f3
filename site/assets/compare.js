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
// The arithmetic of src/analysis/comparison.rs and facts.rs. Both are held to tests/fixtures/comparisons.json.
/* global figureOf, rangeOf, isValid, byLoad */
/* exported pairsOf, changeOf, overallOf, isLost, isGained, differencesOf, positionKey */

/** @param {CellRecord} cell */
function positionKey(cell) {
  return cell.slice(0, 4).join();
}

/**
 * Every position that either run has, in table order.
 * @param {CellRecord[]} base @param {CellRecord[]} next
 */
function pairsOf(base, next) {
  /** @type {Map<string, Pair>} */
  const pairs = new Map(base.map((cell) => [positionKey(cell), { at: cell, base: cell }]));
  for (const cell of next) pairs.set(positionKey(cell), { ...pairs.get(positionKey(cell)), at: cell, next: cell });
  return [...pairs.values()].sort(({ at: a }, { at: b }) => a[0] - b[0] || (a[1] ?? -1) - (b[1] ?? -1) || byLoad(a, b));
}

/** @param {Pair} pair */
function isLost(pair) {
  return isValid(pair.base) && !isValid(pair.next);
}

/** @param {Pair} pair */
function isGained(pair) {
  return isValid(pair.next) && !isValid(pair.base);
}

/**
 * @param {number} percent @param {boolean} higherIsBetter @param {boolean} isNoise
 * @returns {Verdict}
 */
function verdictOf(percent, higherIsBetter, isNoise) {
  if (Math.abs(percent) < 0.05) return "same";
  if (isNoise) return "noise";
  return percent > 0 === higherIsBetter ? "better" : "worse";
}

/**
 * @param {Pair} pair @param {number} metric @param {boolean} higherIsBetter
 * @returns {Change | null}
 */
function changeOf(pair, metric, higherIsBetter) {
  const [base, next] = [figureOf(pair.base, metric), figureOf(pair.next, metric)];
  if (base === null || next === null) return null;
  const [baseRange, nextRange] = [rangeOf(pair.base, metric), rangeOf(pair.next, metric)];
  /** @param {typeof baseRange} range @param {number} value */
  const covers = (range, value) => range !== null && range.low <= value && value <= range.high;
  const percent = ((next - base) / base) * 100;
  const isSmall = nextRange !== null && Math.abs(next - base) <= (nextRange.high - nextRange.low) / 2;
  const verdict = verdictOf(percent, higherIsBetter, covers(baseRange, next) || (covers(nextRange, base) && isSmall));
  return Number.isFinite(percent) ? { base, next, percent, verdict, isOneSample: !baseRange && !nextRange } : null;
}

/**
 * The geometric mean.
 * @param {Change[]} changes at least one
 * @param {boolean} higherIsBetter
 */
function overallOf(changes, higherIsBetter) {
  const logs = changes.reduce((sum, { base, next }) => sum + (Math.log(next) - Math.log(base)), 0);
  const percent = Math.expm1(logs / changes.length) * 100;
  const isNoise = changes.every(({ verdict }) => verdict === "noise" || verdict === "same");
  return { percent, cells: changes.length, verdict: verdictOf(percent, higherIsBetter, isNoise) };
}

/**
 * The facts on which the runs disagree. A run without a launch command has no say on flags.
 * @param {RunRecord[]} runs @param {number} launch the group of flags and variables
 */
function differencesOf(runs, launch) {
  const hasCommand = runs.map((run) => run.facts.some(([group]) => group === launch));
  const facts = new Map(runs.flatMap((run) => run.facts).map(([group, name]) => [`${group} ${name}`, { group, name }]));
  const rows = [...facts.values()].sort((a, b) => a.group - b.group).flatMap(({ group, name }) => {
    const found = runs.map((run) => run.facts.findLast((fact) => fact[0] === group && fact[1] === name)?.[2]);
    const said = found.filter((_, index) => group !== launch || hasCommand[index]);
    const values = found.map((value, index) => value ?? (group === launch && hasCommand[index] ? "not set" : "not recorded"));
    return new Set(said).size > 1 ? [{ group, name, values }] : [];
  });
  if (new Set(hasCommand).size > 1) {
    rows.push({ group: launch, name: "Launch command", values: hasCommand.map((has) => (has ? "recorded" : "not recorded")) });
  }
  return rows;
}
// Compares the runs named in the address, as the binary does for a prepared comparison.
/* global one, make, query, vocabulary, loadRuns, runLink, counted, contextLabels, loadLabel, byLoad, showMetric,
   showChange, pairsOf, changeOf, overallOf, isLost, isGained, differencesOf, positionKey */

/** @typedef {Map<number | null, string>} Labels */

/**
 * The shortest ends of the runs' paths that tell them apart.
 * @param {RunRecord[]} runs
 */
function namesOf(runs) {
  const ends = [1, 2, 3].map((parts) => runs.map((run) => run.name.split("/").slice(-parts).join("/")));
  return ends.find((names) => new Set(names).size === runs.length) ?? runs.map((run) => run.slug);
}

/** @param {string} label @param {HTMLElement} table */
function scrolling(label, table) {
  return make("div", { class: "sm-scroll", tabindex: "0", role: "group", "aria-label": label }, table);
}

/** @param {string} heading @param {string} caption */
function sectionHead(heading, caption) {
  return make("div", { class: "head" }, make("h2", {}, heading), make("p", {}, caption));
}

/** @param {Pair | undefined} pair @param {number} index */
function changeTile(pair, index) {
  const metric = vocabulary.metrics[index];
  /** @param {string} tone @param {string} main @param {...string} lines */
  const tile = (tone, main, ...lines) => make("td", { class: tone }, make("b", {}, main), ...lines.flatMap((line) => [" ", make("small", {}, line)]));
  /** @param {CellRecord | undefined} cell */
  const status = (cell) => (cell ? vocabulary.statuses[cell[4]].toLowerCase() : "not measured");
  const change = pair && changeOf(pair, index, metric.higherIsBetter);
  if (change) {
    const tone = change.verdict === "better" || change.verdict === "worse" ? change.verdict : "even";
    const fromTo = `${showMetric(metric, change.base)} to ${showMetric(metric, change.next)}`;
    return tile(tone, showChange(change.percent), fromTo, change.verdict);
  }
  if (pair && isLost(pair)) return tile("fail", "Lost", `now ${status(pair.next)}`);
  return pair && isGained(pair) ? tile("even", "Gained", `was ${status(pair.base)}`) : tile("blank", "—");
}

/** @param {Pair[]} pairs those of one phase @param {number} index @param {Labels} labels @param {string} whose */
function changeMatrix(pairs, index, labels, whose) {
  const metric = vocabulary.metrics[index];
  const changes = pairs.flatMap((pair) => changeOf(pair, index, metric.higherIsBetter) ?? []);
  if (!changes.length) return "";
  const phase = vocabulary.phases[pairs[0].at[0]];
  const heading = `${whose}${phase.name} · ${phase.key === "prefill" && index === 0 ? "Prompt tok/s" : metric.name}`;
  const overall = overallOf(changes, metric.higherIsBetter);
  const caption = `${showChange(overall.percent)} (${overall.verdict}), the geometric mean of ${counted(overall.cells, "shared cell")}`;

  const shared = pairs.filter((pair) => pair.base && pair.next).map((pair) => pair.at);
  const byPosition = new Map(pairs.map((pair) => [positionKey(pair.at), pair]));
  const loads = [...new Map(shared.toSorted(byLoad).map((cell) => [`${cell[2]} ${cell[3]}`, cell])).values()];
  const rows = [...new Set(shared.map((cell) => cell[1]))].map((context) => {
    const tiles = loads.map((load) => changeTile(byPosition.get(positionKey([load[0], context, load[2], load[3], 0])), index));
    return make("tr", {}, make("th", { scope: "row" }, labels.get(context) ?? ""), ...tiles);
  });
  const axis = loads.every((load) => load[2] !== null) ? "Requests at once" : "Load";
  const head = make("thead", {},
    make("tr", {}, make("td", {}), make("th", { class: "axis", colspan: `${loads.length}`, scope: "colgroup" }, make("span", {}, axis))),
    make("tr", {}, make("th", { class: "axis", scope: "col" }, "Context"), ...loads.map((load) => make("th", { scope: "col" }, loadLabel(load)))),
  );
  const table = make("table", { class: "tiles" }, head, make("tbody", {}, ...rows));
  return make("section", { style: `--columns:${loads.length}` }, sectionHead(heading, caption), scrolling(heading, table));
}

/** @param {Pair[]} pairs @param {Labels} labels */
function describeCells(pairs, labels) {
  const rows = Map.groupBy(pairs, ({ at }) => `${vocabulary.phases[at[0]].name.toLowerCase()} ${labels.get(at[1])}`);
  return [...rows].map(([row, cells]) => `${row} × ${cells.map(({ at }) => loadLabel(at)).join(", ")}`).join("; ");
}

/**
 * @param {Pair[]} pairs @param {Labels} labels @param {string} whose
 * @returns {[term: string, text: string][]}
 */
function notesOn(pairs, labels, whose) {
  const changes = pairs.flatMap((pair) => vocabulary.metrics.flatMap((metric, index) => changeOf(pair, index, metric.higherIsBetter) ?? []));
  const [lost, gained] = [pairs.filter(isLost), pairs.filter(isGained)];
  const which = changes.every((change) => change.isOneSample) ? "each cell was" : "some cells were";
  /** @type {[unknown, string, string][]} */
  const notes = [
    [!changes.length, "Nothing in common", "no cell is valid in both runs at the same phase, context and load."],
    [lost.length, "Lost", `${counted(lost.length, "cell")} valid only in the base (${describeCells(lost, labels)}).`],
    [gained.length, "Gained", `${counted(gained.length, "cell")} not valid in the base (${describeCells(gained, labels)}).`],
    [changes.some((change) => change.verdict === "noise"), "Noise", "the change lies within the spread of the repeats."],
    [changes.some((change) => change.isOneSample), "One sample", `${which} measured once, so a small change may be noise.`],
  ];
  return notes.filter(([applies]) => applies).map(([, term, text]) => [whose + term, text]);
}

/** @param {ReturnType<typeof differencesOf>} differences @param {string[]} names */
function whatDiffered(differences, names) {
  if (!differences.length) return make("section", {}, sectionHead("What differed", "nothing that the result files or their settings record"));
  /** @param {string} tag @param {string[]} fields */
  const row = (tag, fields) => make("tr", {}, ...fields.map((field) => make(tag, {}, field)));
  const body = make("tbody", {}, ...differences.map(({ name, values }) => row("td", [name, ...values])));
  const table = make("table", { class: "plain" }, make("thead", {}, row("th", ["Setting", ...names])), body);
  return make("section", {}, sectionHead("What differed", ""), scrolling("What differed", table));
}

/** @param {RunRecord} run @param {string} name @param {RunRecord[]} runs */
function runCard(run, name, runs) {
  const asBase = new URLSearchParams([run, ...runs.filter((other) => other !== run)].map(({ slug }) => ["run", slug]));
  const role = run === runs[0] ? "Base" : make("a", { href: `?${asBase}` }, "Make this the base");
  const about = [run.title, run.subtitle, ...run.caveats].map((line) => make("small", {}, line));
  return make("p", { class: "card entry" }, make("span", {}, role), runLink(run, name), ...about);
}

/** @param {RunRecord[]} runs the first is the base */
function comparisonOf(runs) {
  const names = namesOf(runs);
  const labels = contextLabels(runs.flatMap((run) => run.cells));
  const differences = differencesOf(runs, vocabulary.launchGroup);
  const methods = differences.filter(({ group }) => group === vocabulary.methodGroup).map(({ name }) => name);
  const others = runs.slice(1).map((run, index) => ({
    pairs: pairsOf(runs[0].cells, run.cells),
    whose: runs.length > 2 ? `${names[index + 1]}: ` : "",
  }));
  const notes = others.flatMap(({ pairs, whose }) => notesOn(pairs, labels, whose));
  const prefillLast = [1, 2, 0];
  const matrices = others.flatMap(({ pairs, whose }) => prefillLast.flatMap((phase) => {
    const inPhase = pairs.filter(({ at }) => at[0] === phase);
    const shown = vocabulary.metrics.flatMap(({ key }, index) => (phase > 0 || key === "total" || key === "ttft" ? [index] : []));
    return shown.map((index) => changeMatrix(inPhase, index, labels, whose));
  }));
  const warning = `Methods differ: the runs were not measured alike (${methods.join(", ")}), which can explain part of any change.`;
  return [
    make("div", { class: "cards panels compared" }, ...runs.map((run, index) => runCard(run, names[index], runs))),
    methods.length ? make("p", { class: "caveat" }, warning) : "",
    make("ul", { class: "legend" }, ...notes.map(([term, text]) => make("li", {}, make("b", {}, `${term}:`), ` ${text}`))),
    whatDiffered(differences, names),
    make("div", { class: "changes" }, ...matrices),
  ];
}

async function showComparison() {
  const slugs = [...new Set(query().getAll("run"))];
  if (slugs.length < 2) return;
  try {
    const runs = await loadRuns(slugs);
    const missing = slugs.filter((_, index) => !runs[index]);
    if (missing.length) throw new Error(`This site has no run called ${missing.join(" or ")}. It may have been renamed or removed.`);
    one("#comparison").replaceChildren(...comparisonOf(runs.filter((run) => run !== undefined)));
  } catch (error) {
    one("#comparison").append(make("p", { class: "caveat" }, /** @type {Error} */ (error).message));
  }
}

showComparison();

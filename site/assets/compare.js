"use strict";
// Numbers and labels that depend on the reader's choice, as src/model/human.rs and src/render/labels.rs word them.
/* exported showCount, showTenths, showSpeed, showChange, counted, listed, contextLabels, byLoad */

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
 * @param {(number | null)[]} lengths
 * @returns {Map<number | null, string>}
 */
function contextLabels(lengths) {
  const contexts = [...new Set(lengths)].sort((a, b) => (a ?? -1) - (b ?? -1));
  const short = contexts.map((tokens) => (tokens === null ? "Unknown" : shortContext(tokens)));
  return new Map(
    contexts.map((tokens, index) => {
      const isAlone = short[index] !== short[index - 1] && short[index] !== short[index + 1];
      return [tokens, tokens === null || isAlone || tokens % 1024 === 0 ? short[index] : showCount(tokens)];
    }),
  );
}

/**
 * Requests at once, then arrival rates, then no fixed load.
 * @param {Position} a @param {Position} b
 */
function byLoad(a, b) {
  const last = Number.MAX_VALUE;
  return (a.atOnce ?? last) - (b.atOnce ?? last) || (a.rate ?? last) - (b.rate ?? last);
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
  // A line may break between the words of a path or of `vllm_nvfp4`, and so need not break within one.
  const breakable = (/** @type {string} */ text) => text.split(/(?<=[_/])(?=\p{L}{3})/u).flatMap((piece, place) => (place ? [document.createElement("wbr"), piece] : [piece]));
  element.append(...children.flatMap((child) => (typeof child === "string" && tag !== "option" ? breakable(child) : [child])));
  return element;
}

/** @param {Element} script */
function dataIn(script) {
  return JSON.parse(script.textContent ?? "null");
}

// A browser leaves the focus where it is if a part of it shows, or if it lies under a sticky column.
addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(".sm-scroll :focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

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
// Loads the runs' records on demand, and words what they hold.
/* global one, make, dataIn */
/* exported vocabulary, addRuns, loadRuns, runLink, fill, nameIn, valueIn, describe */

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

/**
 * Puts the values in the place of each `{}` of one of the binary's phrases.
 * @param {string} phrase @param {...string} values
 */
function fill(phrase, ...values) {
  return phrase.split("{}").map((text, index) => text + (values[index] ?? "")).join("");
}

/** @param {string} phase @param {Metric} metric */
function nameIn(phase, metric) {
  return phase === "prefill" && metric.key === "total" ? vocabulary.words.prefillSpeed : metric.name;
}

/** @param {Difference} difference @param {number} run */
function valueIn({ found, isUnset }, run) {
  return found[run]?.value ?? (isUnset[run] ? vocabulary.words.notSet : vocabulary.words.notRecorded);
}

/** @param {Mismatch} mismatch */
function describe({ name, values }) {
  return `${name}: ${values.join(" → ")}`;
}
// When two figures tie, as in src/analysis/noise.rs. Both are held to comparisons.json and rankings.json in
// tests/fixtures.
/* exported tiesWith, starsOf, isUnsteady */

const LEAST_MARGIN = 0.02;
const MOST_MARGIN = 0.1;
/** Keeps a difference of exactly the margin from falling outside it by a rounding error. */
const MARGIN_SLACK = 1e-9;

/**
 * Whether they differ by no more than their deviations combined, taken as 2% to 10% of the better one.
 * @param {Figure} one @param {Figure} other @param {Metric["better"]} better
 */
function tiesWith([one, , oneNoise], [other, , otherNoise], better) {
  const best = better === "lower" ? Math.min(one, other) : Math.max(one, other);
  const combined = Math.hypot(oneNoise ?? 0, otherNoise ?? 0);
  return Math.abs(one - other) <= Math.min(Math.max(combined, LEAST_MARGIN * best), MOST_MARGIN * best) * (1 + MARGIN_SLACK);
}

/**
 * Which of these rivals get a star. Stars go down from the best, and stop at the first that does not tie with it.
 * @param {Figure[]} rivals @param {Metric["better"]} better
 */
function starsOf(rivals, better) {
  /** @param {Figure} figure */
  const merit = ([value]) => (better === "lower" ? -value : value);
  const ranked = rivals.toSorted((a, b) => merit(b) - merit(a) || (b[2] ?? 0) - (a[2] ?? 0));
  const firstBeaten = ranked.find((figure) => !tiesWith(figure, ranked[0], better));
  return rivals.map((figure) => !firstBeaten || merit(figure) > merit(firstBeaten));
}

/** @param {Figure} figure */
function isUnsteady([value, , noise]) {
  return (noise ?? 0) > MOST_MARGIN * value;
}
// The rules of src/analysis that depend on which runs the reader picks: lengths.rs and comparison/.
// Both sides are held to tests/fixtures/comparisons.json.
/* global byLoad, tiesWith */
/* exported TOLERANCE, rowsOf, pairsOf, isValid, changeOf, shownChangeOf, fateOf, isLoss, overallOf, differencesOf, mismatchesOf */

const TOLERANCE = 1.05;
const REPLAY_TOLERANCE = 1.25;
const ROUND_STEPS = [...Array.from({ length: 40 }, (_, power) => 2 ** power), ...Array.from({ length: 12 }, (_, power) => 10 ** power)];

/** @param {number} least @param {number} most */
function roundest(least, most) {
  const step = Math.max(...ROUND_STEPS.filter((step) => most - (most % step) >= least));
  return most - (most % step);
}

/**
 * The row of each context. Those within 5% share one, and so do those of one replay of a data set, unless one
 * run has both at the same load. The nearest neighbours join first.
 * @param {CellRecord[][]} runs
 * @returns {Map<number | null, number>}
 */
function rowsOf(runs) {
  const uses = runs.flatMap((cells, run) => cells.filter((cell) => cell.context !== null).map((cell) => ({ run, cell })));
  const rows = [...Map.groupBy(uses, ({ cell }) => cell.context ?? 0)].sort(([a], [b]) => a - b).map(([length, own]) => ({
    lengths: [length],
    uses: new Set(own.map(({ run, cell }) => `${run} ${cell.phase} ${cell.atOnce} ${cell.rate}`)),
    replays: new Set(own.map(({ cell }) => cell.replay)),
  }));
  const gaps = rows.slice(1).map((longer, index) => ({ longer, ratio: longer.lengths[0] / rows[index].lengths[0] }));
  for (const { longer } of gaps.sort((a, b) => a.ratio - b.ratio)) {
    const place = rows.indexOf(longer);
    const row = rows[place - 1];
    const replays = new Set([...row.replays, ...longer.replays]);
    const tolerance = replays.size === 1 && !replays.has(undefined) ? REPLAY_TOLERANCE : TOLERANCE;
    if (Math.max(...longer.lengths) / row.lengths[0] > tolerance || [...longer.uses].some((use) => row.uses.has(use))) continue;
    row.lengths.push(...longer.lengths);
    row.replays = replays;
    for (const use of longer.uses) row.uses.add(use);
    rows.splice(place, 1);
  }
  return new Map(rows.flatMap(({ lengths }) => {
    const name = roundest(lengths[0], Math.max(...lengths));
    return lengths.map((length) => [length, name]);
  }));
}

/**
 * Every position that either run has, by context and load.
 * @param {RunRecord} base @param {RunRecord} next @param {Map<number | null, number>} rows
 */
function pairsOf(base, next, rows) {
  /** @type {Map<string, Pair>} */
  const pairs = new Map();
  for (const [side, run] of Object.entries({ base, next })) {
    for (const cell of run.cells) {
      const at = { phase: cell.phase, context: rows.get(cell.context) ?? null, atOnce: cell.atOnce, rate: cell.rate, load: cell.load };
      const key = JSON.stringify(at);
      pairs.set(key, { ...pairs.get(key), at, [side]: cell });
    }
  }
  return [...pairs.values()].sort(({ at: a }, { at: b }) => (a.context ?? -1) - (b.context ?? -1) || byLoad(a, b));
}

/** @param {CellRecord | undefined} cell */
function isValid(cell) {
  return cell?.status === "valid";
}

/**
 * @param {Pair} pair
 * @returns {Fate | null}
 */
function fateOf(pair) {
  const [base, next] = [pair.base, pair.next].map((cell) => (cell?.status === "not_run" ? undefined : cell));
  if (!next) return isValid(base) ? "notMeasured" : null;
  if (!base) return isValid(next) ? "new" : null;
  if (isValid(base) && isValid(next)) return base.figures.total && !next.figures.total ? "lostSpeed" : null;
  if (isValid(next)) return "gained";
  const hasLostFigures = Object.keys(base.figures).length > 0 && Object.keys(next.figures).length === 0;
  return isValid(base) || hasLostFigures ? "lost" : null;
}

/** @param {Pair} pair */
function isLoss(pair) {
  return fateOf(pair) === "lost" || fateOf(pair) === "lostSpeed";
}

/**
 * @param {Metric} metric @param {number} percent @param {boolean} isNoise
 * @returns {Verdict}
 */
function verdictOf(metric, percent, isNoise) {
  if (Math.abs(percent) < 0.05) return "same";
  if (isNoise) return "noise";
  if (metric.better === "neither") return "changed";
  return percent > 0 === (metric.better === "higher") ? "better" : "worse";
}

/**
 * Between any two cells that have the figure, Queued and Partly failed ones too.
 * @param {Pair} pair @param {Metric} metric
 * @returns {Change | null}
 */
function shownChangeOf(pair, metric) {
  const [before, after] = [pair.base?.figures[metric.key], pair.next?.figures[metric.key]];
  if (!before || !after) return null;
  const [[base, baseText, baseDeviation], [next, nextText, nextDeviation]] = [before, after];
  const percent = next === base ? 0 : ((next - base) / base) * 100;
  const verdict = verdictOf(metric, percent, tiesWith(before, after, metric.better));
  const hasDeviation = (baseDeviation ?? nextDeviation) !== undefined;
  return Number.isFinite(percent) ? { baseText, nextText, percent, verdict, hasDeviation } : null;
}

/** @param {Pair} pair @param {Metric} metric */
function changeOf(pair, metric) {
  return isValid(pair.base) && isValid(pair.next) ? shownChangeOf(pair, metric) : null;
}

/**
 * The geometric mean. It is noise unless some cell moved that way by more than noise.
 * @param {Pair[]} pairs those of one phase @param {Metric} metric
 */
function overallOf(pairs, metric) {
  const changes = pairs.flatMap((pair) => changeOf(pair, metric) ?? []);
  const percent = Math.expm1(changes.reduce((sum, change) => sum + Math.log1p(change.percent / 100), 0) / changes.length) * 100;
  const isBorneOut = changes.some((change) => change.verdict !== "noise" && change.verdict !== "same" && change.percent > 0 === percent > 0);
  return Number.isFinite(percent) ? { percent, cells: changes.length, verdict: verdictOf(metric, percent, !isBorneOut) } : null;
}

/**
 * The parameters on which the runs disagree. A run without a launch command has no say on flags.
 * @param {RunRecord[]} runs
 * @returns {Difference[]}
 */
function differencesOf(runs) {
  const byKey = runs.map((run) => new Map(run.params.map((param) => [param.key, param])));
  const firsts = [...Map.groupBy(runs.flatMap((run) => run.params), (param) => param.key).values()].map(([first]) => first);
  return firsts.sort((a, b) => a.group - b.group).flatMap((first) => {
    const found = byKey.map((params) => params.get(first.key));
    const isUnset = byKey.map((params, run) => !found[run] && first.isFlag === true && params.has("launch_command"));
    const recorded = new Set(found.flatMap((param) => (param ? [param.meaning ?? param.value] : []))).size;
    const isAbsent = first.isFlag ? isUnset.includes(true) : found.includes(undefined);
    return recorded > 1 || isAbsent ? [{ name: first.name, found, isUnset }] : [];
  });
}

/**
 * The premises that both runs have, and on which they disagree.
 * @param {RunRecord} base @param {RunRecord} next
 * @returns {Mismatch[]}
 */
function mismatchesOf(base, next) {
  return base.premises.flatMap(({ concern, name, value, meaning }) => {
    const other = next.premises.find((premise) => premise.concern === concern && premise.name === name);
    const agrees = !other || (meaning ?? value) === (other.meaning ?? other.value);
    return agrees ? [] : [{ concern, name, values: [value, other.value] }];
  });
}
// The change from a base to each other run, as src/render/sheet/comparison/ gives it.
/* global vocabulary, fill, nameIn, counted, showCount, showChange, contextLabels, byLoad,
   rowsOf, pairsOf, isValid, changeOf, shownChangeOf, fateOf, isLoss, overallOf */
/* exported changesOf, tableOf, sideBySide, otherFigures, pillsOf, notesOn, legendOf, firstFew */

const MOST_PREFILL_COLUMNS = 8;
const BLANK = { main: "—", tone: "blank" };

/**
 * One for each run after the first, all with the same rows.
 * @param {RunRecord[]} runs
 * @returns {Changes[]}
 */
function changesOf(runs) {
  const rows = rowsOf(runs.map(({ cells }) => cells));
  const labels = contextLabels(runs.flatMap(({ cells }) => cells.map(({ context }) => rows.get(context) ?? null)));
  return runs.slice(1).map((run) => ({ pairs: pairsOf(runs[0], run, rows), labels }));
}

/** @param {Changes} changes @param {PhaseRecord} phase */
function pairsIn({ pairs }, phase) {
  return pairs.filter(({ at }) => at.phase === phase.key);
}

/**
 * @param {Pair} pair @param {Metric} metric
 * @returns {Tile}
 */
function tileOf(pair, metric) {
  const { words, statuses, tones } = vocabulary;
  const [was, now] = [pair.base, pair.next].map((cell) => (cell ? statuses[cell.status] : ""));
  const [change, fate] = [shownChangeOf(pair, metric), fateOf(pair)];
  if (change) {
    const figures = { main: showChange(change.percent), sub: fill(words.fromTo, change.baseText, change.nextText) };
    if (changeOf(pair, metric)) return { ...figures, mark: change.verdict, tone: tones[change.verdict] };
    if (fate) return { ...figures, mark: fate === "lost" ? fill(words.now, now) : fill(words.was, was), tone: "marked" };
    return { ...figures, mark: was === now ? fill(words.both, was) : fill(words.wasAndNow, was, now), tone: "marked" };
  }
  const tiles = {
    lost: { main: words.lost.term, sub: fill(words.now, now), tone: "fail" },
    lostSpeed: { main: words.lost.term, sub: fill(words.now, words.noSpeed), tone: "fail" },
    notMeasured: { main: words.notMeasured.term, tone: "skip" },
    gained: { main: words.gained.term, sub: fill(words.was, was), tone: "even" },
    new: { main: words.new.term, tone: "skip" },
  };
  return fate ? tiles[fate] : BLANK;
}

/**
 * Only the rows and columns that both runs have; the rest is listed in the notes.
 * @param {Changes} changes @param {PhaseRecord} phase @param {Metric} metric
 * @returns {Table | null}
 */
function tableOf(changes, phase, metric) {
  const { words, axes } = vocabulary;
  const pairs = pairsIn(changes, phase);
  const shared = pairs.filter((pair) => pair.base && pair.next);
  if (!shared.some((pair) => shownChangeOf(pair, metric) || (metric.key === "total" && isLoss(pair)))) return null;
  const overall = overallOf(pairs, metric);
  const head = {
    heading: `${phase.name} · ${nameIn(phase.key, metric)}`,
    caption: overall ? fill(words.caption, showChange(overall.percent), overall.verdict, counted(overall.cells, "shared cell")) : words.captionWithoutOverall,
  };
  const contexts = [...new Set(shared.map(({ at }) => at.context))];
  const loads = [...new Map(shared.map(({ at }) => [`${at.atOnce} ${at.rate}`, at])).values()].sort(byLoad);
  const byContext = Map.groupBy(pairs, ({ at }) => at.context);
  const tiles = contexts.map((context) => loads.map((load) => {
    const pair = byContext.get(context)?.find(({ at }) => byLoad(at, load) === 0);
    return pair ? tileOf(pair, metric) : BLANK;
  }));
  const isAtOnce = loads.every(({ atOnce }) => atOnce !== undefined);
  const heads = loads.map(({ load, atOnce }) => (isAtOnce || atOnce === undefined ? load : `${load} at once`));
  const lengths = contexts.map((context) => changes.labels.get(context) ?? "");
  if (phase.key === "prefill" && contexts.length <= MOST_PREFILL_COLUMNS) {
    const rows = heads.map((label, load) => ({ label, tiles: tiles.map((row) => row[load]) }));
    return { ...head, rowAxis: "Requests", columnAxis: "Context", columns: lengths, rows };
  }
  const columnAxis = isAtOnce ? axes.atOnce : loads.every(({ rate }) => rate !== undefined) ? axes.rate : axes.mixed;
  return { ...head, rowAxis: "Context", columnAxis, columns: heads, rows: lengths.map((label, row) => ({ label, tiles: tiles[row] })) };
}

/**
 * A run's own figure or status.
 * @param {CellRecord | undefined} cell @param {Metric} metric
 * @returns {Tile}
 */
function ownTile(cell, metric) {
  const figure = cell?.figures[metric.key];
  if (!cell || (!figure && isValid(cell))) return BLANK;
  if (!figure) return { main: vocabulary.statuses[cell.status], tone: "skip" };
  return isValid(cell) ? { main: figure[1], tone: "even" } : { main: figure[1], mark: vocabulary.statuses[cell.status], tone: "marked" };
}

/**
 * The figure leads, with its change below.
 * @param {Pair} pair @param {Metric} metric
 * @returns {Tile}
 */
function tileBeside(pair, metric) {
  const [tile, change] = [tileOf(pair, metric), shownChangeOf(pair, metric)];
  if (change) return { ...tile, main: change.nextText, sub: tile.main };
  return isLoss(pair) ? tile : ownTile(pair.next, metric);
}

/**
 * The rows of one phase: each cell that two runs have, and then the overall change.
 * @param {Changes[]} all @param {PhaseRecord} phase @param {Metric} metric
 * @returns {Table["rows"]}
 */
function rowsBeside(all, phase, metric) {
  const { words, tones } = vocabulary;
  const pairs = all.flatMap((changes, run) => pairsIn(changes, phase).map((pair) => ({ ...pair, run })));
  const cells = [...Map.groupBy(pairs.sort(({ at: a }, { at: b }) => (a.context ?? -1) - (b.context ?? -1) || byLoad(a, b)), ({ at }) => JSON.stringify(at)).values()];
  const rows = cells.flatMap((own) => {
    const [{ at, base }] = own;
    const tried = [base, ...own.map(({ next }) => next)].filter((cell) => cell !== undefined);
    if (tried.length < 2 || !tried.some((cell) => cell.figures[metric.key])) return [];
    const others = all.map((_, run) => own.find((pair) => pair.run === run)).map((pair) => (pair ? tileBeside(pair, metric) : BLANK));
    const place = `${all[0].labels.get(at.context)}${phase.key === "prefill" && at.atOnce === 1 ? "" : ` × ${at.load}`}`;
    return [{ label: `${phase.shortName} ${place}`, tiles: [ownTile(base, metric), ...others] }];
  });
  const overall = all.map((changes) => overallOf(pairsIn(changes, phase), metric));
  const tiles = overall.map((it) => (it ? { main: showChange(it.percent), mark: it.verdict, tone: tones[it.verdict] } : BLANK));
  return overall.some((it) => it && it.cells > 1) ? [...rows, { label: fill(words.overall, phase.shortName), tiles: [BLANK, ...tiles] }] : rows;
}

/**
 * A table for each metric, with a column for each run.
 * @param {Changes[]} all @param {string[]} names
 * @returns {Table[]}
 */
function sideBySide(all, names) {
  const { words, phases, metrics } = vocabulary;
  const tables = metrics.filter(({ isBasic }) => isBasic).map((metric) => ({
    heading: metric.name, caption: fill(words.captionBeside, names[0]), rowAxis: words.cell, columnAxis: "", columns: names,
    rows: phases.filter(({ tables }) => tables.includes(metric.key)).flatMap((phase) => rowsBeside(all, phase, metric)),
  }));
  // With one request at a time, its speed only repeats the total.
  const texts = tables.map(({ rows }) => rows.map(({ label, tiles }) => [label, ...tiles.flatMap(({ main, sub, mark }) => [main, sub, mark])].join()));
  return tables.filter((_, index) => texts[index].some((row) => !texts.slice(0, index).some((earlier) => earlier.includes(row))));
}

/**
 * The overall change of each metric that gets no table, for each run.
 * @param {Changes[]} all
 */
function otherFigures(all) {
  return vocabulary.metrics.filter(({ isBasic }) => !isBasic).flatMap((metric) => vocabulary.phases.flatMap((phase) => {
    const verdicts = all.map((changes) => {
      const [overall, total] = [metric, vocabulary.metrics[0]].map((it) => overallOf(pairsIn(changes, phase), it));
      const repeatsTotal = metric.key === "per-gpu" && overall && total && Math.abs(total.percent - overall.percent) < 0.05;
      return { text: overall ? `${showChange(overall.percent)} ${overall.verdict}` : BLANK.main, isNews: overall && !repeatsTotal };
    });
    return verdicts.some(({ isNews }) => isNews) ? [[metric.name, phase.name, ...verdicts.map(({ text }) => text)]] : [];
  }));
}

/**
 * A phase's overall change, and the cells that it leaves out.
 * @param {Changes} changes @param {PhaseRecord} phase
 * @returns {[text: string, tone: string][]}
 */
function pillsOf(changes, phase) {
  const { words, tones, metrics } = vocabulary;
  const pairs = pairsIn(changes, phase);
  const overall = overallOf(pairs, metrics[0]);
  const [lost, unmeasured] = [pairs.filter(isLoss).length, pairs.filter((pair) => fateOf(pair) === "notMeasured").length];
  /** @type {[string, string][]} */
  const pills = [];
  if (lost) pills.push([fill(words.cellsLost, showCount(lost), counted(pairs.filter(({ base }) => base).length, "cell")), "fail"]);
  if (overall && lost) pills.push([fill(words.inTheRest, showChange(overall.percent)), "even"]);
  if (overall && !lost) pills.push([`${showChange(overall.percent)} ${overall.verdict}`, tones[overall.verdict]]);
  if (unmeasured) pills.push([fill(words.cellsNotMeasured, counted(unmeasured, "cell")), "skip"]);
  return pills;
}

/** @param {string[]} items */
function firstFew(items) {
  const most = 4;
  return [...items.slice(0, most), ...(items.length > most ? [fill(vocabulary.words.andMore, `${items.length - most}`)] : [])].join("; ");
}

/** @param {Pair[]} pairs */
function inTableOrder(pairs) {
  return ["prefill", "decode", "end_to_end"].flatMap((phase) => pairs.filter(({ at }) => at.phase === phase));
}

/**
 * `8K × 8, 32; prefill 64K`
 * @param {Pair[]} pairs @param {Changes["labels"]} labels
 */
function describeCells(pairs, labels) {
  const most = 8;
  const rows = [...Map.groupBy(inTableOrder(pairs).map(({ at }) => at), (at) => `${at.phase} ${at.context}`).values()];
  const named = rows.slice(0, most).map((row) => {
    const { phase, context } = row[0];
    const loads = phase === "prefill" && row.every(({ atOnce }) => atOnce === 1) ? "" : ` × ${row.map(({ load }) => load).join(", ")}`;
    return `${phase === "decode" ? "" : `${phase.replaceAll("_", " ")} `}${labels.get(context)}${loads}`;
  });
  return [...named, ...(rows.length > most ? [fill(vocabulary.words.andMore, `${rows.slice(most).flat().length}`)] : [])].join("; ");
}

/** @param {Changes} changes */
function nearLengths({ pairs, labels }) {
  const near = inTableOrder(pairs).filter(({ base, next }) => base && next && base.context !== next.context);
  const rows = [...Map.groupBy(near, ({ at }) => at.context ?? 0)].sort(([a], [b]) => a - b);
  return rows.map(([context, [{ base, next }]]) => {
    return fill(vocabulary.words.length, labels.get(context) ?? "", ...[base, next].map((cell) => showCount(cell?.length ?? cell?.context ?? 0)));
  });
}

/**
 * The cells that have no change to show, and those that were matched by a near context.
 * @param {Changes} changes @param {string} whose
 * @returns {Note[]}
 */
function notesOn(changes, whose) {
  const { words, metrics } = vocabulary;
  /** @param {Phrase} phrase @param {...string} values */
  const note = ({ term, text }, ...values) => [{ term: whose + term, text: fill(text, ...values) }];
  /** @param {Phrase} phrase @param {...(Fate | null)} fates */
  const list = (phrase, ...fates) => {
    const pairs = changes.pairs.filter((pair) => fates.includes(fateOf(pair)));
    return pairs.length ? note(phrase, counted(pairs.length, "cell"), describeCells(pairs, changes.labels)) : [];
  };
  const hasCommonGround = changes.pairs.some((pair) => isLoss(pair) || metrics.some((metric) => shownChangeOf(pair, metric)));
  const cautions = [...(hasCommonGround ? [] : note(words.nothingInCommon)), ...list(words.lost, "lost", "lostSpeed")];
  const lengths = nearLengths(changes);
  return [
    ...cautions.map((caution) => ({ ...caution, isCaution: true })),
    ...(lengths.length ? note(words.lengths, firstFew(lengths)) : []),
    ...list(words.notMeasured, "notMeasured"),
    ...list(words.gained, "gained"),
    ...list(words.new, "new"),
  ];
}

/**
 * The explanations that the tiles need.
 * @param {Changes[]} all
 * @returns {Note[]}
 */
function legendOf(all) {
  const { words, phases } = vocabulary;
  const shown = all.flatMap((changes) => phases.flatMap((phase) => pairsIn(changes, phase).flatMap((pair) => {
    const metrics = vocabulary.metrics.filter(({ key }) => phase.tables.includes(key));
    return metrics.filter((metric) => shownChangeOf(pair, metric)).map((metric) => ({ at: pair.at, change: changeOf(pair, metric) }));
  })));
  const changes = shown.flatMap(({ change }) => change ?? []);
  const withDeviation = changes.filter(({ hasDeviation }) => hasDeviation).length;
  return [
    changes.length < shown.length && words.marked,
    changes.some(({ verdict }) => verdict === "noise") && words.noise,
    withDeviation < changes.length && (withDeviation ? words.someDeviation : words.noDeviation),
    shown.some(({ at }) => at.phase === "end_to_end") && words.endToEnd,
    shown.some(({ at }) => at.rate !== undefined) && words.arrivalRate,
  ].filter((phrase) => phrase !== false);
}
// Compares the runs named in the address. The markup is that of templates/comparison.html, and a test holds it there.
/* global one, make, query, vocabulary, loadRuns, runLink, fill, valueIn, describe, listed, differencesOf, mismatchesOf,
   changesOf, tableOf, sideBySide, otherFigures, pillsOf, notesOn, legendOf, firstFew */

/**
 * The labels that the binary gave the runs, without the parts that these runs share or do not need.
 * @param {RunRecord[]} runs
 */
function namesOf(runs) {
  const own = runs.map(({ nameParts }) => nameParts.filter((part) => runs.some((other) => !other.nameParts.includes(part))));
  const longest = Math.max(...own.map((parts) => parts.length));
  const tries = Array.from({ length: longest }, (_, last) => own.map((parts, run) => parts.slice(0, last + 1).join(" · ") || runs[run].title));
  return tries.find((names) => new Set(names).size === runs.length) ?? runs.map((run) => run.slug);
}

/**
 * A caution for each way in which a run is not like for like with the base, or may not be.
 * @param {RunRecord[]} runs @param {string[]} names
 * @returns {Note[]}
 */
function cautionsOf(runs, names) {
  const { words } = vocabulary;
  const differing = runs.slice(1).flatMap((run, index) => {
    return Object.entries({ model: words.otherModel, hardware: words.otherHardware, method: words.otherMethod }).flatMap(([kind, { term, text }]) => {
      const rows = mismatchesOf(runs[0], run).filter(({ concern }) => concern === kind).map(describe);
      return rows.length ? [{ term, text: fill(text, names[index + 1], names[0], firstFew(rows)) }] : [];
    });
  });
  const unknown = Object.entries({ model: words.unknownModel, hardware: words.unknownHardware }).flatMap(([kind, { term, text }]) => {
    const silent = names.filter((_, run) => !runs[run].premises.some(({ concern }) => concern === kind));
    return silent.length ? [{ term, text: fill(text, listed(silent)) }] : [];
  });
  return [...differing, ...unknown].map((note) => ({ ...note, isCaution: true }));
}

/** @param {string} label @param {HTMLElement} table */
function scrolling(label, table) {
  return make("div", { class: "sm-scroll", tabindex: "0", role: "group", "aria-label": label }, table);
}

/** @param {Table} table */
function tableSection({ heading, caption, rowAxis, columnAxis, columns, rows }) {
  const [style, isWide] = [`--columns:${columns.length}`, columns.length > vocabulary.columnsOnPaper];
  /** @param {Tile} tile @param {number} column */
  const cell = ({ main, sub, mark, tone }, column) => make("td", { class: tone, ...(isWide && { "data-head": columns[column] }) },
    make("b", {}, main),
    ...(sub ? [" ", make("small", {}, sub)] : []),
    ...(mark ? [" ", make("small", { class: "mark" }, mark)] : []),
  );
  const head = make("thead", {},
    columnAxis && make("tr", {}, make("td", {}), make("th", { class: "axis", colspan: `${columns.length}`, scope: "colgroup" }, make("span", {}, columnAxis))),
    make("tr", {}, make("th", { class: "axis", scope: "col" }, rowAxis), ...columns.map((column) => make("th", { scope: "col" }, column))),
  );
  const body = make("tbody", {}, ...rows.map(({ label, tiles }) => make("tr", {}, make("th", { scope: "row" }, label), ...tiles.map(cell))));
  return make("section", { style },
    make("div", { class: "head" }, make("h2", {}, heading), make("p", {}, caption)),
    scrolling(heading, make("table", { class: isWide ? "tiles wide" : "tiles", style }, head, body)),
  );
}

/** @param {string} heading @param {string[]} columns @param {string[][]} rows */
function listSection(heading, columns, rows) {
  const head = make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", { scope: "col" }, column))));
  const body = make("tbody", {}, ...rows.map((row) => make("tr", {}, ...row.map((field) => make("td", {}, field)))));
  const table = scrolling(`${heading} table`, make("table", { class: "plain" }, head, body));
  return rows.length ? make("section", {}, make("div", { class: "head" }, make("h2", {}, heading)), table) : "";
}

/** @param {string} kind @param {Note[]} notes */
function noteList(kind, notes) {
  return notes.length ? make("ul", { class: kind }, ...notes.map(({ term, text }) => make("li", {}, make("b", {}, `${term}:`), ` ${text}`))) : "";
}

/** @param {RunRecord} run @param {string} name @param {RunRecord[]} runs @param {Changes | undefined} changes from the base */
function runCard(run, name, runs, changes) {
  const asBase = new URLSearchParams([run, ...runs.filter((other) => other !== run)].map(({ slug }) => ["run", slug]));
  const outcomes = vocabulary.phases.flatMap((phase) => {
    const pills = (changes ? pillsOf(changes, phase) : []).flatMap(([text, tone]) => [" ", make("span", { class: `pill ${tone}` }, text)]);
    return pills.length ? [make("p", { class: "outcome" }, make("span", {}, phase.name), ...pills)] : [];
  });
  return make("div", { class: "card" },
    make("p", { class: "entry" },
      make("span", {}, changes ? vocabulary.words.compared : vocabulary.words.base),
      runLink(run, name),
      ...[run.title, run.subtitle].filter((line) => line && line !== name).map((line) => make("small", {}, line)),
    ),
    ...outcomes,
    changes ? make("a", { class: "rebase screen", href: `?${asBase}` }, "Make this the base") : "",
  );
}

/** @param {RunRecord[]} runs the first is the base */
function comparisonOf(runs) {
  const { words, phases, metrics } = vocabulary;
  const names = namesOf(runs);
  const [changes, differences, isPair] = [changesOf(runs), differencesOf(runs), runs.length === 2];
  /** @type {Note[]} */
  const notes = [
    ...cautionsOf(runs, names),
    ...changes.flatMap((own, index) => notesOn(own, isPair ? "" : `${names[index + 1]}: `)),
    ...(differences.length ? [] : [words.nothingDiffered]),
    ...legendOf(changes),
    ...runs.flatMap((run, index) => run.cautions.map((text) => ({ term: names[index], text }))),
  ];
  const tables = !isPair ? sideBySide(changes, names) : phases.flatMap((phase) => {
    return metrics.filter(({ key }) => phase.tables.includes(key)).flatMap((metric) => tableOf(changes[0], phase, metric) ?? []);
  });
  return [
    make("p", { class: "eyebrow" }, "Comparison"),
    make("h1", {}, fill(words.title, listed(names.slice(1)), names[0])),
    make("p", { class: "sub" }, fill(words.subtitle, names[0])),
    make("div", { class: "cards panels compared" }, ...runs.map((run, index) => runCard(run, names[index], runs, changes[index - 1]))),
    noteList("cautions", notes.filter(({ isCaution }) => isCaution)),
    make("div", { class: isPair ? "changes" : "changes abreast" }, ...tables.map(tableSection)),
    noteList("legend", notes.filter(({ isCaution }) => !isCaution)),
    listSection(words.otherFigures, [words.figure, words.phase, ...(isPair ? [words.change] : names.slice(1))], otherFigures(changes)),
    listSection(words.whatDiffered, [words.setting, ...names], differences.map((row) => [row.name, ...runs.map((_, run) => valueIn(row, run))])),
  ];
}

/** Shows what is left of a link some of whose runs are gone. */
async function showComparison() {
  const slugs = [...new Set(query().getAll("run"))];
  if (slugs.length < 2) return;
  /** @param {...(Node | string)} words */
  const tell = (...words) => one("#comparison .sub").after(make("p", { class: "caveat" }, ...words));
  try {
    const loaded = await loadRuns(slugs);
    const [runs, missing] = [loaded.filter((run) => run !== undefined), slugs.filter((_, index) => !loaded[index])];
    if (runs.length > 1) {
      one("#comparison").replaceChildren(...comparisonOf(runs));
      document.title = `${one("h1").textContent} · ${document.title}`;
    }
    const rest = runs.length === 1 ? [" That leaves only ", runLink(runs[0], runs[0].title), "."] : [];
    if (missing.length) tell(`This site has no run called ${missing.join(" or ")}. It may have been renamed or removed.`, ...rest);
  } catch (error) {
    tell(/** @type {Error} */ (error).message);
  }
}

showComparison();

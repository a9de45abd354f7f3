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
// Ticking runs to compare, in the list and in a ranking.
/* global one, all, make, query, remember */
/* exported pickBox */

/** @param {string} slug @param {string} name */
function pickBox(slug, name) {
  const box = /** @type {HTMLInputElement} */ (make("input", { type: "checkbox", "data-pick": slug, "aria-label": `Compare ${name}, ${slug}` }));
  box.checked = query().getAll("run").includes(slug);
  box.addEventListener("change", () => {
    remember("run", ...query().getAll("run").filter((other) => other !== slug), box.checked ? slug : "");
    showPicked();
  });
  return box;
}

function showPicked() {
  const picked = query().getAll("run");
  const link = /** @type {HTMLAnchorElement} */ (one("#picked a"));
  for (const box of /** @type {HTMLInputElement[]} */ (all("[data-pick]"))) box.checked = picked.includes(box.dataset.pick ?? "");
  one("#picked").hidden = !picked.length;
  one("#picked span").textContent = picked.length > 1 ? `${picked.length} runs picked` : "Pick another run";
  link.hidden = picked.length < 2;
  link.search = new URLSearchParams(picked.map((slug) => ["run", slug])).toString();
}

one("#picked button").addEventListener("click", () => {
  remember("run");
  showPicked();
});
showPicked();
// Finds runs by what they show or record, from the index that src/render/pages/run_index.rs writes.
/* exported runsWith, runsMatching */

/** Neither letter nor digit, and within one line. */
const BETWEEN_WORDS = "[^\\p{L}\\p{N}\\n]";

/**
 * The places in the list of the runs that have a value.
 * @param {IndexedValue} value @param {number} count how many runs there are
 */
function runsWith([, , gaps], count) {
  let place = 0;
  return gaps.length ? gaps.map((gap) => (place += gap)) : Array.from({ length: count }, (_, run) => run);
}

/**
 * Matches from the start of a word, so that `20b` finds neither 120b nor 1.20b. Punctuation counts only between
 * digits: `glm5.2` finds GLM-5.2, and `13b` does not find 1.3b.
 * @param {string} word as typed
 */
function patternOf(word) {
  const letters = [...word.replaceAll("×", "x").matchAll(/([^\p{L}\p{N}]*)([\p{L}\p{N}])/gu)];
  const rest = letters.map(([, typed, letter], index) => {
    const isInNumber = /\d\d/.test(letters[index - 1]?.[2] + letter);
    const gap = !index ? "" : !isInNumber ? `${BETWEEN_WORDS}*` : ["", ","].includes(typed) ? ",?" : `${BETWEEN_WORDS}+`;
    return gap + (letter.toLowerCase() === "x" ? "[x×]" : letter);
  });
  // A long number is a word of its own, as in RTX4090 and b8460.
  const digits = /^\P{L}*?(\d+)/u.exec(word)?.[1].length ?? 0;
  const before = digits > 2 ? "\\d|\\d\\." : digits ? "[\\p{L}\\p{N}]|\\d\\." : "[\\p{L}\\p{N}]";
  return new RegExp(`(?<!${before})${rest.join("")}`, "iu");
}

/**
 * For each run, whether it has every word of the search.
 * @param {string} search @param {string[]} texts each run's own words @param {IndexedParameter[]} parameters
 */
function runsMatching(search, texts, parameters) {
  /** @param {string} word */
  const having = (word) => {
    const pattern = patternOf(word);
    const found = texts.map((text) => pattern.test(text));
    for (const { key, label, values } of parameters) {
      const matching = values.filter(([shown, recorded]) => pattern.test(`${key} ${recorded ?? shown}\n${label} ${shown}`));
      for (const value of matching) for (const run of runsWith(value, texts.length)) found[run] = true;
    }
    return found;
  };
  const words = search.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  // `rocm 7` finds rocm7.
  const each = words.map((word, index) => [having(word), index ? having(`${words[index - 1]} ${word}`) : []]);
  return texts.map((_, run) => each.every(([alone, joined]) => alone[run] || joined[run]));
}
// Ranks the runs that measured one cell. Runs of different tools are never in one list.
/* global one, make, query, remember, vocabulary, loadRuns, runLink, nameIn, describe, counted, listed, showCount,
   contextLabels, byLoad, TOLERANCE, rowsOf, isValid, starsOf, isUnsteady, mismatchesOf, pickBox */
/* exported showRanking */

const LONGEST_RANKING = 100;
const RANKING_CHOICES = ["phase", "context", "load", "metric"];

/** @typedef {{ run: RunRecord, cell: CellRecord }} Candidate */
/** @typedef {[key: string, label: string]} Choice */

/** The choices that give way if nothing has them: those after the one that the reader just changed. */
let looseChoices = /** @type {string[]} */ ([]);

/** Carries the context over to another phase: decode at 32K goes with prefill on top of 32K. */
let rankedLength = 0;

/**
 * Offers what the candidates have, each with its number of runs, and keeps those that match the choice.
 * @param {string} name
 * @param {Candidate[]} candidates
 * @param {Choice[]} options
 * @param {(cell: CellRecord) => string[]} keysOf
 * @param {string | null} asked stays chosen if it is among the options, even when no run has it
 */
function narrow(name, candidates, options, keysOf, asked) {
  const select = /** @type {HTMLSelectElement} */ (one(`#ranking [name=${name}]`));
  const runs = new Map(options.map(([key]) => [key, new Set()]));
  for (const { run, cell } of candidates) for (const key of keysOf(cell)) runs.get(key)?.add(run);
  /** @param {string} key */
  const count = (key) => runs.get(key)?.size ?? 0;
  const offered = options.filter(([key]) => count(key) || (key === asked && !looseChoices.includes(name)));
  const [chosen, label] = offered.find(([key]) => key === asked) ?? offered.toSorted(([a], [b]) => count(b) - count(a))[0] ?? ["", ""];
  select.replaceChildren(...offered.map(([key, text]) => new Option(`${text} (${count(key)})`, key, false, key === chosen)));
  remember(name, chosen);
  return { chosen, label, candidates: candidates.filter(({ cell }) => keysOf(cell).includes(chosen)) };
}

/** @param {Candidate[]} candidates */
function chooseContext(candidates) {
  const rows = rowsOf([...Map.groupBy(candidates, ({ run }) => run).values()].map((own) => own.map(({ cell }) => cell)));
  const lengths = [...new Set(rows.values())];
  const byRow = Map.groupBy(candidates, ({ cell }) => rows.get(cell.context));
  /** @param {number} row */
  const depthOf = (row) => {
    const depths = (byRow.get(row) ?? []).map(({ cell }) => cell.depth);
    return depths.every((depth) => depth?.[1] === depths[0]?.[1]) ? depths[0] : undefined;
  };
  /** @param {number} a @param {number} b */
  const areNear = (a, b) => Math.max(a, b) <= Math.min(a, b) * TOLERANCE;
  const typed = /^\d+$/.test(query().get("context") ?? "") ? Number(query().get("context")) : null;
  const carried = looseChoices.includes("context") ? lengths.find((row) => areNear(depthOf(row)?.[0] ?? row, rankedLength)) : undefined;
  // The round number of a row depends on the runs in it, so a filter can move it a little.
  const asked = carried ?? (typed === null ? null
    : rows.get(typed) ?? lengths.find((row) => row === typed) ?? lengths.find((row) => areNear(row, typed)) ?? typed);
  const labels = [...contextLabels(asked === null ? lengths : [...lengths, asked])];
  /** @type {Choice[]} */
  const options = labels.map(([row, label]) => [`${row}`, depthOf(row ?? 0)?.[1] ?? label]);
  const choice = narrow("context", candidates, options, (cell) => [`${rows.get(cell.context)}`], `${asked}`);
  rankedLength = depthOf(Number(choice.chosen))?.[0] ?? Number(choice.chosen);
  return choice;
}

/** @param {Candidate[]} candidates */
function chooseLoad(candidates) {
  /** @param {Position} at */
  const keyOf = ({ atOnce, rate }) => (atOnce === undefined ? `rate-${rate}` : `${atOnce}`);
  /** @type {Position[]} */
  const loads = candidates.map(({ cell }) => cell);
  const [asked, atOnce, rate] = /^(\d+)$|^rate-([\d.]+)$/.exec(query().get("load") ?? "") ?? [null];
  if (asked) loads.unshift({ phase: "", context: null, ...(rate ? { rate: Number(rate) } : { atOnce: Number(atOnce) }), load: `${rate} req/s` });
  const options = new Map(loads.sort(byLoad).map((at) => [keyOf(at), at.atOnce === undefined ? at.load : counted(at.atOnce, "request")]));
  return narrow("load", candidates, [...options], (cell) => [keyOf(cell)], asked);
}

/** @param {Candidate[]} everything */
function chooseCell(everything) {
  const { phases, metrics } = vocabulary;
  const phase = narrow("phase", everything, phases.map(({ key, name }) => [key, name]), (cell) => [cell.phase], query().get("phase"));
  const context = chooseContext(phase.candidates);
  const load = chooseLoad(context.candidates);
  /** @type {Choice[]} */
  const options = metrics.filter(({ better }) => better !== "neither").map((metric) => [metric.key, nameIn(phase.chosen, metric)]);
  const { chosen, label, candidates } = narrow("metric", load.candidates, options, (cell) => Object.keys(cell.figures), query().get("metric"));
  const place = [phase.label.toLowerCase(), context.label && `${context.label} context`, load.label, label].filter(Boolean);
  return { metric: metrics.find(({ key }) => key === chosen), heading: label, candidates, place };
}

/**
 * How the method of each odd run differs from the one that most runs share.
 * @param {RunRecord[]} runs
 * @returns {Map<RunRecord, string[]>}
 */
function oddMethods(runs) {
  /** @param {RunRecord} run */
  const method = (run) => JSON.stringify(run.premises.filter(({ concern }) => concern === "method"));
  const [usual, ...others] = [...Map.groupBy(runs, method).values()].sort((a, b) => b.length - a.length);
  return new Map(others.flatMap((alike) => {
    const rows = mismatchesOf(usual[0], alike[0]).filter(({ concern }) => concern === "method").map(describe);
    return rows.length ? alike.map((run) => /** @type {const} */ ([run, rows])) : [];
  }));
}

/** @param {string} summary @param {string[]} lines */
function folded(summary, lines) {
  return lines.length ? make("details", {}, make("summary", {}, summary), ...lines.map((line) => make("small", {}, line))) : "";
}

/** @param {Map<RunRecord, string[]>} odd */
function methodCaveat(odd) {
  const most = 3;
  const names = [...odd.keys()].slice(0, most).map((run) => (run.label ? `${run.title} (${run.label})` : run.title));
  const who = listed(odd.size > most ? [...names, `${showCount(odd.size - most)} more`] : names);
  return odd.size ? make("p", { class: "caveat" }, `Methods differ: ${who} ${odd.size > 1 ? "were" : "was"} not measured like the rest of this list.`) : "";
}

/** @param {string} tool @param {Candidate[]} candidates @param {Metric} metric @param {string} heading */
function rankingOf(tool, candidates, metric, heading) {
  const ranked = candidates.flatMap(({ run, cell }) => {
    const figure = cell.figures[metric.key];
    return figure ? [{ run, cell, figure, value: figure[0] }] : [];
  });
  ranked.sort((a, b) => (metric.better === "higher" ? b.value - a.value : a.value - b.value));
  const largest = Math.max(ranked[0].value, ranked[ranked.length - 1].value);
  const lengthsDiffer = ranked.some(({ cell }) => cell.context !== ranked[0].cell.context);
  const odd = oddMethods(ranked.map(({ run }) => run));
  const stars = starsOf(ranked.map(({ figure }) => figure), metric.better);
  // That the smallest model is the fastest wins nothing, and neither does the kindest method.
  const isContest = ranked.length > 1 && !odd.size && ranked.every(({ run }) => run.model === ranked[0].run.model);
  const rows = ranked.slice(0, LONGEST_RANKING).map(({ run, cell, figure, value }, place) => {
    const length = lengthsDiffer && `context of ${counted(cell.length ?? cell.context ?? 0, "token")}`;
    const about = make("small", {}, [run.subtitle, length].filter(Boolean).join(" · "));
    const star = stars[place] && isContest ? "★ " : "";
    const marks = [stars[place] && place > 0 && "ties with the first", isUnsteady(figure) && "unsteady"].filter(Boolean).join(", ");
    return make("tr", {},
      make("td", {}, `${ranked.findIndex((other) => other.value === value) + 1}`),
      make("td", {}, pickBox(run.slug, run.title), runLink(run, run.title), run.label && ` ${run.label}`, about, folded("Method differs", odd.get(run) ?? []), folded(counted(run.cautions.length, "caution"), run.cautions)),
      make("td", { class: "number" }, star + figure[1], make("i", { style: `width:${(value / largest) * 100}%` }), marks && make("small", {}, marks)),
    );
  });
  const cut = ranked.length > rows.length ? `, the best ${rows.length}` : "";
  const head = make("tr", {}, make("th", {}, "Rank"), make("th", {}, "Run"), make("th", { class: "number" }, heading));
  return [
    make("h2", {}, `Measured with ${tool}: ${counted(ranked.length, "run")}${cut}`),
    methodCaveat(odd),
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
    const isRankable = (cell) => isValid(cell) && cell.context !== null && (cell.atOnce ?? cell.rate) !== undefined;
    const { metric, heading, candidates, place } = chooseCell(runs.flatMap((run) => run?.cells.filter(isRankable).map((cell) => ({ run, cell })) ?? []));
    looseChoices = [];
    if (!metric || !candidates.length) {
      const choice = place.length ? ` for this choice (${place.join(", ")})` : "";
      return output.replaceChildren(make("p", { class: "note" }, `None of these runs has a valid cell${choice}.`));
    }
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
  looseChoices = RANKING_CHOICES.slice(RANKING_CHOICES.indexOf(select.name) + 1);
  remember(select.name, select.value);
  showRanking(slugsToRank);
});
// Search, filters and sorting on the list of runs. Every choice lives in the address.
/* global one, all, make, dataIn, query, remember, counted, runsWith, runsMatching, pickBox, showRanking */

const ROWS_AT_A_TIME = 100;
const FILTERS_IN_VIEW = innerWidth > 860 ? 6 : 2;
const MOST_PARAMETER_FILTERS = 24;
/** A parameter with more values is a serial number rather than a choice. */
const MOST_FILTER_VALUES = 100;
/** The parameter behind each filter that every list has. @type {Record<string, string>} */
const MAIN_FILTERS = { model: "base_model", hardware: "machine", engine: "engine", tool: "tool" };

/** @type {IndexedParameter[]} */
const parameters = dataIn(one("#parameters"));

/** @typedef {ReturnType<typeof readRows>[number]} Row */
/** @typedef {"run" | "hardware" | "engine" | "date" | "one" | "peak" | "prefill"} Column */

/** Rows beyond the first hundred are still text in a noscript element, which costs nothing until shown. */
function readRows() {
  const rest = one("#rest")?.textContent?.split("<tbody>")[1].match(/<tr>.*?<\/tr>/gs) ?? [];
  const markup = [...all(".runs tbody tr").map((row) => row.outerHTML), ...rest];
  return /** @type {IndexRecord[]} */ (dataIn(one("#keys"))).map((record, index) => {
    const [slug, run, text, hardware, engine, tool, tags, date, phase, one, peak, prefill] = record;
    const words = [run, text, hardware, date?.slice(0, 10), ...tags].join("\n");
    return { index, slug, run, hardware, engine, tool, tags, date, phase, one, peak, prefill, words, html: markup[index] };
  });
}

const allRows = readRows();
const searchBox = /** @type {HTMLInputElement} */ (one("#filters [name=q]"));
addParameterFilters();
const filterLists = /** @type {HTMLSelectElement[]} */ (all("#filters select"));
const byText = new Intl.Collator("en", { numeric: true }).compare;
const filterChoices = new Map(filterLists.map(({ name }) => [name, choicesOf(name)]));

/** For those that vary, and any other that a link names. */
function addParameterFilters() {
  const varying = parameters.filter(({ isChoice, values }) => isChoice && values.length > 1 && values.length <= MOST_FILTER_VALUES);
  const linked = parameters.filter(({ key }) => query().get(`param.${key}`));
  for (const { key, label } of new Set([...varying.slice(0, MOST_PARAMETER_FILTERS), ...linked])) {
    one("#more-filters").before(make("label", {}, make("span", {}, label), make("select", { name: `param.${key}` })));
  }
}

/**
 * A filter's values in order, each with the places of its runs.
 * @param {string} filter
 * @returns {Map<string, number[]>}
 */
function choicesOf(filter) {
  if (filter === "tag") {
    const tagged = Map.groupBy(allRows.flatMap(({ tags, index }) => tags.map((tag) => ({ tag, index }))), ({ tag }) => tag);
    return new Map([...tagged].sort(([a], [b]) => byText(a, b)).map(([tag, rows]) => [tag, rows.map(({ index }) => index)]));
  }
  const values = parameters.find(({ key }) => key === (MAIN_FILTERS[filter] ?? filter.slice("param.".length)))?.values ?? [];
  const alike = Map.groupBy(values, ([shown]) => (filter in MAIN_FILTERS ? shown.toLowerCase() : shown));
  return new Map([...alike.values()].map((spellings) => [spellings[0][0], spellings.flatMap((value) => runsWith(value, allRows.length))]));
}

/**
 * A link may also name a model, hardware or engine as a row shows it, such as `2× H100`.
 * @param {HTMLSelectElement} select
 */
function runsPassing({ name, value }) {
  const column = /** @type {Column} */ (name === "model" ? "run" : name);
  return new Set(filterChoices.get(name)?.get(value) ?? allRows.filter((row) => row[column] === value).map(({ index }) => index));
}

/** Keeps the filters to one line. Those beyond it open when one of them is set. */
function foldFilters() {
  const more = /** @type {HTMLDetailsElement} */ (one("#more-filters"));
  const rest = all("#filters label:not([hidden]):has(select)").slice(FILTERS_IN_VIEW);
  one("div", more).append(...rest);
  more.hidden = !rest.length;
  more.open = filterLists.some((select) => select.value && more.contains(select));
}

/** In the address, so that Back returns to the same row. */
function shownRows() {
  return Math.max(ROWS_AT_A_TIME, Number(query().get("rows")) || 0);
}

function sorting() {
  const asked = query().get("sort") ?? "";
  const isKnown = all("[data-sort]").some((head) => head.dataset.sort === asked.replace(/^-/, ""));
  const sort = isKnown ? asked : "-date";
  return { column: /** @type {Column} */ (sort.replace(/^-/, "")), direction: sort.startsWith("-") ? -1 : 1 };
}

function matchingRows() {
  const found = runsMatching(searchBox.value, allRows.map(({ words }) => words), parameters);
  const filters = filterLists.filter((select) => select.value).map(runsPassing);
  const { column, direction } = sorting();
  return allRows
    .filter(({ index }) => found[index] && filters.every((passing) => passing.has(index)))
    .sort((a, b) => {
      const [x, y] = [a[column], b[column]];
      // What is missing comes last in either direction.
      if (x === null || y === null) return Number(x === null) - Number(y === null);
      if (column === "date") return direction * (Number(x > y) - Number(x < y));
      return direction * (typeof x === "number" ? x - Number(y) : byText(x, String(y)));
    });
}

function isNarrowed() {
  return [searchBox, ...filterLists].some((field) => field.value);
}

function showRows() {
  const rows = matchingRows();
  const body = /** @type {HTMLTableSectionElement} */ (one(".runs tbody"));
  body.innerHTML = rows.slice(0, shownRows()).map((row) => row.html).join("");
  if (allRows.length > 1) [...body.rows].forEach((element, index) => element.cells[0].prepend(pickBox(rows[index].slug, rows[index].run)));
  const total = counted(allRows.length, "run");
  one("#count").textContent = rows.length < allRows.length ? `${rows.length.toLocaleString("en")} of ${total}` : total;
  one("#no-runs").hidden = rows.length > 0 || !isNarrowed();
  one(".runs").hidden = !rows.length;
  one("#all-again").hidden = !isNarrowed();
  one("#more").hidden = rows.length <= shownRows();
  const methods = new Set(rows.filter((row) => row.phase !== null).map((row) => `${row.tool} ${row.phase}`));
  one("#mixed")?.toggleAttribute("hidden", methods.size < 2);
  const { column, direction } = sorting();
  for (const head of all("[data-sort]")) {
    head.ariaSort = head.dataset.sort === column ? (direction > 0 ? "ascending" : "descending") : null;
  }
  return showRanking(rows.map((row) => row.slug));
}

/** @param {HTMLSelectElement} select */
function fillFilter(select) {
  const asked = query().get(select.name) ?? "";
  const choices = [...(filterChoices.get(select.name) ?? [])];
  const values = [...new Set([...choices.map(([value]) => value), asked])].filter(Boolean);
  select.append(new Option("All", ""), ...values.map((value) => new Option(value, value)));
  select.value = asked;
  const tellsApart = choices.some(([, runs]) => runs.length < allRows.length);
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
foldFilters();
all("[data-sort]").forEach(makeSortable);
one("#filters").addEventListener("submit", (event) => event.preventDefault());
one("#filters").addEventListener("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (event.target);
  remember(field.name, field.value);
  remember("rows");
  showRows();
});
one("#more").addEventListener("click", () => {
  const firstNew = shownRows();
  remember("rows", `${firstNew + ROWS_AT_A_TIME}`);
  showRows();
  all(".runs tbody input")[firstNew]?.focus();
});
one("#all-again").addEventListener("click", () => {
  for (const field of [searchBox, ...filterLists]) remember(field.name, (field.value = ""));
  showRows();
  searchBox.focus();
});

const isAskedFor = isNarrowed() || query().has("phase");
// A site of a few runs has no filters, unless a link has set one.
if (isAskedFor) one("#tools").hidden = false;
// After a reload or Back, the browser returns to where the reader was.
const isFirstVisit = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"))[0]?.type === "navigate";
showRows().then(() => isAskedFor && isFirstVisit && !location.hash && one("#tools").scrollIntoView());
// Search, filters, hidden columns and sorting for the tables of several runs. The address holds every choice, and
// each change draws the tables again from it.
/* global one, all, make, dataIn, query, counted, showCount, showTenths, starsOf */
{
  /**
   * @typedef {{key: string, name: string, values: string[], tiles: number[], unit?: string}} TableFilter
   * @typedef {{node: HTMLElement, column: TableColumn, run: number, value?: number, contest?: number, noise: number, first: Mark}} TableCell
   * @typedef {{node: HTMLElement, name: string, rival?: string, isFigure: boolean, isLower: boolean, isWinner: boolean}} TableColumn
   * @typedef {{node: HTMLElement, name: string, words: string, cells: TableCell[]}} TableRow
   * @typedef {{isBest: boolean, distance: string, bar: string}} Mark
   */
  const FILTERS_IN_VIEW = 3;
  const STAR = "★ ";
  const byName = new Intl.Collator("en", { numeric: true }).compare;

  /** The words of a text, each after a space. A number keeps its decimals, so that 5b does not find 1.5b. */
  const wordsOf = (/** @type {string} */ text) => ` ${text.toLowerCase().split(/[^\p{L}\p{N}.]+/u).join(" ").trim()}`;

  /** As `distance` in src/render/study/table.rs. @param {number} ratio */
  const showDistance = (ratio) => {
    const factor = Math.max(ratio, 1 / ratio);
    if (factor >= 2 && ratio > 0) return `${factor < 9.95 ? showTenths(factor) : showCount(factor)}× ${ratio > 1 ? "higher" : "lower"}`;
    return `${ratio < 1 ? "−" : "+"}${Math.round(Math.abs(ratio - 1) * 100)}%`;
  };

  /** @param {HTMLElement} box */
  const read = (box) => {
    const [corner, ...heads] = all("thead tr:last-child th", box);
    /** @type {TableColumn[]} */
    const columns = heads.map((node) => {
      const { name = "", rival, lower } = node.dataset;
      return { node, name, rival, isFigure: node.matches(".figure"), isWinner: node.matches(".winner"), isLower: lower !== undefined };
    });
    let runs = 0;
    /** @type {TableRow[]} */
    const rows = all("tbody tr", box).map((node) => {
      const cells = all("td", node).map((node, index) => {
        const [value, contest, noise = 0] = node.dataset.figure?.split(" ").map(Number) ?? [];
        const first = { isBest: node.matches(".best"), distance: one("i", node)?.textContent ?? "", bar: node.style.getPropertyValue("--bar") };
        return { node, column: columns[index], run: one("[data-run]", node) ? runs++ : -1, value, contest, noise, first };
      });
      const texts = all("th, .text, .fail, .warn, .skip, td:not(.winner) small", node).map((part) => part.textContent);
      return { node, name: one("th", node).textContent ?? "", words: wordsOf(texts.join(" ")), cells };
    });
    return { corner, columns, rows, filters: /** @type {TableFilter[]} */ (dataIn(one("script", box))) };
  };

  /** @param {TableCell} cell @param {Mark} mark @param {boolean} hasBase */
  const setMark = ({ node }, { isBest, distance, bar }, hasBase) => {
    const figure = one("b", node);
    node.className = isBest ? "best" : "even";
    node.style.setProperty("--bar", bar);
    figure.textContent = (isBest ? STAR : "") + figure.textContent?.replace(STAR, "");
    if (hasBase) return;
    one("i", node)?.remove();
    if (distance) figure.after(make("i", {}, ` ${distance.trim()}`));
  };

  /**
   * Stars and distances among the figures in view. A contest with all its figures in view keeps those of the page.
   * @param {TableCell[]} contest @param {Set<TableCell>} shown @param {boolean} hasBase
   */
  const judge = (contest, shown, hasBase) => {
    const { isLower } = contest[0].column;
    const left = contest.filter((cell) => shown.has(cell)).sort((a, b) => ((b.value ?? 0) - (a.value ?? 0)) * (isLower ? -1 : 1));
    const stars = starsOf(left.map(({ value = 0, noise }) => [value, "", noise]), isLower ? "lower" : "higher");
    left.forEach((cell, place) => {
      const ratio = (cell.value ?? 0) / (left[0].value ?? 0);
      const beaten = { isBest: false, distance: showDistance(ratio), bar: `${Math.round(100 * Math.min(ratio, 1 / ratio))}%` };
      const mark = stars[place] || !Number.isFinite(ratio) ? { isBest: left.length > 1, distance: "", bar: "" } : beaten;
      setMark(cell, left.length === contest.length ? cell.first : mark, hasBase);
    });
  };

  /**
   * As `winner` in src/render/sheet/winners.rs.
   * @param {TableCell[]} cells those of a row that are in view @param {Set<TableCell>} contested
   */
  const winnerOf = (cells, contested) => {
    const entrants = cells.filter((cell) => cell.column.rival !== undefined && cell.value !== undefined);
    const records = [...Map.groupBy(entrants, (cell) => cell.column.rival ?? "")].map(([name, own]) => {
      const starred = own.filter((cell) => cell.node.matches(".best"));
      return { name, stars: starred.length, merit: starred.reduce((all, cell) => all * (cell.value ?? 1) ** (cell.column.isLower ? -1 : 1), 1) };
    });
    const [first] = records.sort((a, b) => b.stars - a.stars || b.merit - a.merit);
    if (!first || (first.stars === 0 && records.length > 1)) return ["—"];
    const contests = new Set(entrants.filter((cell) => contested.has(cell)).map((cell) => cell.contest)).size;
    const tied = records.filter((record) => record.stars === first.stars).length - 1;
    const remarks = [first.stars === 0 && "no rival", contests > 1 && `${first.stars} of ${contests}`, tied > 0 && `+${tied} tied`].filter(Boolean);
    return remarks.length ? [`${first.name} `, make("small", {}, remarks.join(", "))] : [first.name];
  };

  /** Every value of a key. For a size, round limits that each let more in. @param {TableFilter} filter */
  const choicesOf = ({ values, unit }) => {
    if (unit === undefined) return values.map((value) => [value, value]);
    const limits = [0.5, 1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024];
    const useful = new Set(values.map((size) => limits.find((limit) => Number(size) <= limit) ?? Math.ceil(Number(size))));
    return [...useful].map((limit) => [String(limit), `up to ${limit}${unit}`]);
  };

  /** @param {TableFilter} filter @param {string} choice @param {TableCell} cell */
  const passes = ({ values, tiles, unit }, choice, cell) => {
    const value = values[tiles[cell.run] - 1];
    return unit === undefined ? value === choice : Number(value) <= Number(choice);
  };

  /** @type {(() => void)[]} */
  const redraws = [];
  const redraw = () => redraws.forEach((draw) => draw());
  let isTyping = false;

  /** One step for Back, however many letters are typed. @param {Record<string, string[]>} choices */
  const choose = (choices, isLetter = false) => {
    const url = new URL(location.href);
    for (const [name, values] of Object.entries(choices)) {
      url.searchParams.delete(name);
      for (const value of values.filter(Boolean)) url.searchParams.append(name, value);
    }
    history[isTyping && isLetter ? "replaceState" : "pushState"](null, "", url);
    isTyping = isLetter;
    redraw();
  };

  /** @param {string} summary @param {HTMLElement[]} items */
  const menu = (summary, items) => (items.length ? [make("details", { class: "menu" }, make("summary", {}, summary), make("div", {}, ...items))] : []);

  /** @param {HTMLElement} box */
  const enhance = (box) => {
    const { corner, columns, rows, filters } = read(box);
    const named = (/** @type {string} */ name) => (box.dataset.id ? `${box.dataset.id}.${name}` : name);
    const [Q, HIDE, SORT, ORDER] = ["q", "hide", "sort", "order"].map(named);
    const cells = rows.flatMap((row) => row.cells);
    const contests = [...Map.groupBy(cells.filter((cell) => cell.contest !== undefined), (cell) => cell.contest).values()];

    const search = /** @type {HTMLInputElement} */ (make("input", { type: "search", placeholder: "Search rows", "aria-label": "Search rows", autocomplete: "off" }));
    search.addEventListener("input", () => choose({ [Q]: [search.value] }, true));
    const selects = filters.map((filter) => {
      const options = [["", "any"], ...choicesOf(filter)].map(([value, text]) => new Option(`${filter.name}: ${text}`, value));
      const select = /** @type {HTMLSelectElement} */ (make("select", { name: named(`where.${filter.key}`), "aria-label": filter.name }, ...options));
      select.addEventListener("change", () => choose({ [select.name]: [select.value] }));
      return select;
    });
    const ticks = columns.filter((column) => !column.isWinner).map(({ name }) => {
      const tick = /** @type {HTMLInputElement} */ (make("input", { type: "checkbox", value: name, checked: "" }));
      tick.addEventListener("change", () => choose({ [HIDE]: [...query().getAll(HIDE).filter((other) => other !== name), tick.checked ? "" : name] }));
      return tick;
    });
    const status = make("span", { role: "status" });
    const reset = make("button", { type: "button" }, "Show all");
    reset.addEventListener("click", () => {
      choose(Object.fromEntries([Q, HIDE, ...selects.map((select) => select.name)].map((name) => [name, []])));
      search.focus();
    });
    const hiding = ticks.length > 1 ? ticks.map((tick) => make("label", {}, tick, tick.value)) : [];
    const controls = make("div", { class: "table-tools screen" }, search, ...selects.slice(0, FILTERS_IN_VIEW), ...menu("More filters", selects.slice(FILTERS_IN_VIEW)), ...menu("Columns", hiding));
    box.prepend(controls, make("p", { class: "note shown" }, status, " ", reset));

    const heads = [corner, ...columns.map((column) => column.node)];
    heads.forEach((head, index) => {
      // The best first, then the other way round, then as it was.
      const column = columns[index - 1];
      const orders = column?.isFigure && !column.isLower ? ["descending", "ascending"] : ["ascending", "descending"];
      const button = make("button", { type: "button", title: "Sort by this column" }, ...head.childNodes);
      button.addEventListener("click", () => {
        const next = orders[orders.indexOf(head.ariaSort ?? "") + 1] ?? "";
        choose({ [SORT]: [next && (head.dataset.name ?? "")], [ORDER]: [next] });
      });
      head.append(button);
    });

    /** What the address leaves in view, with the controls set to match. @param {URLSearchParams} asked */
    const narrow = (asked) => {
      if (search.value !== (asked.get(Q) ?? "")) search.value = asked.get(Q) ?? "";
      ticks.forEach((tick) => (tick.checked = !asked.getAll(HIDE).includes(tick.value)));
      const chosen = selects.flatMap((select, index) => {
        const choice = asked.get(select.name) ?? "";
        if (![...select.options].some((option) => option.value === choice)) select.add(new Option(`${select.ariaLabel}: ${choice}`, choice));
        select.value = choice;
        select.classList.toggle("chosen", choice !== "");
        return choice ? [{ filter: filters[index], choice }] : [];
      });
      const words = wordsOf(search.value).trim().split(" ");
      const isLetIn = (/** @type {TableCell} */ cell) => chosen.every(({ filter, choice }) => passes(filter, choice, cell));
      const found = rows.filter((row) => words.every((word) => row.words.includes(` ${word}`)));
      const isTicked = (/** @type {TableColumn} */ column) => column.isWinner || !asked.getAll(HIDE).includes(column.name);
      const ticked = new Set(columns.filter(isTicked));
      const shown = new Set(found.flatMap((row) => row.cells).filter((cell) => ticked.has(cell.column) && cell.column.isFigure && isLetIn(cell)));
      const used = new Set([...shown].map((cell) => cell.column));
      return {
        shown,
        keptRows: new Set(found.filter((row) => !chosen.length || row.cells.some((cell) => shown.has(cell)))),
        keptColumns: new Set([...ticked].filter((column) => !chosen.length || !column.isFigure || used.has(column) || !shown.size)),
      };
    };

    /** Cells without a value stay last either way. @param {URLSearchParams} asked */
    const sorted = (asked) => {
      const place = heads.findIndex((head) => head.dataset.name === asked.get(SORT));
      const sign = asked.get(ORDER) === "descending" ? -1 : 1;
      heads.forEach((head, index) => (head.ariaSort = index !== place ? null : sign < 0 ? "descending" : "ascending"));
      if (place < 0) return rows;
      const isNumeric = heads[place].matches(".figure, .number");
      const keyOf = (/** @type {TableRow} */ row) => {
        const cell = row.cells[place - 1];
        if (isNumeric) return cell.node.matches(".out") ? undefined : cell.value;
        const text = cell?.node.textContent ?? row.name;
        return text === "—" ? undefined : text;
      };
      const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
      const order = (/** @type {unknown} */ a, /** @type {unknown} */ b) => (isNumeric ? Number(a) - Number(b) : byName(String(a), String(b)));
      return keyed.sort((a, b) => Number(a.key === undefined) - Number(b.key === undefined) || sign * order(a.key, b.key) || 0).map(({ row }) => row);
    };

    let drawn = "[]";
    redraws.push(() => {
      const asked = query();
      const own = JSON.stringify([...asked].filter(([name]) => [Q, HIDE, SORT, ORDER].includes(name) || name.startsWith(named("where."))));
      if (own === drawn) return;
      drawn = own;
      const { shown, keptRows, keptColumns } = narrow(asked);
      contests.forEach((contest) => judge(contest, shown, "base" in box.dataset));
      const contested = new Set(contests.map((contest) => contest.filter((cell) => shown.has(cell))).filter((left) => left.length > 1).flat());
      for (const row of rows) {
        row.node.hidden = !keptRows.has(row);
        for (const cell of row.cells) {
          cell.node.hidden = !keptColumns.has(cell.column);
          cell.node.classList.toggle("out", cell.run >= 0 && cell.column.isFigure && !shown.has(cell));
          if (cell.column.isWinner) cell.node.firstElementChild?.replaceChildren(...winnerOf(row.cells.filter((cell) => shown.has(cell)), contested));
        }
      }
      const [above, totals] = [all("thead tr:not(:last-child) td[class]", box), all("tfoot td", box)];
      columns.forEach((column, index) => {
        for (const node of [column.node, above[index], totals[index]]) node?.toggleAttribute("hidden", !keptColumns.has(column));
        const entered = rows.map((row) => row.cells[index]).filter((cell) => contested.has(cell));
        const wins = entered.filter((cell) => cell.node.matches(".best")).length;
        if (column.isFigure) totals[index]?.replaceChildren(entered.length ? `${wins} of ${entered.length}` : "—");
      });
      const figures = [...keptColumns].filter((column) => column.isFigure).length;
      one("th.axis", box)?.setAttribute("colspan", String(Math.max(figures, 1)));
      box.style.setProperty("--figures", String(figures));

      const order = sorted(asked);
      one("tbody", box).append(...order.map((row) => row.node));
      order.filter((row) => keptRows.has(row)).forEach((row, index, inView) => {
        const isAgain = row.node.classList.toggle("again", row.name === inView[index - 1]?.name);
        one("th a", row.node)?.setAttribute("tabindex", isAgain ? "-1" : "0");
      });
      const parts = [
        keptRows.size < rows.length && `${keptRows.size} of ${counted(rows.length, "row")}`,
        keptColumns.size < columns.length && `${counted(columns.length - keptColumns.size, "column")} hidden`,
        [...keptRows].some((row) => row.cells.some((cell) => cell.node.matches(".out:not([hidden])"))) && "some cells hidden",
      ].filter(Boolean);
      const stars = contests.length ? " Stars count only what is shown." : "";
      status.textContent = keptRows.size ? (parts.length ? `${parts.join(", ")}.${stars}` : "") : "No row matches.";
    });
  };

  all(".table:not([data-cut])").filter((box) => all("tbody td", box).length > 2).forEach(enhance);
  redraw();
  addEventListener("popstate", () => {
    isTyping = false;
    redraw();
  });
  // An open menu closes with Escape, or when the reader turns to something else.
  addEventListener("click", ({ target }) => all(".menu[open]").forEach((open) => open.contains(/** @type {Node} */ (target)) || open.removeAttribute("open")));
  addEventListener("keydown", ({ key }) => {
    for (const open of key === "Escape" ? all(".menu[open]") : []) {
      open.removeAttribute("open");
      one("summary", open).focus();
    }
  });
}

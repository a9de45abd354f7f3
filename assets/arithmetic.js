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

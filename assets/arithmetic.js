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

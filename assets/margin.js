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

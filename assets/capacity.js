// Capacity for the reader's own targets, by the rules and in the words of the binary.
/* global counted, listed, loadLabel, showSpeed, showWait, isValid, figureOf */
/* exported capacityOf, obstacleOf */

/** @typedef {{ minSpeed: number, maxTtft: number | null }} Targets */

/**
 * Why a cell does not meet the targets, and whether that shows a limit of the setup.
 * @param {CellRecord} cell @param {Targets} targets @param {string[]} statuses
 */
function obstacleOf(cell, { minSpeed, maxTtft }, statuses) {
  const [speed, ttft, status] = [figureOf(cell, 1), figureOf(cell, 2), statuses[cell[4]].toLowerCase()];
  if (!isValid(cell)) return { words: status, isLimit: status === "over capacity" };
  if (speed !== null && speed < minSpeed) return { words: `is too slow (${showSpeed(speed)} tok/s each)`, isLimit: true };
  if (ttft !== null && maxTtft !== null && ttft > maxTtft) return { words: `misses TTFT (${showWait(ttft)})`, isLimit: true };
  if (speed === null || (ttft === null && maxTtft !== null)) return { words: "without the figures to judge by", isLimit: false };
  return null;
}

/**
 * @param {CellRecord[]} cells one context's, by rising number of requests at once
 * @param {Targets} targets @param {string[]} statuses
 */
function capacityOf(cells, targets, statuses) {
  const obstacles = cells.map((cell) => obstacleOf(cell, targets, statuses));
  const best = obstacles.lastIndexOf(null);
  /** @type {{ loads: string[], words: string, isLimit: boolean }[]} */
  const groups = [];
  obstacles.forEach((obstacle, index) => {
    const last = groups.at(-1);
    if (!obstacle || index < best || last?.isLimit) return;
    if (last?.words === obstacle.words) last.loads.push(loadLabel(cells[index]));
    else groups.push({ ...obstacle, loads: [loadLabel(cells[index])] });
  });
  const causes = groups.map(({ loads, words }) => `${listed(loads)} ${words}`);
  if (!groups.length) causes.push("The edge of the test: no more requests were tried");
  else if (!groups.at(-1)?.isLimit) causes.push(best < 0 ? "no valid measurement" : "no valid measurement above");
  const speed = figureOf(cells[best], 1);
  return {
    answer: best < 0 ? "None" : counted(cells[best][2] ?? 0, "request"),
    explanation: `${speed === null ? "" : `${showSpeed(speed)} tok/s each. `}${causes.join("; ")}.`,
  };
}

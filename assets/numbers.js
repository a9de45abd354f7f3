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

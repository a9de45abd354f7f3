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

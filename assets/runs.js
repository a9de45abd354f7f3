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

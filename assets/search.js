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

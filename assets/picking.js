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

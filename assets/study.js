// A study's tabs are links within the page, and work without this.
/* global all, query, remember */

// The switch that was pressed is gone with its tab, so its twin in the new tab takes the focus.
let pressed = -1;
for (const keys of all(".keys")) {
  all("p", keys).forEach((key, place) => key.addEventListener("click", () => (pressed = place)));
}
addEventListener("hashchange", () => {
  all(".tab:target .keys [aria-current]")[pressed]?.focus({ preventScroll: true });
  pressed = -1;
});

// A link may also name a tab by its label.
for (const tab of all(".tab").filter((tab) => tab.dataset.label === query().get("tab"))) {
  remember("tab");
  location.replace(`#${tab.id}`);
}

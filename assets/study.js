// A study's tabs are links within the page, and work without this.
/* global all, query, remember */

// The switch that was pressed is gone with its tab, so its twin in the new tab takes the focus.
for (const link of all(".keys a")) {
  const key = all("p", link.closest(".keys") ?? link).findIndex((line) => line.contains(link));
  link.addEventListener("click", () => setTimeout(() => all(".tab:target .keys [aria-current]")[key]?.focus({ preventScroll: true })));
}

// A link may also name a tab by its label.
for (const tab of all(".tab").filter((tab) => tab.dataset.label === query().get("tab"))) {
  remember("tab");
  location.replace(`#${tab.id}`);
}

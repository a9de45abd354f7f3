// Gives snippets a Copy button and the site's real address.
/* global one, all, make */

/** @param {HTMLElement} card */
function addCopyButton(card) {
  const code = one("code", card);
  const button = make("button", { "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // Plain http has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  one("h3", card).after(button);
}

/** @param {HTMLElement} section */
function fillInAddress(section) {
  const here = new URL(".", location.href);
  if (!here.protocol.startsWith("http")) return;
  one(".stand-in", section).remove();
  for (const code of all("code", section)) {
    code.textContent = (code.textContent ?? "").replaceAll(section.dataset.standIn ?? "", here.origin + here.pathname);
  }
}

all(".code").forEach(addCopyButton);
all("[data-stand-in]").forEach(fillInAddress);

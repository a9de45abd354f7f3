// Added to pages by `speedmatrix serve`, never by a build: reloads the page when the site has been rebuilt.
(() => {
  const shown = document.currentScript?.dataset.build;

  // Short requests, because a browser allows a host six open ones among all its tabs and frames.
  async function check() {
    let wait = 100;
    try {
      const response = await fetch("/.preview/build");
      if (response.ok && (await response.text()) !== shown) return location.reload();
    } catch {
      wait = 2000;
    }
    setTimeout(check, wait);
  }

  check();
})();

"use strict";
// Lets the page around the frame choose the theme, with ?theme=light or ?theme=dark.
{
  const theme = new URLSearchParams(location.search).get("theme");
  if (theme === "light" || theme === "dark") document.documentElement.style.colorScheme = theme;
}

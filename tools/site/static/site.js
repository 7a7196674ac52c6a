// MyST-NB starts all foldable code folded. Code that teaches starts open.
document.addEventListener("DOMContentLoaded", () => {
  for (const fold of document.querySelectorAll(".tag_open details")) fold.open = true;
});

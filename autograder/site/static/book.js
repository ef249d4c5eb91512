// A handout has every figure, and no way to unfold an answer.
addEventListener("beforeprint", () => {
  for (const image of document.images) image.loading = "eager";
  const folded = document.querySelectorAll("article details:not([open], .setup)");
  for (const answer of folded) answer.open = true;
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});

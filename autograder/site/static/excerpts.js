// Search fetches pages for its excerpts, which a browser forbids in a folder on disk.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

const results = document.getElementById("search-results");
if (results) {
  // Sphinx cuts an excerpt anywhere. So meanwhile each formula is one character, of private use.
  const FIRST = 0xe000;
  const STAND_IN = /([\ue000-\uf8ff])/;
  const cutExcerpt = Search.makeSearchSummary;
  Search.makeSearchSummary = (html, ...rest) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const part of page.querySelectorAll(".links, .slider, .remark")) part.remove();
    for (const block of page.querySelectorAll("p, pre, summary, td")) block.after(" ");
    const formulas = [...page.querySelectorAll("span.math")];
    formulas.forEach((formula, n) => formula.replaceWith(String.fromCharCode(FIRST + n)));
    const excerpt = cutExcerpt(page.documentElement.outerHTML, ...rest);
    if (!excerpt) return excerpt;

    const parts = excerpt.textContent.split(STAND_IN);
    excerpt.replaceChildren(...parts.map((part) => formulas[part.charCodeAt(0) - FIRST] ?? part));
    for (const formula of excerpt.querySelectorAll(".math")) {
      formula.classList.add("nohighlight"); // a mark inside it would hide it from MathJax
      formula.textContent = `\\(${formula.textContent.slice(2, -2)}\\)`; // within the line
    }
    return excerpt;
  };

  // Results arrive after MathJax has been over the page. Their titles may have formulas too.
  new MutationObserver(() => {
    MathJax.startup.promise = MathJax.startup.promise.then(() => MathJax.typesetPromise([results]));
  }).observe(results, { childList: true, subtree: true });
}

// Sphinx cuts a search result's excerpt from all of a page's text, controls included.
Search.htmlToText = (html, anchor) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  const article = page.querySelector("article.bd-article");
  const unread = ".headerlink, .tangled, script, style, svg, summary, label, button, div.math";
  for (const element of article.querySelectorAll(unread)) element.remove();
  // A formula that needs no typesetting, such as t or p(j), is kept.
  for (const formula of article.querySelectorAll(".math")) {
    const tex = formula.textContent.slice(2, -2);
    formula.textContent = /[\\^_{]/.test(tex) ? "…" : tex;
  }
  const section = page.getElementById(anchor.slice(1)) ?? article;
  return section.textContent.replace(/\s+/g, " ").trim();
};

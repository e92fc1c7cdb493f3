// Gives the texts of a frame in order, each with whether it can be seen, and which of them lie in each element's box.
// Only boxes that hold something transparent are given.
(roots) => {
  const THINGS = "a, button, img, svg, iframe, [role], [title], [aria-label], [aria-labelledby]";
  const texts = [], spans = [], wanted = new Set();
  const isClear = (colour) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);
  const isFaded = (style) => style.opacity === "0" || style.filter.includes("opacity(0)");
  const hasInk = (style) =>
    !isClear(style.webkitTextFillColor) ||
    style.textShadow !== "none" ||
    (parseFloat(style.webkitTextStrokeWidth) > 0 && !isClear(style.webkitTextStrokeColor));
  let unseen = 0;

  function note(text, isSeen) {
    if (!text.trim()) return;
    texts.push([text, isSeen]);
    if (!isSeen) unseen++;
  }

  function visit(element, inFaded, inPainted) {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    // A styled checkbox or file input is transparent, and lies over a picture of itself.
    const isField = element.matches("input, select, textarea");
    const faded = (inFaded && !element.matches(":modal, :popover-open")) || (isFaded(style) && !isField);
    const painted = inPainted || style.backgroundClip.includes("text") || element instanceof SVGElement;
    const shows = (own) => !faded && !isFaded(own) && (painted || hasInk(own) || own.backgroundClip.includes("text"));
    const start = texts.length, before = unseen, isVisible = style.visibility === "visible";
    const noteGenerated = (which) => {
      const own = getComputedStyle(element, which), text = /^"(.*)"$/.exec(own.content)?.[1];
      if (!text || own.display === "none" || own.visibility !== "visible") return;
      note(text.replace(/\\(["\\])/g, "$1"), shows(own));
    };
    if (!isField) {
      noteGenerated("::before");
      if (element.localName === "img") note(element.alt, !faded);
      const assigned = element.assignedNodes?.() ?? [];
      for (const child of assigned.length ? assigned : (element.shadowRoot ?? element).childNodes) {
        if (child.nodeType === Node.ELEMENT_NODE) visit(child, faded, painted);
        else if (child.nodeType === Node.TEXT_NODE && isVisible) note(child.data, shows(style));
      }
      noteGenerated("::after");
    }
    const {x, y, width, height} = element.getBoundingClientRect(), box = [x, y, width, height].map(Math.round);
    const isThing = isField || style.cursor === "pointer" || element.matches(THINGS);
    spans.push([box, start, texts.length, faded, isThing && !faded]);
    if (faded || unseen > before) wanted.add(String(box));
  }

  for (const root of roots) visit(root, false, false);
  return wanted.size ? [JSON.stringify([texts, spans.filter(([box]) => wanted.has(String(box)))])] : [];
}

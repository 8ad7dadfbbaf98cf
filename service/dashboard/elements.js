// Building elements. Text from the service only ever goes into textContent.

export const fromTemplate = (id) =>
  document.getElementById(id).content.firstElementChild.cloneNode(true);

// Leaves the list alone when nothing changed, so that screen readers do not repeat it.
export function showLines(parent, tag, lines) {
  if (parent.textContent === lines.join("")) return;
  parent.replaceChildren(
    ...lines.map((textContent) => Object.assign(document.createElement(tag), { textContent })),
  );
}

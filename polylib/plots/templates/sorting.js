for (const button of document.querySelectorAll("#shortlist th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement, body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    const key = row => Number(row.cells[heading.cellIndex].dataset.key);
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    body.append(...[...body.rows].sort((first, second) => sign * (key(first) - key(second))));
  });
}

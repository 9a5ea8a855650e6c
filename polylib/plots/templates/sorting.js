const order = document.querySelector("#order");
const listed = [...document.querySelectorAll("#shortlist .candidate")];
order?.addEventListener("change", () => {
  const [place, sign] = order.value.split(" ").map(Number);
  const key = entry => {
    const value = sign * entry.querySelectorAll("dd:not(.difference)")[place].dataset.key;
    return Number.isNaN(value) ? Number.MAX_VALUE : value;
  };
  const entries = order.value ? [...listed].sort((one, other) => key(one) - key(other)) : [...listed];
  const [first, others] = document.querySelectorAll("#shortlist .candidates");
  first.append(...entries.splice(0, first.children.length));
  others?.append(...entries);
});

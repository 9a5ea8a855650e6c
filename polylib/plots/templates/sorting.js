const order = document.querySelector("#order");
order?.addEventListener("change", () => {
  const [place, sign] = order.value.split(" ").map(Number);
  const [first, others] = document.querySelectorAll("#shortlist .candidates");
  const key = entry => {
    const value = sign * (place < 0 ? entry.dataset.rank : entry.querySelectorAll("dd")[place].dataset.key);
    return Number.isNaN(value) ? Number.MAX_VALUE : value;
  };
  const entries = [...document.querySelectorAll("#shortlist .candidate")].sort((one, other) => key(one) - key(other));
  first.append(...entries.splice(0, first.children.length));
  others?.append(...entries);
});

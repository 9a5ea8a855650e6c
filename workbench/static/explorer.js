"use strict";

// The address holds the whole view. The server judges it, and this script only puts its answers in place.
{
  const byId = id => document.getElementById(id);
  const form = byId("controls"), path = location.pathname, opened = new URLSearchParams(location.search);
  const chosen = new Set(opened.getAll("compare"));
  let rows = opened.get("rows");

  function changes() {
    const query = new URLSearchParams();
    for (const control of form.querySelectorAll("[name]")) {
      const value = control.type === "checkbox" ? (control.checked ? "yes" : "no") : control.value.trim();
      if (value !== control.dataset.run) query.append(control.name, value);
    }
    return query;
  }

  function remember() {
    const query = changes(), comparison = byId("chosen").querySelector("a"), compared = new URL(comparison);
    for (const link of document.querySelectorAll(".downloads a")) link.search = query;
    compared.searchParams.delete("structure");
    for (const unit of chosen) {
      query.append("compare", unit);
      compared.searchParams.append("structure", unit);
    }
    if (rows) query.set("rows", rows);
    history.replaceState(null, "", query.size ? `?${query}` : path);
    comparison.href = compared;
    comparison.querySelector("span").textContent = chosen.size;
    byId("chosen").hidden = !chosen.size;
    for (const box of document.querySelectorAll(".compare")) box.checked = chosen.has(box.value);
  }

  // Each element of the answer fills the one with its id. Anything else is a message of failure.
  async function fill(address, ids, signal) {
    let answer = null, problem = "The workbench does not answer. Is polyscreen serve still running?";
    try {
      const response = await fetch(address, { signal });
      answer = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!response.ok) [problem, answer] = [(answer.querySelector(".problem") ?? answer.body).textContent, null];
    } catch {}
    if (signal?.aborted) return;
    for (const id of ids) byId(id).replaceChildren(...(answer?.getElementById(id).childNodes ?? []));
    if (!answer) byId(ids[0]).append(Object.assign(document.createElement("p"), { className: "problem", textContent: problem }));
  }

  const busy = (state, ...ids) => ids.forEach(id => byId(id).setAttribute("aria-busy", state));
  const isUnfinished = () => Number(byId("count").querySelector("[data-unchecked]")?.dataset.unchecked) > 0;
  let drawing = new AbortController(), pause, counted = String(changes()), isCounting = false;

  async function drawShortlist() {
    drawing.abort();
    const { signal } = (drawing = new AbortController());
    if (byId("count").querySelector(".problem")) ["shortlist", "funnel"].forEach(id => byId(id).replaceChildren());
    else await fill(`${path}/shortlist?${changes()}${rows ? `&rows=${rows}` : ""}`, ["shortlist", "funnel"], signal);
    if (signal.aborted) return;
    busy(false, "shortlist");
    remember();
  }

  // One question is under way at a time, so answers come in order and a drag does not queue up work.
  async function update() {
    if (isCounting || (counted === String(changes()) && !isUnfinished())) return;
    isCounting = true;
    clearTimeout(pause);
    drawing.abort();
    busy(true, "count", "landscapes", "shortlist");
    while (counted !== String(changes()) || isUnfinished()) {
      counted = String(changes());
      await fill(`${path}/counts?${counted}`, ["count", "landscapes"]);
    }
    isCounting = false;
    busy(false, "count", "landscapes");
    remember();
    pause = setTimeout(drawShortlist, 150);
  }

  for (const range of form.querySelectorAll("[type=range]")) {
    const field = range.parentNode.querySelector("[type=number]"), isLog = "log" in range.dataset;
    const follow = () => {
      const value = field.value || field.dataset.run;
      range.value = isLog ? Math.log10(Math.max(value, Number.MIN_VALUE)) : value;
      range.ariaValueText = value;
    };
    range.addEventListener("input", () => {
      range.ariaValueText = field.value = isLog ? Number((10 ** range.value).toPrecision(3)) : range.value;
    });
    field.addEventListener("input", follow);
    follow();
  }

  // Half of a pattern or a name is a mistake, or a slow search for nothing, so text counts once it is entered.
  form.addEventListener("input", ({ target }) => target.type !== "text" && update());
  form.addEventListener("change", ({ target }) => {
    if (target.matches(".patterns input:last-child") && target.value) {
      target.after(Object.assign(target.cloneNode(), { value: "" }));
    }
    remember();
    update();
  });
  form.addEventListener("submit", event => event.preventDefault());

  byId("results").addEventListener("click", async ({ target, clientX, clientY }) => {
    const plot = target.closest("[data-column] .plot > svg");
    if (target.matches(".compare")) {
      chosen[target.checked ? "add" : "delete"](target.value);
      remember();
    } else if (target.dataset.rows) {
      const shown = byId("shortlist").querySelectorAll(".candidate").length;
      rows = target.dataset.rows;
      busy(true, "shortlist");
      await drawShortlist();
      byId("shortlist").querySelectorAll(".candidate h3 a")[shown]?.focus();
    } else if (plot && !target.closest("a")) {
      const { x0, x1, y0, y1, logX, logY } = plot.dataset, box = plot.getBoundingClientRect();
      const at = (low, high, share, log) => (step => (+log ? 10 ** step : step))(+low + share * (high - low));
      const query = changes();
      query.set("column", plot.closest("[data-column]").dataset.column);
      query.set("x", at(x0, x1, (clientX - box.left) / box.width, logX));
      query.set("y", at(y0, y1, (box.bottom - clientY) / box.height, logY));
      location = `${path}/nearest?${query}`;
    }
  });
  byId("chosen").querySelector("button").addEventListener("click", () => {
    chosen.clear();
    remember();
  });

  if (matchMedia("(min-width: 56rem)").matches) form.querySelector("details").open = true;
  remember();
  if (isUnfinished()) update();
  else drawShortlist();
}

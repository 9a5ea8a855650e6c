"use strict";

// An explanation takes seconds, so it is asked for apart. The address says which one is shown.
{
  const form = document.getElementById("explain"), place = document.getElementById("explanation");
  let asking = new AbortController();

  async function explain() {
    asking.abort();
    const { signal } = (asking = new AbortController()), property = form.elements.property.value;
    const address = new URL(location);
    address.searchParams.set("explain", property);
    history.replaceState(null, "", address);
    place.textContent = "Working it out. This can take some seconds.";
    try {
      const response = await fetch(`${form.action}&${new URLSearchParams({ property })}`, { signal });
      const answer = new DOMParser().parseFromString(await response.text(), "text/html");
      const content = response.ok ? answer.getElementById("explanation").childNodes : [answer.querySelector(".problem") ?? answer.body.textContent];
      if (!signal.aborted) place.replaceChildren(...content);
    } catch {
      if (!signal.aborted) place.textContent = "The workbench does not answer. Is polyscreen serve still running?";
    }
  }

  form?.addEventListener("submit", event => {
    event.preventDefault();
    explain();
  });
  const shown = new URLSearchParams(location.search).get("explain");
  if (form && shown) {
    form.elements.property.value = shown;
    explain();
  }
}

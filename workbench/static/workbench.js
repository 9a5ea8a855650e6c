"use strict";

// The cookie holds the token from now on, so an address that is copied or shown does not give it away.
{
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }
}

// A file that is dropped anywhere on the page, or chosen, is sent at once.
for (const form of document.querySelectorAll("form[data-most-bytes]")) {
  const input = form.elements.file;
  const zone = input.closest(".drop");
  const send = () => {
    const tooLarge = input.files[0]?.size > form.dataset.mostBytes;
    input.setCustomValidity(tooLarge ? "This file is larger than the limit. Use the command line for it." : "");
    if (input.files.length) form.requestSubmit();
  };
  input.addEventListener("change", send);
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    if (input.files.length === 1) return send();
    input.setCustomValidity("Drop one file at a time.");
    input.reportValidity();
  });
}

// What is typed and not yet sent outlives a reload or a closed tab.
for (const form of document.querySelectorAll("form[data-draft]")) {
  const fields = [...form.querySelectorAll("input:not([type=hidden]), select, textarea")];
  const state = (field) => (field.type === "checkbox" ? "checked" : "value");
  const values = () => JSON.stringify(fields.map((field) => field[state(field)]));
  const key = `draft of ${location.pathname} ${values()}`;
  JSON.parse(localStorage.getItem(key))?.forEach((value, place) => (fields[place][state(fields[place])] = value));
  form.addEventListener("input", () => localStorage.setItem(key, values()));
  for (const event of ["submit", "reset"]) form.addEventListener(event, () => localStorage.removeItem(key));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}

// A running job's progress is fetched again and again, and its page is reloaded when it has ended.
async function follow() {
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location)).text(), "text/html");
    if (!page.getElementById("live")) return location.reload();
    document.getElementById("live").replaceWith(page.getElementById("live"));
    setTimeout(follow, 400);
  } catch {
    document.getElementById("state").textContent = "The workbench does not answer. Finished work is kept.";
    setTimeout(follow, 3000);
  }
}
if (document.getElementById("live")) setTimeout(follow, 200);

// Connects the page's parts. The address holds the job's id, so a reload or a link shows it again.

import { apiKey } from "./api.js";
import { byId } from "./dom.js";
import { affectsReading, chosenKind, markFieldsNamedIn, readColumns, setUpForm, submission } from "./form.js";
import { follow, listRecent, submit, turnAway } from "./job.js";

function showProblem(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
  markFieldsNamedIn(message);
  if (message) byId("problem").scrollIntoView({ block: "nearest" });
}

const guarded = (handler) => async (event) => {
  showProblem("");
  try {
    await handler(event);
  } catch (error) {
    if (error.status === 401) askForKey();
    else if (error.name !== "AbortError") showProblem(error.message);
  }
};

function askForKey() {
  if (apiKey.get()) showProblem("The server refused that key.");
  apiKey.forget();
  turnAway();
  for (const id of ["job-form", "recent", "forget-key"]) byId(id).hidden = true;
  byId("key-form").hidden = false;
  byId("key").select();
}

/** The list of jobs is the first request that needs a key, if the server has keys. */
async function enter() {
  await listRecent(guarded);
  byId("key-form").reset();
  byId("key-form").hidden = true;
  byId("job-form").hidden = false;
  byId("forget-key").hidden = !apiKey.get();
  await showJobInAddress();
}

async function showJobInAddress() {
  const id = location.hash.match(/^#([0-9a-f]{32})$/)?.[1];
  if (!id) return turnAway();
  // A list that fails to refresh must not hide the job's own error.
  await follow(id, guarded).finally(() => listRecent(guarded).catch(() => {}));
}

function onSubmit(id, handler) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    guarded(handler)();
  });
}

onSubmit("key-form", () => {
  apiKey.set(byId("key").value.trim());
  return enter();
});
onSubmit("job-form", async () => {
  location.hash = await submit(chosenKind(), submission());
});
byId("forget-key").addEventListener("click", () => {
  apiKey.forget();
  location.assign("/");
});
byId("job-form").addEventListener("change", ({ target }) => {
  if (affectsReading(target)) guarded(readColumns)();
});
addEventListener("hashchange", guarded(showJobInAddress));

// A file may be dropped anywhere: beside the zone, the browser would leave the page to show it.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.target.id === "option-file") return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") guarded(takeDropped)(event.dataTransfer.files);
  });
}

function takeDropped(files) {
  if (files.length !== 1) throw new Error("Drop one file. A gate's second goes under More options.");
  byId("file").files = files;
  return readColumns();
}

guarded(async () => {
  await setUpForm();
  await enter();
})();

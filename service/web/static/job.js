// One job, from its upload to its report; and the list of recent ones.

import { json, request } from "./api.js";
import { byId, element, hint } from "./dom.js";

const RETRY_MILLISECONDS = 2000;
const DOWNLOADS = { Report: "report.", Tables: "tables/", Plots: "plots/" };

let attention = new AbortController();

/** Stop following whatever job was shown. Its work on the server goes on. */
export function turnAway() {
  attention.abort();
  attention = new AbortController();
  byId("outcome").hidden = byId("working").hidden = true;
  byId("run").disabled = false;
  return attention.signal;
}

function showProgress(text, share = 0) {
  byId("working").hidden = false;
  byId("status").textContent = text;
  if (share) byId("progress").value = share;
  else byId("progress").removeAttribute("value");
}

/** The new job's id. */
export async function submit(kind, body) {
  const signal = turnAway();
  byId("cancel").onclick = turnAway;
  byId("run").disabled = true;
  showProgress("Uploading…");
  byId("cancel").focus();
  try {
    return (await json(`/v1/jobs/${kind}`, { method: "POST", body, signal })).id;
  } catch (error) {
    if (!signal.aborted) turnAway();
    throw error;
  }
}

/** `guarded` wraps a handler so that its errors are shown. */
export async function follow(id, guarded) {
  const signal = turnAway();
  byId("cancel").onclick = guarded(() => request(`/v1/jobs/${id}/cancel`, { method: "POST" }));
  showProgress("Starting…");
  try {
    const job = await untilFinished(id, signal);
    if (job.status !== "succeeded") throw new Error(job.error?.detail ?? "The job was cancelled.");
    showProgress("Drawing the report…");
    const page = await (await request(job.links["report.html"], { signal })).text();
    showReport(page, job, guarded);
  } finally {
    if (!signal.aborted) byId("working").hidden = true;
  }
}

async function untilFinished(id, signal) {
  for (;;) {
    try {
      const job = await json(`/v1/jobs/${id}?wait=0.5`, { signal });
      if (job.status === "queued") showProgress("Waiting its turn…");
      else if (job.status === "running") showProgress("Running…", job.progress);
      else return job;
    } catch (error) {
      // A job outlives a restart of its server, so the page waits for that too.
      if (![0, 502, 503, 504].includes(error.status)) throw error;
      showProgress("Waiting for the server…");
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  }
}

function showReport(page, job, guarded) {
  // The report's head has a style and a policy of its own, which this page must not take on.
  const report = new DOMParser().parseFromString(page.slice(page.indexOf("<article")), "text/html");
  byId("report").replaceChildren(report.querySelector("article"));
  const rows = Object.entries(DOWNLOADS).map(([title, prefix]) => {
    const links = Object.entries(job.links).filter(([name]) => name.startsWith(prefix));
    const files = links.map(([name, path]) => [name.split("/").at(-1), async () => (await request(path)).blob()]);
    if (title === "Report") files.push(["result.json", () => new Blob([JSON.stringify(job.result)])]);
    const buttons = files.map(([name, content]) =>
      element("button", { onclick: guarded(async () => save(name, await content())) }, name));
    return element("div", { className: "row" }, hint(title), ...buttons);
  });
  byId("downloads").replaceChildren(...rows);
  byId("outcome").hidden = false;
  byId("working").hidden = true;
  byId("outcome").focus({ preventScroll: true });
  byId("outcome").scrollIntoView();
}

/** A plain link could not carry the key. */
function save(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function listRecent(guarded) {
  const { jobs } = await json("/v1/jobs?limit=10");
  const items = jobs.map((job) => {
    const name = job.label ?? job.id;
    const erase = guarded(async () => {
      if (!confirm(`Erase ${name}, with its input and its result?`)) return;
      await request(job.links.self, { method: "DELETE" });
      if (location.hash === `#${job.id}`) location.hash = "";
      await listRecent(guarded);
    });
    return element(
      "li",
      { className: "row" },
      element("a", { href: `#${job.id}` }, name),
      hint(`${job.kind}, ${job.status}`),
      hint(new Date(job.created_at).toLocaleString()),
      element("button", { className: "link", onclick: erase, ariaLabel: `Erase ${name}` }, "Erase"),
    );
  });
  byId("recent-jobs").replaceChildren(...items);
  byId("recent").hidden = !items.length;
}

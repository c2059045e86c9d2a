// The job's form. Its fields come from the API's schema, so each option is defined once.

import { json } from "./api.js";
import { byId, element, hint } from "./dom.js";

/** The options that stand outside "More options". */
const MAIN = {
  compare: ["better", "design", "complexity"],
  fit: ["target", "family", "features"],
  gate: ["baseline", "candidate", "margin", "better", "design", "folds", "target", "metric"],
};
const COLUMN_OPTIONS = ["target", "group", "time", "value_column"];
/** Usually one column, but they may be several, or the names within one. */
const SUGGESTED_COLUMN_OPTIONS = ["baseline", "candidate", "model_column", "row_column"];
const LABELS = { better: "Better scores are", file: "The candidate's own file" };

const form = byId("job-form");
const controls = () => [...form.querySelectorAll(".field :is(input, select)")];
let schema;
let columns = [];
let reading = new AbortController();

const fieldsOf = (path) => schema.paths[path].post.requestBody.content["multipart/form-data"].schema.properties;
/** Whether a field, which may be the file itself, changes how the table is read. */
export const affectsReading = (node) => node.id === "file" || (node.name !== "file" && node.name in fieldsOf("/v1/columns"));
export const chosenKind = () => form.elements.kind.value;

export async function setUpForm() {
  schema = await json("/openapi.json");
  form.addEventListener("change", ({ target }) => target.name === "kind" && drawFields());
  drawFields();
}

function drawFields() {
  const kind = chosenKind();
  const { file, wait, ...options } = fieldsOf(`/v1/jobs/${kind}`);
  const kept = controls().filter(affectsReading).map((node) => [node.id, node.value]);
  if (kind === "gate") {
    options.file = { description: "If it is not in the first file, which is then the baseline's." };
  }
  const others = Object.keys(options).filter((name) => !MAIN[kind].includes(name));
  byId("main-options").replaceChildren(...MAIN[kind].map((name) => field(name, options[name])));
  byId("more-options").replaceChildren(...others.map((name) => field(name, options[name])));
  for (const [id, value] of kept) byId(id).value = value;
}

function field(name, option) {
  const [node, id] = [control(name, option), `option-${name}`];
  const help = hint((option.description ?? "").replace(/^\*\*Required\*\*[^.]*\. /, ""));
  help.id = `${id}-hint`;
  Object.assign(node, { id, name, required: name === "target" && chosenKind() === "fit" });
  node.setAttribute("aria-describedby", help.id);
  const title = LABELS[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  return element("div", { className: "field" }, element("label", { htmlFor: id }, title), node, help);
}

function control(name, option) {
  if (name === "file") return element("input", { type: "file" });
  const usual = String(option.default ?? "");
  if (COLUMN_OPTIONS.includes(name)) return fill(element("select"), columns);
  const types = option.anyOf ?? [option];
  const choices = types.flatMap((type) => type.enum ?? (type.type === "boolean" ? ["true", "false"] : []));
  if (choices.length) return fill(element("select"), choices.filter((item) => item !== usual), usual);
  const input = element("input", { placeholder: usual, autocomplete: "off", spellcheck: false });
  if (SUGGESTED_COLUMN_OPTIONS.includes(name)) input.setAttribute("list", "column-names");
  return input;
}

/** The first choice sends nothing, which leaves the option to the server. */
function fill(select, values, usual = "") {
  const before = select.value;
  const choices = values.map((value) => new Option(value, value, false, value === before));
  select.replaceChildren(new Option(usual, ""), ...choices);
  return select;
}

/** The server reads the columns, just as the job will. */
export async function readColumns() {
  const [file] = byId("file").files;
  reading.abort();
  reading = new AbortController();
  byId("file-name").textContent = file?.name ?? "Drop a file here, or choose one";
  showColumns([], file ? "Reading…" : "");
  if (!file) return;
  const body = formData(file, controls().filter(affectsReading));
  try {
    const table = await json("/v1/columns", { method: "POST", body, signal: reading.signal });
    const names = table.columns.map((column) => column.name).filter(Boolean);
    const shown = names.slice(0, 8).join(", ") + (names.length > 8 ? ", …" : "");
    showColumns(names, `${table.rows.toLocaleString("en")} rows, ${table.columns.length} columns: ${shown}`);
  } catch (error) {
    if (error.name !== "AbortError") showColumns([], "It could not be read.");
    throw error;
  }
}

function showColumns(names, facts) {
  columns = names;
  byId("file-facts").textContent = facts;
  byId("column-names").replaceChildren(...names.map((name) => new Option(name, name)));
  for (const node of controls()) if (COLUMN_OPTIONS.includes(node.name)) fill(node, names);
}

function formData(file, nodes) {
  const body = new FormData();
  body.append("file", file);
  for (const node of nodes) if (node.value) body.append(node.name, node.files?.[0] ?? node.value);
  return body;
}

export function submission() {
  const [file] = byId("file").files;
  const body = formData(file, controls());
  if (!body.has("label")) body.append("label", [...file.name.replace(/\p{Cc}/gu, " ")].slice(0, 200).join(""));
  return body;
}

/** Mark the fields that an error names, as it does in 'quotes', and bring them into view. */
export function markFieldsNamedIn(message) {
  for (const node of controls()) {
    const named = message.includes(`'${node.name}'`);
    node.ariaInvalid = String(named);
    if (named && byId("more").contains(node)) byId("more").open = true;
  }
}

// The form and the estimates. Every name reaches the page as a text node, so none can act as markup.

const form = document.getElementById("form");
const byId = (id) => document.getElementById(id);
const LABELS = { genes: "Genes", combined: "Genes + clinical", average: "Average training patient" };

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const riskCell = (risk) => html("td", { "data-value": risk }, risk.toFixed(3).replace("-", "−"));

function chanceCell(chance) {
  const percent = Math.round(100 * chance);
  const text = Number.isNaN(chance) ? "not known" : { 0: "<1%", 100: ">99%" }[percent] ?? `${percent}%`;
  return html("td", { "data-value": chance }, text);
}

// A model's risk, group and survival at each horizon, in the order of MEASURES.
const MEASURES = ["Risk", "Risk group", ...MODEL.years.map((year) => `${year}-year survival`)];
function cellsOf(cox, risk) {
  if (Number.isNaN(risk)) return MEASURES.map(() => html("td", { "data-value": NaN }, "–"));
  const chances = MODEL.years.map((year) => chanceCell(survival(cox, risk, year)));
  return [riskCell(risk), html("td", {}, groupOf(cox, risk)), ...chances];
}

function table(headers, rows) {
  const head = html("tr", {}, ...headers.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) => html("tr", {}, html("th", { scope: "row" }, name), ...cells));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
}

function curves(lines) {
  const { longest } = MODEL.genes;
  const x = (year) => 44 + (326 * year) / longest;
  const y = (chance) => 10 + 190 * (1 - chance);
  const step = [0.1, 0.25, 0.5, 1, 2, 5].find((size) => longest / size <= 8) ?? 10;
  const years = Array.from({ length: Math.floor(longest / step) + 1 }, (_, index) => +(index * step).toFixed(2));
  const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((chance) => [
    svg("line", { x1: x(0), x2: x(longest), y1: y(chance), y2: y(chance) }),
    svg("text", { x: x(0) - 6, y: y(chance) + 4, "text-anchor": "end" }, `${100 * chance}%`),
  ]);
  const paths = lines.map(({ kind, cox, risk }) => {
    const steps = cox.times.map((year) => `H${x(year)}V${y(survival(cox, risk, year))}`);
    return svg("path", { class: kind, d: `M${x(0)} ${y(1)}${steps.join("")}H${x(longest)}` });
  });
  const key = ({ kind }) =>
    html("span", { class: "key" }, svg("svg", { "aria-hidden": true }, svg("path", { class: kind, d: "M0 5H24" })), LABELS[kind]);
  const plot = svg(
    "svg",
    { viewBox: "0 0 380 242", role: "img", "aria-label": `Estimated ${MODEL.endpoint} over time. The table gives the numbers.` },
    ...grid,
    ...years.map((year) => svg("text", { x: x(year), y: 218, "text-anchor": "middle" }, year)),
    svg("text", { x: x(longest / 2), y: 237, "text-anchor": "middle" }, "Years"),
    ...paths,
  );
  return html("figure", {}, plot, html("figcaption", {}, ...lines.map(key)));
}

function showPatient(patient, unit) {
  byId("refusal").replaceChildren();
  byId("estimate").replaceChildren();
  if (patient.refusal) return showRefusal(patient.name ? `${patient.name}: ${patient.refusal}` : patient.refusal);
  const lines = [{ kind: "genes", cox: MODEL.genes, risk: patient.risk }];
  if (!Number.isNaN(patient.combined)) lines.push({ kind: "combined", cox: MODEL.clinical.cox, risk: patient.combined });
  const columns = lines.map(({ cox, risk }) => cellsOf(cox, risk));
  const group = groupOf(MODEL.genes, patient.risk);
  const headline = MODEL.usable
    ? html("p", { class: `group-name ${group}` }, `${group === "high" ? "High" : "Low"} risk by the genes`)
    : html("p", { class: "group-name" }, "No usable signal");
  byId("estimate").append(
    patient.name && html("h3", {}, patient.name),
    headline,
    ...patient.notes.map((note) => html("p", { class: "warning" }, note)),
    table(
      ["Measure", ...lines.map(({ kind }) => LABELS[kind])],
      MEASURES.map((measure, row) => [measure, ...columns.map((cells) => cells[row])]),
    ),
    MODEL.years.length ? curves([{ kind: "average", cox: MODEL.genes, risk: MODEL.genes.centre }, ...lines]) : "",
    html("p", { class: "note" }, `Endpoint: ${MODEL.endpoint}. Units: ${unit.label}. Scaling: ${MODEL.scaling}. For research only.`),
  );
}

function showPatients(patients, unit) {
  const rows = patients.map((patient) => {
    const button = html("button", { type: "button" }, patient.name);
    button.addEventListener("click", () => {
      showPatient(patient, unit);
      byId("outcome").focus();
    });
    const models = MODEL.clinical ? 2 : 1;
    if (patient.refusal) {
      return [button, html("td", { class: "prose", colspan: models * MEASURES.length + 1 }, `Not scored. ${patient.refusal}`)];
    }
    const combined = MODEL.clinical ? cellsOf(MODEL.clinical.cox, patient.combined) : [];
    const note = html("td", { class: "prose" }, patient.notes.join(" "));
    return [button, ...cellsOf(MODEL.genes, patient.risk), ...combined, note];
  });
  const combined = MODEL.clinical ? MEASURES.map((measure) => `${measure}, genes + clinical`) : [];
  const scored = patients.filter((patient) => !patient.refusal).length;
  byId("patients").append(
    html("h2", {}, "All patients"),
    html("p", { class: "note" }, `${scored} of ${patients.length} scored. Choose a name to see that patient's curve.`),
    html(
      "div",
      { class: "table" },
      html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "All patients" }, table(["Patient", ...MEASURES, ...combined, "Note"], rows)),
    ),
  );
}

function showRefusal(message) {
  byId("refusal").append(html("p", { class: "warning" }, html("strong", {}, "Not scored. "), message));
}

function typedPatient() {
  const cells = (kind) => Array.from(form.querySelectorAll(kind), (field) => field.value.trim());
  return { name: "", genes: cells(".gene"), covariates: cells(".covariate") };
}

// An estimate never stays beside values that it was not made from.
function clearEstimates() {
  for (const id of ["refusal", "estimate", "patients"]) byId(id).replaceChildren();
  byId("waiting").hidden = false;
}

function showSource(source) {
  for (const id of ["typed", "pasted"]) byId(id).hidden = id !== source;
}

function calculate() {
  const unit = MODEL.units[form.elements.units.length ? form.elements.units.value : 0];
  if (!unit) throw new Refusal("Choose the units of the values.");
  const entered = form.elements.source.value === "pasted" ? readTable(byId("table").value) : [typedPatient()];
  const patients = scorePatients(entered, unit);
  showPatient(patients[0], unit);
  if (patients.length > 1) showPatients(patients, unit);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  clearEstimates();
  byId("waiting").hidden = true;
  try {
    calculate();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showRefusal(error.message);
  }
  byId("outcome").focus();
});
form.addEventListener("input", () => {
  clearEstimates();
  showSource(form.elements.source.value);
});
form.addEventListener("reset", () => {
  clearEstimates();
  showSource("typed");
});

// From typed or pasted text to patients: a name, and a cell for each gene and each covariate.

class Refusal extends Error {}

function some(names) {
  const more = names.length > 10 ? ` and ${names.length - 10} more` : "";
  return names.slice(0, 10).join(", ") + more;
}

function headerKey(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
}

function isMissing(text) {
  return !text.includes("+") && new RegExp(`^(?:${MODEL.patterns.missing})$`).test(headerKey(text));
}

// Whether some cell, such as "12,5", shows that commas mark decimals and not thousands.
function hasDecimalCommas(cells) {
  return cells.some((cell) => /^-?\d+,\d+$/.test(cell) && !couldBeThousands(cell));
}

function couldBeThousands(text) {
  return /^[1-9]\d{0,2},\d{3}$/.test(text);
}

function readNumber(text, name, decimalCommas) {
  if (isMissing(text)) return NaN;
  if (couldBeThousands(text) && !decimalCommas) {
    throw new Refusal(`${name} is ${text}, which could be ${text.replace(",", ".")} or ${text.replace(",", "")}. Write one of those.`);
  }
  const plain = text.replace(",", ".").replace("−", "-");
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) || !Number.isFinite(Number(plain))) {
    throw new Refusal(`${name} must be a number, not "${text}".`);
  }
  return Number(plain);
}

function splitCells(text, divider) {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${divider}\\n]*))(${divider}|\\n)`, "gy");
  const rows = [[]];
  for (const [, quoted, bare, end] of `${text}\n`.matchAll(cell)) {
    rows.at(-1).push((bare ?? quoted.replaceAll('""', '"')).trim());
    if (end === "\n") rows.push([]);
  }
  return rows.filter((row) => row.some(Boolean));
}

// Where a name stands among the headers, in its own case if possible; -1 if it is absent.
function place(name, headers) {
  for (const key of [(text) => text, (text) => text.toUpperCase()]) {
    const keys = headers.map(key);
    const first = keys.indexOf(key(name));
    if (first !== keys.lastIndexOf(key(name))) throw new Refusal(`The table holds ${name} twice.`);
    if (first >= 0) return first;
  }
  return -1;
}

function countInputs(headers) {
  const found = new Set(headers.map((header) => header.toUpperCase()));
  return MODEL.inputs.filter((gene) => found.has(gene.toUpperCase())).length;
}

// Rows of equal length, the first of which names the genes.
function readRows(text) {
  const readings = ["\t", ";", ","].map((divider) => {
    const rows = splitCells(text.replace(/\r\n?/g, "\n"), divider);
    return { rows, across: countInputs(rows[0] ?? []), down: countInputs(rows.map((row) => row[0])) };
  });
  const merit = ({ rows, across, down }) => (rows.some((row) => row.length > 1) ? 1 : 0.5) * Math.max(across, down);
  const { rows, across, down } = readings.reduce((best, next) => (merit(next) > merit(best) ? next : best));
  if (!across && !down) throw new Refusal("Neither the first row nor the first column names a gene of the signature.");
  const headless = down > across && countInputs([rows[0][0]]) > 0;
  if (!headless && rows[1]?.length === rows[0].length + 1 && rows.slice(1).every((row) => row.length === rows[1].length)) {
    rows[0].unshift(""); // R writes no header over the row names
  }
  const uneven = rows.find((row) => row.length !== rows[0].length);
  if (uneven) {
    throw new Refusal(`The row that starts "${uneven[0]}" has ${uneven.length} cells, but the first has ${rows[0].length}.`);
  }
  return down > across ? rows[0].map((_, column) => rows.map((row) => row[column])) : rows;
}

function readTable(text) {
  const [headers, ...rows] = readRows(text);
  const genes = MODEL.inputs.map((gene) => place(gene, headers));
  const covariates = (MODEL.clinical?.covariates ?? []).map(({ name }) => place(name, headers));
  const absent = MODEL.inputs.filter((_, index) => genes[index] < 0);
  if (absent.length) throw new Refusal(`The table lacks ${absent.length} of the ${genes.length} genes: ${some(absent)}.`);
  if (!rows.length) throw new Refusal("The table holds no patient.");
  const named = ![...genes, ...covariates].includes(0);
  return rows.map((row, index) => ({
    name: (named && row[0]) || `Patient ${index + 1}`,
    genes: genes.map((column) => row[column]),
    covariates: covariates.map((column) => row[column] ?? ""),
  }));
}

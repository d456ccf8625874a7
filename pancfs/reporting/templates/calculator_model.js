// One patient's risk and survival, as in signature/linear.py and signature/clinical.py.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const average = (values) => sum(values) / values.length;
const standardized = (cox, risk) => (risk - cox.centre) / cox.spread;
const riskOf = (cox, values) => cox.offset + sum(values.map((value, index) => value * cox.coefficients[index]));
const groupOf = (cox, risk) => (risk > cox.cutoff ? "high" : "low");

function survival(cox, risk, year) {
  if (year > cox.longest) return NaN;
  const hazard = cox.hazard[cox.times.findLastIndex((time) => time <= year)] ?? 0;
  return Math.exp(-hazard * Math.exp(cox.slope * standardized(cox, risk)));
}

// As level_key in data/covariates.py.
function levelKey(level) {
  const text = level.trim().toLowerCase().replace(/\.0$/, "");
  const graded = text.match(`^(?:${MODEL.patterns.graded})$`);
  if (!graded) return new Map(Object.entries(MODEL.patterns.sexes)).get(text) ?? text;
  const prefix = text.replace(/^(stage|grade|g|[cp](?=[tnm]))/, "").match(/^[tnm]?/)[0];
  return prefix + (MODEL.patterns.roman[graded[1]] ?? graded[1]) + graded[2];
}

function termsOf(covariate, cell, decimalCommas) {
  const { name, levels, mean, scale } = covariate;
  if (levels === null) {
    const term = (readNumber(cell, name, decimalCommas) - mean[0]) / scale[0];
    if (Math.abs(term) > MODEL.clinical.furthest) {
      throw new Refusal(`${name} is ${cell}, far from the training patients' mean of ${mean[0].toPrecision(3)}. Check its units.`);
    }
    return [term];
  }
  if (isMissing(cell)) return [NaN];
  const level = levels.find((known) => levelKey(known.name) === levelKey(cell));
  if (!level) throw new Refusal(`The model knows no ${name} "${cell}". Its levels are: ${levels.map((known) => known.name).join(", ")}.`);
  return mean.map((share, index) => (level.group === index + 1 ? 1 : 0) - share);
}

function combinedRisk(cells, risk, decimalCommas, notes) {
  if (!MODEL.clinical) return NaN;
  const { covariates, cox } = MODEL.clinical;
  const terms = covariates.map((covariate, index) => termsOf(covariate, cells[index], decimalCommas));
  const unknown = covariates.filter((_, index) => terms[index].some(Number.isNaN));
  if (unknown.length) notes.push(`The genes + clinical estimate needs ${some(unknown.map(({ name }) => name))}.`);
  return riskOf(cox, [...terms.flat(), standardized(MODEL.genes, risk)]);
}

// Each patient's risks and notes, or the reason why there are none.
function scorePatients(patients, unit) {
  const decimalCommas = hasDecimalCommas(patients.flatMap((patient) => [...patient.genes, ...patient.covariates]));
  return patients.map(({ name, genes, covariates }) => {
    const notes = [];
    try {
      const risk = geneRisk(genes, unit, decimalCommas);
      return { name, notes, risk, combined: combinedRisk(covariates, risk, decimalCommas, notes) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { name, refusal: error.message };
    }
  });
}

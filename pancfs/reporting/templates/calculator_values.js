// One patient's cells as log2 expression, or a refusal: as in data/reference.py and signature/scale_checks.py.

function readValue(cell, gene, kind, decimalCommas) {
  const { firstCycle, lastCycle, highestCycle } = MODEL.limits;
  if (kind === "ct" && new RegExp(`^${MODEL.patterns.undetermined}`, "i").test(cell)) return -lastCycle;
  const value = readNumber(cell, gene, decimalCommas || kind !== "linear"); // only linear values run to thousands
  if (kind === "ct" && (value < firstCycle || value > highestCycle)) {
    throw new Refusal(`${gene} is ${cell}, which is not a Ct value. Write "Undetermined" for a well with no signal.`);
  }
  if (kind === "linear" && value < 0) throw new Refusal(`${gene} is ${cell}, but these units can't be negative.`);
  if (kind === "beta" && (value < 0 || value > 1)) throw new Refusal(`${gene} is ${cell}, but a beta value is from 0 to 1.`);
  if (kind === "ct") return -Math.min(value, lastCycle);
  return kind === "linear" ? Math.log2(value + 1) : value;
}

// The signature's genes, less the mean of the reference genes that follow them, if any do.
function referenced(logs, kind) {
  const count = MODEL.mean.length;
  const references = logs.slice(count);
  const noSignal = { ct: -MODEL.limits.lastCycle, linear: 0 }[kind];
  const failed = MODEL.inputs.slice(count).filter((_, index) => Number.isNaN(references[index]) || references[index] === noSignal);
  if (failed.length) throw new Refusal(`These reference genes are missing or were not detected: ${some(failed)}.`);
  return logs.slice(0, count).map((value) => value - (references.length ? average(references) : 0));
}

function median(values) {
  const sorted = [...values].sort((first, second) => first - second);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function covariance(first, second) {
  const [firstMean, secondMean] = [average(first), average(second)];
  return sum(first.map((value, index) => (value - firstMean) * (second[index] - secondMean))) / (first.length - 1);
}

function runsBackwards(genes) {
  const rule = MODEL.limits.backwards;
  if (!rule || genes.length < rule.fewestGenes) return false;
  const [values, means, deviations] = ["value", "mean", "sd"].map((field) => genes.map((gene) => gene[field]));
  const [valueSd, meanSd] = [values, means].map((column) => Math.sqrt(covariance(column, column)));
  if (valueSd <= rule.leastSd || meanSd <= rule.leastLevelSd * median(deviations)) return false;
  const correlation = covariance(values, means) / valueSd / meanSd;
  return correlation < Math.min(rule.correlation, rule.z / Math.sqrt(genes.length - 1));
}

function refuseOffScale(genes, risk) {
  const distance = ({ value, mean, sd }) => Math.abs(value - mean) / sd;
  const typical = median(genes.map(distance));
  const advice = "Check the units. Values from another platform need a signature that is adapted to it.";
  if (runsBackwards(genes)) throw new Refusal(`The values seem to fall as expression rises, which would reverse the risk. ${advice}`);
  if (typical > MODEL.limits.typicalGene) {
    throw new Refusal(`A typical gene is ${typical.toFixed(1)} standard deviations from its training mean. ${advice}`);
  }
  if (Math.abs(standardized(MODEL.genes, risk)) > MODEL.limits.risk) {
    const furthest = genes.reduce((worst, gene) => (distance(gene) > distance(worst) ? gene : worst));
    throw new Refusal(`The risk is far from any in training. Look for typing errors, first in ${furthest.name}. ${advice}`);
  }
}

function geneRisk(cells, { kind }, decimalCommas) {
  const logs = referenced(cells.map((cell, index) => readValue(cell, MODEL.inputs[index], kind, decimalCommas)), kind);
  const genes = logs.map((value, index) => ({ name: MODEL.inputs[index], value, mean: MODEL.mean[index], sd: MODEL.sd[index] }));
  const gaps = genes.filter(({ value }) => Number.isNaN(value)).map(({ name }) => name);
  if (gaps.length) throw new Refusal(`These genes have no value: ${some(gaps)}.`);
  const risk = riskOf(MODEL.genes, logs);
  refuseOffScale(genes, risk);
  return risk;
}

// Uses the calculator in the frame as a person would, and writes what it shows after each of ENTRIES.

function enter(page, { units, table, typed }) {
  const form = page.getElementById("form");
  form.querySelector("[type=reset]").click();
  const labelled = (text) => [...form.querySelectorAll("label")].find((label) => (label.firstChild.data ?? label.textContent).trim() === text).control;
  if (units) labelled(units).click();
  if (table !== undefined) labelled("Paste a table").click();
  for (const [label, value] of Object.entries(typed ?? { Table: table })) labelled(label).value = value;
  form.querySelector("[type=submit]").click();
  const rows = (id) => [...page.querySelectorAll(`#${id} tr`)].map((row) => [...row.cells].map((cell) => cell.dataset.value ?? cell.textContent));
  return {
    one: rows("estimate"),
    all: rows("patients"),
    refusal: page.getElementById("refusal").textContent,
    text: page.body.innerText,
    curves: Object.fromEntries([...page.querySelectorAll("[role=img] path")].map((path) => [path.classList[0], path.getAttribute("d")])),
    injected: page.querySelectorAll("img, b").length,
    width: page.defaultView.innerWidth,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  };
}

addEventListener("load", () => {
  const page = document.querySelector("iframe").contentDocument;
  document.querySelector("pre").textContent = JSON.stringify(ENTRIES.map((entry) => enter(page, entry)));
});

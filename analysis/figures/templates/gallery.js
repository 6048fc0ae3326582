// The gallery and the table of cells. All that a reader chooses is kept in the page's address.

const USUAL = { sort: "orientation_deg", order: "up", show: "all", r2: "0", view: "gallery" };
const GALLERY_COLUMNS = 10; // of the saved figure

let chosen = { ...USUAL };
let shown = [];
let openNumber = null;

const withUnit = ({ label, unit }) => (unit ? `${label} (${unit})` : label);
const usualOrder = (name) => (columns.get(name)?.highest_first ? "down" : "up");

function passes({ values }) {
  const [column, wanted] = chosen.show.split(":");
  const kinds = {
    all: true,
    tuned: values.tuning_class !== null,
    untuned: values.tuning_class === null,
    unfitted: values.orientation_deg === null,
  };
  const isFitted = !Number(chosen.r2) || values.r_squared >= Number(chosen.r2);
  return isFitted && (kinds[chosen.show] ?? values[column] === wanted);
}

/** Blanks come last either way. */
function inOrder(first, second) {
  const [a, b] = [first.values[chosen.sort], second.values[chosen.sort]];
  if (a === null || b === null) return (a === null) - (b === null);
  return ((a > b) - (a < b)) * (chosen.order === "up" ? 1 : -1);
}

const sortedValue = ({ values }) => (chosen.sort === "cell" ? "" : show(values[chosen.sort], chosen.sort));

function tile(cell) {
  const number = cell.values.cell;
  const label = element("span", {}, element("b", {}, number), sortedValue(cell));
  const picture = element("img", { src: cell.fields, alt: `Cell ${number}` });
  return element("button", { onclick: () => go({}, number) }, label, picture);
}

function tableHeading(name, label, title = "") {
  const isKey = name === chosen.sort;
  const order = isKey ? { up: "down", down: "up" }[chosen.order] : usualOrder(name);
  const ariaSort = isKey ? { up: "ascending", down: "descending" }[chosen.order] : null;
  return element("th", { ariaSort }, element("button", { title, onclick: () => go({ sort: name, order }) }, label));
}

function tableRows() {
  const headings = [...columns].map(([name, column]) => tableHeading(name, withUnit(column), column.definition));
  const rows = shown.map(({ values }) => {
    const opener = element("th", {}, element("button", { onclick: () => go({}, values.cell) }, values.cell));
    return element("tr", {}, opener, ...[...columns.keys()].map((name) => element("td", {}, show(values[name], name))));
  });
  return [element("tr", {}, tableHeading("cell", "Cell"), ...headings), ...rows];
}

/** The cells that are shown, as one drawing. */
function galleryDrawing() {
  const [width, height] = [80, 80 * fieldAspect];
  const tiles = shown.flatMap((cell, place) => {
    const x = 4 + (width + 8) * (place % GALLERY_COLUMNS);
    const y = 16 + (height + 20) * Math.floor(place / GALLERY_COLUMNS);
    const labels = [text(x, y - 3, cell.values.cell, "start"), text(x + width, y - 3, sortedValue(cell), "end")];
    return [...labels, pixels(cell.fields, { x, y, width, height })];
  });
  const across = (width + 8) * Math.min(shown.length, GALLERY_COLUMNS);
  const size = { width: across + 52, height: (height + 20) * Math.ceil(shown.length / GALLERY_COLUMNS) + 24 };
  const bar = colourBar({ x: 0, y: 16, width: across, height: Math.max(height, 90) }, report.palette, "Weight / largest");
  return drawing(size, "Gallery", ...tiles, ...bar);
}

function drawCells() {
  shown = report.cells.filter(passes).sort(inOrder);
  byId("count").textContent = `${shown.length} of ${report.cells.length} cells`;
  byId("gallery").replaceChildren(...(chosen.view === "gallery" ? shown.map(tile) : []));
  byId("cell-table").replaceChildren(...(chosen.view === "table" ? tableRows() : []));
}

const neighbour = (step) => shown[shown.findIndex(({ values }) => values.cell === openNumber) + step];

function drawDialog() {
  const dialog = byId("detail");
  if (openNumber === null) return dialog.close();
  drawCell(report.cells[openNumber]);
  byId("previous").ariaDisabled = !neighbour(-1);
  byId("next").ariaDisabled = !neighbour(1);
  if (!dialog.open) dialog.showModal();
}

/** What the address asks for, less any value that its control does not offer. */
function choicesIn(asked) {
  const choices = {};
  for (const [name, usual] of Object.entries(USUAL)) {
    byId(name).value = asked.get(name) ?? usual;
    choices[name] = byId(name).value ||= usual;
  }
  return choices;
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const isSection = byId(location.hash.slice(1)) !== null; // a link to a section keeps the choices
  const choices = choicesIn(isSection ? new URLSearchParams(chosen) : asked);
  if (!shown.length || JSON.stringify(choices) !== JSON.stringify(chosen)) {
    chosen = choices;
    drawCells();
  }
  openNumber = report.cells.find(({ values }) => String(values.cell) === asked.get("cell"))?.values.cell ?? null;
  drawDialog();
}

/** Put some choices and the open cell into the address. A step to a neighbour adds nothing to the history. */
function go(changes, cell = null, how = "pushState") {
  const unusual = Object.entries({ ...chosen, ...changes }).filter(([name, value]) => value !== USUAL[name]);
  const address = new URLSearchParams([...(cell === null ? [] : [["cell", cell]]), ...unusual]);
  history[how](null, "", `#${address}`);
  followAddress();
}

function step(by) {
  const cell = neighbour(by);
  if (cell) go({}, cell.values.cell, "replaceState");
}

function closeCell(event) {
  event.preventDefault();
  go({});
}

function offerChoices() {
  for (const [group, names] of columnGroups()) {
    const options = names.map((name) => element("option", { value: name }, withUnit(columns.get(name))));
    byId("sort").append(element("optgroup", { label: group }, ...options));
  }
  const files = Object.entries(report.files).map(([file, csv]) => [file, () => csv]);
  for (const [file, content] of [...files, ["gallery.svg", () => svgText(galleryDrawing())]]) {
    byId(`save-${file}`).append(downloadButton(file, () => saveText(file, content())));
  }
}

offerChoices();
byId("controls").addEventListener("change", ({ target: { id, value } }) => {
  go(id === "sort" ? { sort: value, order: usualOrder(value) } : { [id]: value });
});
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = closeCell;
byId("detail").oncancel = closeCell;
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && openNumber !== null && !event.altKey && !event.metaKey) step(by); // with those keys it means Back
});
addEventListener("popstate", followAddress);
followAddress();

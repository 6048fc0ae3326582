// One cell in full: its pictures, its tuning curves and its values.

const report = JSON.parse(byId("data").textContent);
const columns = new Map(report.columns);
const [curvesHeader, ...curveLines] = report.files["curves.csv"].trimEnd().split("\r\n");
const fieldAspect = (report.field.subunits * report.field.height_px) / (2 * report.field.width_px);

/** A value of the table as text: three significant digits, or a dash for a blank. */
function show(value, name) {
  if (value === null) return "–";
  if (name.endsWith("orientation_deg")) return String(Math.round(value) % 180);
  return typeof value === "number" ? tickText(value) : value;
}

function panel(title, svg, file, csv) {
  const buttons = [downloadButton(`${file}.svg`, () => saveText(`${file}.svg`, svgText(svg)))];
  if (csv) buttons.push(downloadButton(`${file}.csv`, () => saveText(`${file}.csv`, csv)));
  return element("figure", {}, element("figcaption", {}, element("b", {}, title), ...buttons), svg);
}

function picturePanels(cell) {
  const { subunits } = report.field;
  const numbered = Array.from({ length: subunits }, (_, index) => [index + 0.5, String(index + 1)]);
  const eyes = axis(`Eye (each ${report.field.width_px} px wide)`, 0, 2, [[0.5, "left"], [1.5, "right"]]);
  const ofFields = [fieldAspect, eyes, axis("Subunit", subunits, 0, numbered), report.palette, "Weight / largest"];
  const bar = (eye) => axis(`${eye} bar (px)`, -report.bar_reach_px, report.bar_reach_px);
  const [run, rise] = report.surface_reach_px.map((reach) => reach + 0.5);
  const disparities = [axis("Horizontal disparity (px)", -run, run), axis("Vertical disparity (px)", rise, -rise)];
  const fitTitle = cell.values.orientation_deg === null ? "Gabor fit: failed" : "Gabor fit";
  return [
    ["fields", "Fields", ...ofFields],
    ["fit", fitTitle, ...ofFields],
    ["residual", "Fields minus fit", ...ofFields],
    ["interaction", "A bar in each eye", 1, bar("Left"), bar("Right"), report.palette, "Interaction / largest"],
    ["surface", "Both disparities", rise / run, ...disparities, report.palette, "Match of the fields"],
  ].map(([kind, title, ...rest]) => panel(title, map(title, cell[kind], ...rest), `cell-${cell.values.cell}-${kind}`));
}

/** The lines of curves.csv for one cell and axis, and the curves that they hold. No field of it is quoted. */
function curvesOf(number, wantedAxis) {
  const lines = curveLines.filter((line) => line.startsWith(`${number},`) && line.split(",")[2] === wantedAxis);
  const curves = new Map();
  for (const line of lines) {
    const [, stimulus, , value, , response] = line.split(",");
    if (!curves.has(stimulus)) curves.set(stimulus, { name: stimulus.replace(" dots", ""), xs: [], ys: [] });
    curves.get(stimulus).xs.push(Number(value));
    curves.get(stimulus).ys.push(Number(response));
  }
  return { curves: [...curves.values()], csv: [curvesHeader, ...lines, ""].join("\r\n") };
}

const ticksAt = (...values) => values.map((value) => [value, String(value)]);
const CURVE_PANELS = [
  ["disparity", "Random dots", "Disparity (px; + is near)"],
  ["orientation", "Grating angle", "Orientation (deg)", ticksAt(0, 45, 90, 135)],
  ["frequency", "Grating fineness", "Frequency (cycles/px)", ticksAt(0.025, 0.1, 0.4), Math.log],
  ["position", "A bar in one eye", "Position (px)"],
];

function curvePanels(number) {
  return CURVE_PANELS.map(([kind, title, label, ticks, warp]) => {
    const { curves, csv } = curvesOf(number, kind);
    const across = axis(label, curves[0].xs[0], curves[0].xs.at(-1), ticks, warp);
    return panel(title, chart(title, curves, across, "Response"), `cell-${number}-${kind}`, csv);
  });
}

function neuronPanels(name) {
  if (name === null) return [];
  const [xs, ys] = report.neurons[name];
  const title = `Neuron ${name}`;
  const svg = chart(title, [{ xs, ys }], axis("Disparity (deg; + is near)", xs[0], xs.at(-1)), "Nearest neuron's spikes");
  const csv = csvText([["disparity_deg", "response"], ...xs.map((x, at) => [x, ys[at]])]);
  return [panel(title, svg, `neuron-${name}`, csv)];
}

/** A value with its plain name and unit. It unfolds to its definition. */
function valueRow(name, value) {
  const { label, unit, definition } = columns.get(name);
  const shown = value === null ? show(value, name) : `${show(value, name)} ${unit}`.trim();
  const summary = element("summary", { title: definition }, element("span", {}, label), element("b", {}, shown));
  return element("details", {}, summary, element("p", {}, `${definition} Column `, element("code", {}, name), "."));
}

/** Each group's name, with the names of its columns. */
function columnGroups() {
  const groups = new Set([...columns.values()].map(({ group }) => group));
  return [...groups].map((group) => [group, [...columns.keys()].filter((name) => columns.get(name).group === group)]);
}

function drawCell(cell) {
  const { values } = cell;
  byId("cell-title").textContent = `Cell ${values.cell}`;
  byId("pictures").replaceChildren(...picturePanels(cell));
  byId("curves").replaceChildren(...curvePanels(values.cell), ...neuronPanels(values.nearest_neuron));
  const sections = columnGroups().map(([group, names]) =>
    element("section", {}, element("h4", {}, group), ...names.map((name) => valueRow(name, values[name]))),
  );
  byId("values").replaceChildren(...sections);
}

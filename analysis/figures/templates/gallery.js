// The gallery of report.html: it sorts and filters the cells, and opens one with its fits and tuning curves.

const { axes, cells, neurons } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

/** A value of the table as text: three significant digits, or a dash for a blank. */
function show(value, name = "") {
  if (value === null) return "–";
  if (name.endsWith("orientation_deg")) return String(Math.round(value) % 180);
  return typeof value === "number" ? String(Number(value.toPrecision(3))) : value;
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const picture = (src, alt) => element("img", { src, alt, className: "pixels" });
const panel = (content, caption) => element("figure", {}, content, element("figcaption", {}, caption));

/** Curves from 0 to 1 over `xs`, as SVG. `scale` spaces the horizontal axis. */
function chart(xs, series, ticks, scale = (x) => x) {
  const plot = { left: 22, bottom: 105, width: 170, height: 98 };
  const first = scale(xs[0]);
  const span = scale(xs.at(-1)) - first;
  const left = (x) => plot.left + (plot.width * (scale(x) - first)) / span;
  const strokes = ['stroke="#0072b2"', 'stroke="#d55e00"', 'stroke="#999" stroke-dasharray="3"'];
  const lines = series.map((ys, index) => {
    const points = ys.map((y, at) => `${left(xs[at])},${plot.bottom - plot.height * y}`).join(" ");
    return `<polyline fill="none" stroke-width="1.5" ${strokes[index]} points="${points}"/>`;
  });
  const labels = ticks.map(
    (x) => `<path d="M${left(x)} 105v3" stroke="#555"/><text x="${left(x)}" y="119" text-anchor="middle">${x}</text>`,
  );
  const frame = '<path d="M22 7V105H192" fill="none" stroke="#555"/><text x="10" y="11">1</text><text x="10" y="107">0</text>';
  return element("div", { innerHTML: `<svg viewBox="0 0 204 124">${frame}${lines.join("")}${labels.join("")}</svg>` });
}

function openCell(cell) {
  const ends = (xs) => [xs[0], 0, xs.at(-1)];
  const barReach = axes.position.at(-1);
  const dotReach = axes.disparity.at(-1);
  byId("cell-title").textContent = `Cell ${cell.values.cell}`;
  byId("pictures").replaceChildren(
    ...[
      [cell.fields, "Fields: eyes across, subunits down"],
      [cell.fit, "Gabor fit, blank where it failed"],
      [cell.residual, "Fields minus fit"],
      [cell.interaction, `Bar interaction: left across, right up, ±${barReach} px`],
      [cell.surface, `Disparity: horizontal across, vertical down, ±${dotReach} px`],
    ].map(([src, caption]) => panel(picture(src, caption), caption)),
  );
  byId("curves").replaceChildren(
    panel(chart(axes.orientation, cell.orientation, [0, 45, 90, 135]), "Grating orientation (deg)"),
    panel(chart(axes.frequency, cell.frequency, [0.025, 0.05, 0.1, 0.2, 0.4], Math.log), "Grating frequency (cycles/px)"),
    panel(chart(axes.position, cell.position, ends(axes.position)), "Bar position (px)"),
    panel(
      chart(axes.disparity, cell.disparity, ends(axes.disparity)),
      "Dot disparity (px): correlated blue, anticorrelated orange, uncorrelated dashed",
    ),
  );
  const neuron = neurons[cell.values.nearest_neuron];
  if (neuron) {
    const curve = chart(neuron.disparities, [neuron.responses], ends(neuron.disparities));
    byId("curves").append(panel(curve, `Nearest macaque neuron, ${cell.values.nearest_neuron}: disparity (deg)`));
  }
  byId("values").replaceChildren(
    ...Object.entries(cell.values).map(([name, value]) => element("div", {}, name, element("b", {}, show(value, name)))),
  );
  byId("detail").showModal();
}

function drawGallery() {
  const key = byId("sort").value;
  const [column, wanted] = byId("filter").value.split("=");
  const least = byId("least").valueAsNumber || 0;
  const isWanted = (cell) => !wanted || String(cell.values[column]) === wanted;
  const isFitted = (cell) => !least || cell.values.r_squared >= least;
  const rank = (cell) => cell.values[key] ?? Number.MAX_VALUE; // blanks come last
  const shown = cells.filter(isWanted).filter(isFitted);
  shown.sort((a, b) => rank(a) - rank(b));
  byId("count").textContent = `${shown.length} of ${cells.length} cells`;
  byId("gallery").replaceChildren(
    ...shown.map((cell) => {
      const label = element("span", {}, element("b", {}, cell.values.cell), key === "cell" ? "" : show(cell.values[key], key));
      return element("button", { onclick: () => openCell(cell) }, label, picture(cell.fields, `Cell ${cell.values.cell}`));
    }),
  );
}

byId("controls").addEventListener("input", drawGallery);
drawGallery();

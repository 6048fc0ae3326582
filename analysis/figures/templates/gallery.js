const { axes, cells } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const show = (value) => (value === null ? "–" : typeof value === "number" ? String(+value.toPrecision(3)) : value);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const picture = (src, alt) => element("img", { src, alt, className: "pixels" });
const panel = (content, caption) => element("figure", {}, content, element("figcaption", {}, caption));

function chart(xs, series, ticks, scale = (x) => x) {
  const left = (x) => 22 + (170 * (scale(x) - scale(xs[0]))) / (scale(xs.at(-1)) - scale(xs[0]));
  const strokes = ['stroke="#0072b2"', 'stroke="#d55e00"', 'stroke="#999" stroke-dasharray="3"'];
  const lines = series.map((ys, index) => {
    const points = ys.map((y, at) => `${left(xs[at])},${105 - 98 * y}`).join(" ");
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
  const [bars, dots] = [axes.position.at(-1), axes.disparity.at(-1)];
  byId("cell-title").textContent = `Cell ${cell.values.cell}`;
  byId("pictures").replaceChildren(
    ...[
      [cell.fields, "Fields: eyes across, subunits down"],
      [cell.fit, "Gabor fit, blank where it failed"],
      [cell.residual, "Fields minus fit"],
      [cell.interaction, `Bar interaction: left across, right up, ±${bars} px`],
      [cell.surface, `Disparity: horizontal across, vertical down, ±${dots} px`],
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
  byId("values").replaceChildren(
    ...Object.entries(cell.values).map(([name, value]) => element("div", {}, name, element("b", {}, show(value)))),
  );
  byId("detail").showModal();
}

function drawGallery() {
  const key = byId("sort").value;
  const [column, wanted] = byId("filter").value.split("=");
  const least = byId("least").valueAsNumber || 0;
  const rank = (cell) => cell.values[key] ?? Number.MAX_VALUE;
  const shown = cells
    .filter(({ values }) => (!wanted || String(values[column]) === wanted) && (!least || values.r_squared >= least))
    .sort((a, b) => rank(a) - rank(b));
  byId("count").textContent = `${shown.length} of ${cells.length} cells`;
  byId("gallery").replaceChildren(
    ...shown.map((cell) => {
      const label = element("span", {}, element("b", {}, cell.values.cell), key === "cell" ? "" : show(cell.values[key]));
      return element("button", { onclick: () => openCell(cell) }, label, picture(cell.fields, `Cell ${cell.values.cell}`));
    }),
  );
}

byId("controls").addEventListener("input", drawGallery);
drawGallery();

// Charts and maps as SVG that stands alone, so that each can be saved as it is shown.

const INK = "#1c2329";
const PANEL = { width: 240, height: 196 };

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function drawing({ width, height }, label, ...children) {
  const look = { "font-family": "sans-serif", "font-size": 11, fill: INK };
  return shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label, ...look }, ...children);
}

const svgText = (svg) => new XMLSerializer().serializeToString(svg);
const text = (x, y, words, anchor = "middle") => shape("text", { x, y, "text-anchor": anchor }, words);
const upright = (x, y, words) => shape("g", { transform: `translate(${x} ${y}) rotate(-90)` }, text(0, 0, words));
const stroke = (d) => shape("path", { d, fill: "none", stroke: INK, "stroke-width": 0.7 });
const tickText = (value) => String(Number(value.toPrecision(3))).replace("-", "−");

/** A few round values from `low` to `high`, as [value, text]. */
function roundTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= 5) * power;
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  return values.map((value) => [value, tickText(value)]);
}

/** An axis: its label, the values at its two ends, and its ticks. `warp` spaces it. */
function axis(label, from, to, ticks = roundTicks(Math.min(from, to), Math.max(from, to)), warp = (x) => x) {
  return { label, ticks, share: (value) => (warp(value) - warp(from)) / (warp(to) - warp(from)) };
}

/** The ticks and labels around a box, and where values lie in it. */
function frame(box, across, up) {
  const bottom = box.y + box.height;
  const x = (value) => box.x + box.width * across.share(value);
  const y = (value) => bottom - box.height * up.share(value);
  const marks = [
    stroke(`M${box.x} ${box.y}V${bottom}h${box.width}`),
    ...across.ticks.flatMap(([at, words]) => [stroke(`M${x(at)} ${bottom}v3`), text(x(at), bottom + 15, words)]),
    ...up.ticks.flatMap(([at, words]) => [stroke(`M${box.x} ${y(at)}h-3`), text(box.x - 5, y(at) + 4, words, "end")]),
    text(box.x + box.width / 2, bottom + 30, across.label),
    upright(11, box.y + box.height / 2, up.label),
  ];
  return { x, y, marks };
}

const LINE_STYLES = [{ stroke: "#0072b2" }, { stroke: "#d55e00" }, { stroke: "#777", "stroke-dasharray": 3 }];

function legend(names) {
  return names.flatMap((name, index) => {
    const [x, y] = [54 + 96 * (index % 2), 8 + 13 * Math.floor(index / 2)];
    return [shape("path", { d: `M${x} ${y}h12`, "stroke-width": 1.5, ...LINE_STYLES[index] }), text(x + 15, y + 4, name, "start")];
  });
}

/** Curves, each with a `name`, `xs` and `ys`. Several get a legend. */
function chart(title, curves, across, label) {
  const top = curves.length > 1 ? 32 : 8;
  const responses = curves.flatMap((curve) => curve.ys);
  const [low, high] = [Math.min(0, ...responses), Math.max(0, ...responses)];
  const up = axis(label, low, high > low ? high : 1);
  const { x, y, marks } = frame({ x: 52, y: top, width: 176, height: 160 - top }, across, up);
  const lines = curves.map(({ xs, ys }, index) => {
    const points = xs.map((value, at) => `${x(value).toFixed(1)},${y(ys[at]).toFixed(1)}`).join(" ");
    return shape("polyline", { points, fill: "none", "stroke-width": 1.5, ...LINE_STYLES[index] });
  });
  const names = curves.length > 1 ? curves.map((curve) => curve.name) : [];
  return drawing(PANEL, title, ...marks, ...lines, ...legend(names));
}

function pixels(href, box) {
  return shape("image", { href, ...box, preserveAspectRatio: "none", style: "image-rendering: pixelated" });
}

/** A scale from −1 to 1, to the right of a box. */
function colourBar(box, palette, label) {
  const stops = palette.map((colour, at) => shape("stop", { offset: at / (palette.length - 1), "stop-color": colour }));
  const x = box.x + box.width + 8;
  const id = `colours-${label.replace(/\W/g, "")}`;
  return [
    shape("linearGradient", { id, x1: 0, y1: 1, x2: 0, y2: 0 }, ...stops),
    shape("rect", { class: "colour-bar", x, y: box.y, width: 8, height: box.height, fill: `url(#${id})` }),
    ...[1, 0, -1].map((value) => text(x + 11, box.y + (box.height * (1 - value)) / 2 + 4, tickText(value), "start")),
    upright(x + 39, box.y + box.height / 2, label),
  ];
}

/** A picture between axes, with its colour bar. `aspect` is its height over its width. */
function map(title, href, aspect, across, up, palette, colourLabel) {
  const side = 146;
  const [width, height] = aspect > 1 ? [side / aspect, side] : [side, side * aspect];
  const box = { x: 42, y: 160 - height, width, height };
  const bar = colourBar({ ...box, y: 160 - side, height: side }, palette, colourLabel);
  return drawing(PANEL, title, pixels(href, box), ...frame(box, across, up).marks, ...bar);
}

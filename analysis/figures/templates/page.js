// What every report has: links to its sections, and a download for each figure and table.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function save(file, address) {
  element("a", { download: file, href: address }).click();
}

function saveText(file, text) {
  const type = file.endsWith(".svg") ? "image/svg+xml" : "text/csv";
  save(file, URL.createObjectURL(new Blob([text], { type })));
}

/** A button that names the kind of file that `onclick` saves. */
function downloadButton(file, onclick) {
  const kind = file.split(".").at(-1).toUpperCase();
  return element("button", { className: "download", title: `Download ${file}`, onclick }, kind);
}

/** A field of a CSV file. A number gets a plain minus sign; text is kept from running as a formula. */
function csvField(shown) {
  const text = String(shown).replace(/\s+/g, " ").trim();
  if (text === "–") return "";
  if (/^[−+-]?[\d,.]+(e[−+-]?\d+)?%?$/.test(text)) return text.replaceAll("−", "-").replaceAll(",", "");
  const safe = /^[=+@-]/.test(text) ? `'${text}` : text;
  return `"${safe.replaceAll('"', '""')}"`;
}

const csvText = (rows) => rows.map((row) => `${row.map(csvField).join(",")}\r\n`).join("");

function offerFigure(figure) {
  const { file } = figure.dataset;
  const button = downloadButton(file, () => save(file, figure.querySelector("img").src));
  figure.append(element("figcaption", { className: "downloads" }, "This figure as ", button));
}

function offerTable(table) {
  const { file } = table.dataset;
  const rows = () => [...table.rows].map((row) => [...row.cells].map((cell) => cell.innerText));
  const button = downloadButton(file, () => saveText(file, csvText(rows())));
  table.after(element("p", { className: "downloads" }, "This table as ", button));
}

function sectionLink(heading) {
  return element("a", { href: `#${heading.id}` }, heading.dataset.short ?? heading.textContent);
}

document.querySelectorAll("figure[data-file]").forEach(offerFigure);
document.querySelectorAll("table[data-file]").forEach(offerTable);
byId("contents").append(...[...document.querySelectorAll("h2[id]")].map(sectionLink));

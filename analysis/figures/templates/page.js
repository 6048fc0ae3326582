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

/** A table's rows as text. The intervals beside a column's values get a column of their own. */
function rowsOf(table) {
  const intervalOf = (cell) => cell?.querySelector(".interval")?.textContent ?? "";
  const hasIntervals = (place) => [...table.rows].some((row) => intervalOf(row.cells[place]));
  const fieldsOf = (cell, place) => {
    const value = cell.textContent.replace(intervalOf(cell), "");
    const interval = cell.tagName === "TH" ? `${value.trim()}, 95% interval` : intervalOf(cell);
    return hasIntervals(place) ? [value, interval] : [value];
  };
  return [...table.rows].map((row) => [...row.cells].flatMap(fieldsOf));
}

function offerTable(table) {
  const { file } = table.dataset;
  const button = downloadButton(file, () => saveText(file, csvText(rowsOf(table))));
  table.after(element("p", { className: "downloads" }, "This table as ", button));
}

function sectionLink(heading) {
  return element("a", { href: `#${heading.id}` }, heading.dataset.short ?? heading.textContent);
}

document.querySelectorAll("figure[data-file]").forEach(offerFigure);
document.querySelectorAll("table[data-file]").forEach(offerTable);
byId("contents").append(...[...document.querySelectorAll("h2[id]")].map(sectionLink));

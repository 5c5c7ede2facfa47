//===- Html.cpp - Documents as self-contained pages -----------------------===//

#include "Svg.h"
#include "tile/Explain/Document.h"

using namespace tile;
using namespace tile::detail;

constexpr llvm::StringLiteral kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';
  style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

constexpr llvm::StringLiteral kPageStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; margin: 1.5rem;
  background: var(--paper); color: var(--ink); }
h1 { font-size: 1.3rem; } h2 { font-size: 1.05rem; margin: 1.6rem 0 .4rem; }
p, ul { max-width: 60rem; margin: .5rem 0; }
pre, td, #pointed { font: 13px/1.45 "DejaVu Sans Mono", Menlo, Consolas, monospace; }
pre { margin: .4rem 0 .4rem 1.5rem; white-space: pre-wrap; overflow-wrap: anywhere; }
table { border-collapse: collapse; margin: .6rem 0; }
th, td { text-align: left; vertical-align: top; padding: .15rem 1.2rem .15rem 0; }
th { border-bottom: 1px solid var(--rule); }
figure { margin: 1rem 0; }
svg { display: block; cursor: crosshair; }
svg .cursor { fill: none; stroke: var(--ink); stroke-width: 2.5; }
#pointed { position: fixed; pointer-events: none; white-space: pre;
  padding: .4rem .6rem; background: var(--paper); border: 2px solid var(--ink); }
)";

/// Shows the facts of the cell under the pointer, or under the arrow keys.
constexpr llvm::StringLiteral kScript = R"js(
const pointed = document.getElementById("pointed");

function describe(fact, cell) {
  const value = fact.values[cell];
  const all = [...new Set([value, ...fact.replicas.map((mask) => value ^ mask)])];
  const more = all.length > 8 ? `, ... (${all.length} in all)` : "";
  return `${fact.name} ${all.slice(0, 8).join(", ")}${more}`;
}

function getIndices(shape, cell) {
  return shape.map((extent, dim) =>
    Math.floor(cell / shape.slice(dim + 1).reduce((a, b) => a * b, 1)) % extent);
}

for (const svg of document.querySelectorAll("svg")) {
  const { shape, facts, rows, columns, left, top, width, height } =
    JSON.parse(svg.dataset.picture);
  const cursor = svg.querySelector(".cursor");
  let at = [0, 0];

  const hide = () => {
    pointed.hidden = true;
    cursor.setAttribute("display", "none");
  };
  const show = (row, column) => {
    if (row < 0 || row >= rows || column < 0 || column >= columns) return false;
    at = [row, column];
    const cell = row * columns + column;
    pointed.textContent = [`element (${getIndices(shape, cell).join(", ")})`,
      ...facts.map((fact) => describe(fact, cell))].join("\n");
    pointed.hidden = false;
    cursor.setAttribute("x", left + column * width);
    cursor.setAttribute("y", top + row * height);
    cursor.removeAttribute("display");
    const box = cursor.getBoundingClientRect();
    const place = (before, after, size, room) =>
      `${after + size + 24 < room ? after + 8 : before - size - 8}px`;
    pointed.style.left = place(box.left, box.right, pointed.offsetWidth, innerWidth);
    pointed.style.top = place(box.top, box.bottom, pointed.offsetHeight, innerHeight);
    return true;
  };

  svg.addEventListener("pointermove", (event) => {
    const box = svg.getBoundingClientRect();
    if (!show(Math.floor((event.clientY - box.top - top) / height),
              Math.floor((event.clientX - box.left - left) / width))) hide();
  });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1],
      ArrowRight: [0, 1] }[event.key];
    if (step && show(at[0] + step[0], at[1] + step[1])) event.preventDefault();
  });
  svg.addEventListener("pointerleave", hide);
  svg.addEventListener("blur", hide);
}
)js";

namespace {

class HtmlPrinter {
public:
  explicit HtmlPrinter(llvm::raw_ostream &os) : os(os) {}

  void printElement(StringRef tag, StringRef text) {
    os << "<" << tag << ">";
    printEscaped(text, os);
    os << "</" << tag << ">\n";
  }

  void operator()(const Document::Heading &heading) {
    printElement("h2", heading.text);
  }
  void operator()(const Document::Listing &listing) {
    printElement("pre", listing.text);
  }
  void operator()(const Document::Paragraph &paragraph);
  void operator()(const Document::Table &table);
  void operator()(const Picture &picture);

private:
  void printRow(StringRef tag, const Document::Row &row);
  void printIntegers(StringRef key, ArrayRef<int64_t> integers);
  void printData(const Picture &picture, const PictureFrame &frame);

  llvm::raw_ostream &os;
};

} // namespace

void HtmlPrinter::operator()(const Document::Paragraph &paragraph) {
  if (!paragraph.isBullet)
    return printElement("p", paragraph.text);
  os << "<ul>";
  printElement("li", paragraph.text);
  os << "</ul>\n";
}

void HtmlPrinter::printRow(StringRef tag, const Document::Row &row) {
  os << "<tr>";
  for (const std::string &cell : row)
    printElement(tag, cell);
  os << "</tr>\n";
}

void HtmlPrinter::operator()(const Document::Table &table) {
  os << "<table>\n";
  if (!table.header.empty())
    printRow("th", table.header);
  for (const Document::Row &row : table.rows)
    printRow("td", row);
  os << "</table>\n";
}

void HtmlPrinter::printIntegers(StringRef key, ArrayRef<int64_t> integers) {
  os << "\"" << key << "\":[";
  llvm::interleave(integers, os, ",");
  os << "]";
}

/// Prints what the script needs, as JSON for an attribute in single quotes.
void HtmlPrinter::printData(const Picture &picture, const PictureFrame &frame) {
  os << "{"
     << formatv(R"("rows":{0},"columns":{1},"left":{2},"top":{3},"width":{4},)"
                R"("height":{5},)",
                picture.getNumRows(), picture.getNumColumns(), frame.left,
                frame.top, frame.cellWidth, frame.cellHeight);
  printIntegers("shape", picture.shape.getExtents());
  os << R"(,"facts":[)";
  llvm::interleaveComma(picture.facts, os, [&](const Picture::Fact &fact) {
    os << R"({"name":)";
    printEscaped(formatv("{0}", llvm::json::Value(fact.name)).str(), os);
    os << ",";
    printIntegers("values", fact.values);
    os << ",";
    printIntegers("replicas", fact.replicas);
    os << "}";
  });
  os << "]}";
}

void HtmlPrinter::operator()(const Picture &picture) {
  PictureFrame frame(picture);
  os << "<figure>\n";
  printElement("figcaption",
               picture.caption + " Point at an element to see more.");
  os << formatv(R"(<svg tabindex="0" width="{0}" height="{1}" data-picture=')",
                frame.width, frame.height);
  printData(picture, frame);
  os << "'>\n";
  printShapes(picture, frame, os);
  os << formatv(
            R"(<rect class="cursor" display="none" width="{0}" height="{1}"/>)",
            frame.cellWidth, frame.cellHeight)
     << "\n</svg>\n</figure>\n";
}

void tile::printHtml(const Document &document, llvm::raw_ostream &os) {
  HtmlPrinter printer(os);
  os << kHead;
  printer.printElement("title", document.title);
  os << "<style>" << getPictureStyle() << kPageStyle << "</style>\n";
  printer.printElement("h1", document.title);
  for (const Document::Block &block : document.blocks)
    std::visit(printer, block);
  os << "<div id=\"pointed\" role=\"status\" hidden></div>\n<script>" << kScript
     << "</script>\n</html>\n";
}

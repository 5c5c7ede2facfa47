//===- Svg.cpp - Pictures as SVG ------------------------------------------===//

#include "Svg.h"

#include "tile/Explain/Document.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::detail;

/// The advance of the 11-pixel font, rounded up.
constexpr int64_t kCharWidth = 7;
constexpr int64_t kLineHeight = 20;

StringRef detail::getPictureStyle() {
  return R"(
:root { color-scheme: light dark; --paper: #fff; --ink: #16181d; --rule: #767d88;
  --c0: #c3defa; --c1: #fddcb4; --c2: #c5ebc5; --c3: #fbcbd8;
  --c4: #f6f0a9; --c5: #dccdf6; --c6: #b8ece8; --c7: #e0e0e0; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #15171c; --ink: #f1f3f6; --rule: #939aa5;
    --c0: #1f4670; --c1: #6d4213; --c2: #22562b; --c3: #70283f;
    --c4: #58520f; --c5: #493574; --c6: #125652; --c7: #40434a; }
}
svg { background: var(--paper); }
svg text { font: 11px "DejaVu Sans Mono", Menlo, Consolas, monospace;
  fill: var(--ink); text-anchor: middle; }
svg .row { text-anchor: end; }
svg .caption { text-anchor: start; }
svg rect { fill: var(--paper); stroke: var(--rule); stroke-width: .6; }
svg .outline { fill: none; stroke: var(--ink); stroke-width: 2.5; }
svg .c0 { fill: var(--c0); } svg .c1 { fill: var(--c1); }
svg .c2 { fill: var(--c2); } svg .c3 { fill: var(--c3); }
svg .c4 { fill: var(--c4); } svg .c5 { fill: var(--c5); }
svg .c6 { fill: var(--c6); } svg .c7 { fill: var(--c7); }
)";
}

void detail::printEscaped(StringRef text, llvm::raw_ostream &os) {
  llvm::printHTMLEscaped(llvm::json::isUTF8(text)
                             ? makePrintable(text)
                             : makePrintable(llvm::json::fixUTF8(text)),
                         os);
}

PictureFrame::PictureFrame(const Picture &picture) {
  int64_t numRows = picture.getNumRows();
  left = int64_t(picture.getRowName(numRows - 1).size() + 1) * kCharWidth;
  top = kLineHeight;
  cellHeight = numRows <= 32 ? 24 : 14;
  cellWidth = std::max<int64_t>(picture.getColumnWidth(kCharWidth, 4),
                                picture.getNumColumns() <= 32 ? 24 : 6);
  width = left + picture.getNumColumns() * cellWidth + kCharWidth;
  height = top + numRows * cellHeight + 2;
}

/// Prints `text` centred on the height `y`.
static void printLabel(StringRef text, int64_t x, int64_t y, StringRef style,
                       llvm::raw_ostream &os) {
  os << "<text x=\"" << x << "\" y=\"" << y + 4;
  if (!style.empty())
    os << "\" class=\"" << style;
  os << "\">";
  printEscaped(text, os);
  os << "</text>\n";
}

static void printRulers(const Picture &picture, const PictureFrame &frame,
                        llvm::raw_ostream &os) {
  int64_t numColumns = picture.getNumColumns();
  size_t nameWidth = (std::to_string(numColumns - 1).size() + 1) * kCharWidth;
  auto step =
      int64_t(llvm::PowerOf2Ceil(llvm::divideCeil(nameWidth, frame.cellWidth)));
  for (int64_t column = 0; column < numColumns; column += step)
    printLabel(std::to_string(column),
               frame.left + column * frame.cellWidth + frame.cellWidth / 2,
               frame.top / 2, "", os);
  for (int64_t row = 0; row < picture.getNumRows(); ++row)
    printLabel(picture.getRowName(row), frame.left - 4,
               frame.top + row * frame.cellHeight + frame.cellHeight / 2, "row",
               os);
}

/// The most rows of one block, so that its label is never far from a cell.
constexpr int64_t kMaxBlockRows = 16;

/// The rows that the run of `length` cells at `cell` goes on for.
static int64_t getBlockHeight(const Picture &picture, int64_t cell,
                              int64_t length) {
  int64_t numColumns = picture.getNumColumns(), height = 1;
  for (int64_t below = cell + numColumns;
       height < kMaxBlockRows && below < int64_t(picture.cells.size());
       below += numColumns, ++height) {
    bool startsRun = below % numColumns == 0 ||
                     picture.cells[below - 1] != picture.cells[below];
    if (!startsRun || picture.cells[below] != picture.cells[cell] ||
        picture.getRunLength(below) != length)
      break;
  }
  return height;
}

void detail::printShapes(const Picture &picture, const PictureFrame &frame,
                         llvm::raw_ostream &os) {
  printRulers(picture, frame, os);
  int64_t numColumns = picture.getNumColumns(), end = picture.cells.size();
  llvm::BitVector isDrawn(end);
  for (int64_t cell = 0, length; cell < end; cell += length) {
    length = picture.getRunLength(cell);
    if (isDrawn[cell])
      continue;
    int64_t rows = getBlockHeight(picture, cell, length);
    for (int64_t row = 0; row < rows; ++row)
      isDrawn.set(cell + row * numColumns);

    int64_t x = frame.left + cell % numColumns * frame.cellWidth;
    int64_t y = frame.top + cell / numColumns * frame.cellHeight;
    int64_t width = length * frame.cellWidth, height = rows * frame.cellHeight;
    os << "<rect x=\"" << x << "\" y=\"" << y << "\" width=\"" << width
       << "\" height=\"" << height;
    if (std::optional<uint8_t> colour = picture.cells[cell].colour)
      os << "\" class=\"c" << unsigned(*colour);
    os << "\"/>";
    printLabel(picture.cells[cell].label, x + width / 2, y + height / 2, "",
               os);
  }
  for (const Picture::Outline &outline : picture.outlines)
    os << formatv("<rect x=\"{0}\" y=\"{1}\" width=\"{2}\" height=\"{3}\" "
                  "class=\"outline\"/>\n",
                  frame.left + outline.column * frame.cellWidth,
                  frame.top + outline.row * frame.cellHeight,
                  outline.numColumns * frame.cellWidth,
                  outline.numRows * frame.cellHeight);
}

Error tile::printSvg(const Document &document, llvm::raw_ostream &os) {
  SmallVector<std::pair<const Picture *, PictureFrame>> pictures;
  int64_t width = 0, height = 0;
  for (const Document::Block &block : document.blocks)
    if (const auto *picture = std::get_if<Picture>(&block)) {
      PictureFrame frame(*picture);
      pictures.emplace_back(picture, frame);
      width = std::max({width, frame.width,
                        int64_t(picture->caption.size() + 1) * kCharWidth});
      height += kLineHeight + frame.height;
    }
  if (pictures.empty())
    return makeError("this answer has no picture to print as SVG; use text, "
                     "json or html");

  os << formatv("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" "
                "height=\"{1}\" viewBox=\"0 0 {0} {1}\">\n<title>",
                width, height);
  printEscaped(document.title, os);
  os << "</title>\n<style>" << getPictureStyle() << "</style>\n"
     << "<rect width=\"100%\" height=\"100%\" style=\"stroke:none\"/>\n";
  int64_t top = kLineHeight;
  for (auto [picture, frame] : pictures) {
    os << "<g transform=\"translate(0 " << top << ")\">\n";
    printLabel(picture->caption, 4, -kLineHeight / 2, "caption", os);
    printShapes(*picture, frame, os);
    os << "</g>\n";
    top += kLineHeight + frame.height;
  }
  os << "</svg>\n";
  return Error::success();
}

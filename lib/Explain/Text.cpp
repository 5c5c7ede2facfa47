//===- Text.cpp - Documents for a terminal --------------------------------===//

#include "tile/Explain/Document.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;

constexpr size_t kTextWidth = 100;

namespace {

class TextPrinter {
public:
  TextPrinter(llvm::raw_ostream &os, TerminalStyle style)
      : os(os), style(style) {}

  void operator()(const Document::Heading &heading);
  void operator()(const Document::Paragraph &paragraph);
  void operator()(const Document::Listing &listing);
  void operator()(const Document::Table &table);
  void operator()(const Picture &picture);

private:
  void printPanel(const Picture &picture, int64_t first, int64_t end,
                  int64_t width, size_t nameWidth);
  void printRun(const Picture::Cell &cell, size_t width);

  llvm::raw_ostream &os;
  TerminalStyle style;
};

} // namespace

void TextPrinter::operator()(const Document::Heading &heading) {
  std::string text = makePrintable(heading.text);
  if (style.hasColours)
    os << "\033[1m" << text << "\033[0m\n";
  else
    os << "== " << text << "\n";
}

/// Takes a word off `text`. A layout is one word, so that it can be copied.
static StringRef takeWord(StringRef &text) {
  size_t end = 0;
  for (int depth = 0; end < text.size(); ++end) {
    StringRef rest = text.drop_front(end);
    depth += int(rest.front() == '<') - int(rest.front() == '>');
    if (rest.starts_with(" o "))
      end += 2;
    else if (rest.front() == ' ' && depth <= 0)
      break;
  }
  StringRef word = text.take_front(end);
  text = text.substr(end + 1);
  return word;
}

void TextPrinter::operator()(const Document::Paragraph &paragraph) {
  std::string text = makePrintable(paragraph.text);
  std::string line = paragraph.isBullet ? "- " : "";
  size_t indent = line.size();
  for (StringRef rest = text; !rest.empty();) {
    StringRef word = takeWord(rest);
    if (line.size() > indent && line.size() + word.size() >= kTextWidth)
      os << std::exchange(line, std::string(indent, ' ')) << "\n";
    line += (line.size() > indent ? " " : "") + word.str();
  }
  os << line << "\n";
}

void TextPrinter::operator()(const Document::Listing &listing) {
  std::string text = makePrintable(listing.text);
  for (StringRef line : llvm::split(text, '\n'))
    os.indent(4) << line << "\n";
}

void TextPrinter::operator()(const Document::Table &table) {
  SmallVector<size_t> widths;
  auto measure = [&](const Document::Row &row) {
    widths.resize(std::max(widths.size(), row.size()));
    for (auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, cell.size());
  };
  auto print = [&](const Document::Row &row) {
    std::string line;
    for (auto [width, cell] : llvm::zip(widths, row))
      line += "  " + cell + std::string(width - cell.size(), ' ');
    if (!row.empty())
      os << makePrintable(StringRef(line).rtrim()) << "\n";
  };
  measure(table.header);
  llvm::for_each(table.rows, measure);
  print(table.header);
  llvm::for_each(table.rows, print);
}

void TextPrinter::printRun(const Picture::Cell &cell, size_t width) {
  // Light backgrounds under black text suit light and dark terminals alike.
  constexpr std::array<int, kNumColours> kBackgrounds = {153, 223, 157, 218,
                                                         229, 183, 159, 251};
  os << "|";
  bool isColoured = style.hasColours && cell.colour;
  if (isColoured)
    os << "\033[38;5;16;48;5;" << kBackgrounds[*cell.colour] << "m";
  os << llvm::left_justify(StringRef(cell.label).take_front(width - 1),
                           width - 1);
  if (isColoured)
    os << "\033[0m";
}

void TextPrinter::printPanel(const Picture &picture, int64_t first, int64_t end,
                             int64_t width, size_t nameWidth) {
  auto nameSize = int64_t(std::to_string(end - 1).size());
  auto step =
      int64_t(llvm::PowerOf2Ceil(llvm::divideCeil(nameSize + 1, width)));
  std::string ruler;
  for (int64_t column = first; column < end; column += step) {
    ruler.resize(nameWidth + 2 + (column - first) * width, ' ');
    ruler += std::to_string(column);
  }
  os << ruler << "\n";
  for (int64_t row = 0; row < picture.getNumRows(); ++row) {
    os << llvm::right_justify(picture.getRowName(row), nameWidth) << " ";
    for (int64_t column = first; column < end;) {
      int64_t cell = row * picture.getNumColumns() + column;
      int64_t length = std::min(picture.getRunLength(cell), end - column);
      printRun(picture.cells[cell], length * width);
      column += length;
    }
    os << "|\n";
  }
}

void TextPrinter::operator()(const Picture &picture) {
  (*this)(Document::Paragraph{picture.caption});
  int64_t width = picture.getColumnWidth(/*charWidth=*/1, /*margin=*/1);
  size_t nameWidth = picture.getRowName(picture.getNumRows() - 1).size();
  int64_t numColumns = picture.getNumColumns(), panel = numColumns;
  while (style.width && panel > 8 &&
         nameWidth + 2 + panel * width > style.width)
    panel = int64_t(llvm::PowerOf2Ceil(panel) / 2);
  for (int64_t first = 0; first < numColumns; first += panel)
    printPanel(picture, first, std::min(first + panel, numColumns), width,
               nameWidth);
}

static bool isBullet(const Document::Block &block) {
  const auto *paragraph = std::get_if<Document::Paragraph>(&block);
  return paragraph && paragraph->isBullet;
}

void tile::printText(const Document &document, llvm::raw_ostream &os,
                     TerminalStyle style) {
  TextPrinter printer(os, style);
  printer(Document::Paragraph{document.title});
  bool followsHeading = false;
  for (const Document::Block &block : document.blocks) {
    if (!followsHeading && !isBullet(block) &&
        !std::holds_alternative<Document::Listing>(block))
      os << "\n";
    std::visit(printer, block);
    followsHeading = std::holds_alternative<Document::Heading>(block);
  }
}

//===- Document.cpp - Building documents ----------------------------------===//

#include "tile/Explain/Document.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;

void Document::addHeading(const Twine &text) {
  blocks.emplace_back(Heading{text.str()});
}

void Document::addParagraph(const Twine &text) {
  blocks.emplace_back(Paragraph{text.str()});
}

void Document::addBullet(const Twine &text) {
  blocks.emplace_back(Paragraph{text.str(), /*isBullet=*/true});
}

void Document::addListing(const Twine &text) {
  blocks.emplace_back(Listing{text.str()});
}

void Document::addTable(Table table) { blocks.emplace_back(std::move(table)); }

void Document::addList(const Twine &introduction, ArrayRef<std::string> items) {
  if (!items.empty())
    addParagraph(introduction);
  for (const std::string &item : items)
    addBullet(item);
}

void Document::addPicture(Picture picture) {
  if (picture.cells.empty())
    return addParagraph("There is no picture of more than " +
                        Twine(kMaxPictureCells) + " elements.");
  blocks.emplace_back(std::move(picture));
}

std::string tile::countOf(int64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

std::string tile::joinIntegers(ArrayRef<int64_t> integers) {
  return formatv("{0}", llvm::make_range(integers.begin(), integers.end()));
}

std::string tile::printCoordinate(const TileShape &shape, Bits coordinate) {
  return "(" + joinIntegers(shape.unpack(coordinate)) + ")";
}

std::string tile::makePrintable(StringRef text) {
  std::string printable = text.str();
  for (char &c : printable)
    if (llvm::isASCII(c) && !llvm::isPrint(c) && c != '\n')
      c = llvm::isSpace(c) ? ' ' : '?';
  return printable;
}

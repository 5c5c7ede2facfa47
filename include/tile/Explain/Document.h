//===- Document.h - Text for a terminal or a page ---------------*- C++ -*-===//
//
// Explanations are written once, as a document, and printed in any format. All
// strings are plain text: only the printers know of markup, and they escape it.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_EXPLAIN_DOCUMENT_H
#define TILE_EXPLAIN_DOCUMENT_H

#include "tile/Explain/Picture.h"

#include "llvm/Support/JSON.h"

#include <variant>

namespace tile {

struct Document {
  struct Heading {
    std::string text;
  };
  struct Paragraph {
    std::string text;
    bool isBullet = false;
  };
  /// Lines that are never wrapped, so that they can be copied.
  struct Listing {
    std::string text;
  };
  using Row = std::vector<std::string>;
  struct Table {
    /// May be empty.
    Row header;
    std::vector<Row> rows;
  };
  using Block = std::variant<Heading, Paragraph, Listing, Table, Picture>;

  std::string title;
  std::vector<Block> blocks;

  void addHeading(const Twine &text);
  void addParagraph(const Twine &text);
  void addBullet(const Twine &text);
  void addListing(const Twine &text);
  void addTable(Table table);

  /// Adds `introduction` and a bullet for each item, unless there is none.
  void addList(const Twine &introduction, ArrayRef<std::string> items);

  /// Adds `picture`, or a remark if it is too large to have cells.
  void addPicture(Picture picture);
};

/// An answer for people, and the same for programs.
struct Explanation {
  Document document;
  llvm::json::Object json;
};

struct TerminalStyle {
  bool hasColours = false;
  /// Wider pictures are cut into panels. Zero is no limit.
  unsigned width = 0;
};

void printText(const Document &document, llvm::raw_ostream &os,
               TerminalStyle style = {});

/// One page that needs no other file.
void printHtml(const Document &document, llvm::raw_ostream &os);

/// The pictures alone, one under another. Fails if there is none.
Error printSvg(const Document &document, llvm::raw_ostream &os);

/// "1 lane" or "2 lanes".
std::string countOf(int64_t count, StringRef noun);

/// "3, 4, 5".
std::string joinIntegers(ArrayRef<int64_t> integers);

/// "(3, 4)".
std::string printCoordinate(const TileShape &shape, Bits coordinate);

/// `text` with every control character but the newline replaced, so that a
/// terminal only ever shows it.
std::string makePrintable(StringRef text);

} // namespace tile

#endif // TILE_EXPLAIN_DOCUMENT_H

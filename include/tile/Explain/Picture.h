//===- Picture.h - A tile as a labelled grid --------------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_PICTURE_H
#define TILE_EXPLAIN_PICTURE_H

#include "tile/Layout/CuteLayout.h"
#include "tile/Layout/SharedLayout.h"
#include "tile/Layout/ThreadLayout.h"

namespace tile {

/// Larger tiles are not drawn.
constexpr int64_t kMaxPictureCells = 1 << 18;

constexpr unsigned kNumColours = 8;

/// A grid with a cell for each element, in row-major order. The last dimension
/// runs across and all others run down. Neighbours with one label are drawn as
/// one block, and colour only ever repeats what the labels say.
struct Picture {
  struct Cell {
    std::string label;
    /// Below `kNumColours`.
    std::optional<uint8_t> colour;

    bool operator==(const Cell &other) const = default;
  };

  /// What pointing at a cell shows.
  struct Fact {
    std::string name;
    /// For each cell.
    std::vector<int64_t> values;
    /// Each, XORed into a value, gives a further one that holds as well.
    SmallVector<int64_t, 0> replicas;
  };

  /// A rectangle of cells.
  struct Outline {
    int64_t row, column, numRows, numColumns;
  };

  std::string caption;
  TileShape shape;
  /// Empty if the tile is too large.
  std::vector<Cell> cells;
  std::vector<Fact> facts;
  /// Drawn with a thick line, except in text.
  std::vector<Outline> outlines;

  int64_t getNumColumns() const {
    return shape.getRank() ? shape.getExtents().back() : 1;
  }
  int64_t getNumRows() const {
    return shape.getNumElements() / getNumColumns();
  }

  /// The leading indices of `row`, such as "1,17".
  std::string getRowName(int64_t row) const;

  /// How many cells of its row, from `cell` on, look the same.
  int64_t getRunLength(int64_t cell) const;

  /// The least width of a column at which every run has room for its label, at
  /// `charWidth` a character and `margin` beside it.
  int64_t getColumnWidth(int64_t charWidth, int64_t margin) const;
};

/// Labels each element with its thread. Addresses are those of `buffer`, or
/// else of a row-major one.
Picture drawThreads(const ThreadLayout &threads, unsigned elementBits,
                    const std::optional<SharedLayout> &buffer = {});

/// The same for the first `numRows` rows of a matrix, coloured by thread.
Picture drawFirstRows(const ThreadLayout &threads, unsigned elementBits,
                      int64_t numRows);

/// Labels each element with its offset, or a large buffer with its banks.
Picture drawBuffer(const SharedLayout &buffer, unsigned elementBits);

/// Labels each coordinate of `layout`, one dimension a mode, with its value.
Picture drawOffsets(const SwizzledLayout &layout);

/// Labels each element of a column-major `tile` with the first (thread, value)
/// that `layout` takes to it.
Picture drawThreadValues(const CuteLayout &layout, const TileShape &tile);

} // namespace tile

#endif // TILE_EXPLAIN_PICTURE_H

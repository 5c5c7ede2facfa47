//===- CuteTest.cpp - Tests of CuTe layouts -------------------------------===//

#include "tile/Layout/CuteAlgebra.h"
#include "tile/Layout/CuteConversion.h"
#include "tile/Layout/CuteText.h"
#include "tile/Layout/LayoutText.h"

#include "gtest/gtest.h"

#include <random>

using namespace tile;

static SwizzledLayout swizzled(StringRef text) {
  return llvm::cantFail(parseCuteLayout(text));
}

static CuteLayout plain(StringRef text) { return swizzled(text).layout; }

static CuteTiler tiler(StringRef text) {
  return llvm::cantFail(parseCuteOperand(text)).tiler;
}

template <typename Layout>
static std::string describe(Expected<Layout> layout) {
  return layout ? layout->str() : llvm::toString(layout.takeError());
}

template <typename Value>
static void expectError(Expected<Value> value, StringRef part) {
  ASSERT_FALSE(bool(value)) << part.str();
  std::string message = llvm::toString(value.takeError());
  EXPECT_TRUE(StringRef(message).contains(part)) << message;
}

TEST(CuteText, SpellingsAgree) {
  for (StringRef text :
       {"Sw<3,3,3> o _0 o (_8,_64):(_64,_1)",
        "\xEF\xBB\xBF\tS<3,3,3> o 0 o (8, 64) : (64, 1)\r\n",
        "Sw<3,4,3> o smem_ptr[16b](unset) o (_8,_64):(_64,_1)",
        "Sw<3,4,3>_smem_ptr[16b](0x7f3a00000400) o (_8,_64):(_64,_1):",
        "using Atom = decltype(composition(Swizzle<3, 3, 3>{}, "
        "Layout<Shape<_8, Int<64>>, Stride<_64, _1>>{}));",
        "cute::ComposedLayout<cute::Swizzle<3,3,3>, cute::C<0>, "
        "cute::Layout<cute::tuple<cute::_8,cute::_64>, LayoutRight>>",
        "SW_3_3_3 o 0 o (8,\u00A064):(64, 1) // from pycute",
        "!cute.composed_layout<\"S<3,3,3> o 0 o (8,64):(64,1)\">",
        "cute.make_composed_layout(cute.make_swizzle(3, 3, 3), 0, "
        "cute.make_layout((8, 64), stride=(64, 1)))",
        "Sw<3,3,3> o make_layout(make_shape(8, _64{}), make_stride(64, 1))"})
    EXPECT_EQ(describe(parseCuteLayout(text)), "Sw<3,3,3> o (8,64):(64,1)");
  EXPECT_EQ(plain("Layout<Shape<_1,_8>>").str(), "(1,8):(0,1)");
}

TEST(CuteText, FaultsArePlaced) {
  std::string deep(100, '(');
  for (auto [text, column] : {std::pair<StringRef, int>("(4,2):(1,4,8)", 6),
                              {"(4,0):(1,4)", 3},
                              {"(4,2:(1,4)", 10},
                              {"Sw<3,3,2> o 8:1", 7},
                              {"Shape<kM>", 6},
                              {"4:99999999999999999999", 2},
                              {"(65536,65536,65536,65536)", 0},
                              {"(8,?):(1,8)", 3},
                              {"(8,8):(1@0,1@1)", 7},
                              {"", 0},
                              {deep, 33}}) {
    int found = -1;
    llvm::handleAllErrors(parseCuteLayout(text).takeError(),
                          [&](const LayoutTextError &error) {
                            found = error.getPosition() - text.data();
                          });
    EXPECT_EQ(found, column) << text.str();
  }
}

TEST(CuteAlgebra, NamesTheFailedPrecondition) {
  expectError(compose(plain("(6,2):(1,7)"), plain("(3,2):(2,3)")),
              "gives 0, 2, 4, 3, 5, 8;");
  expectError(compose(plain("(4,4):(1,8)"), plain("2:6")),
              "stride divisibility");
  expectError(compose(plain("(4,4):(1,8)"), plain("6:1")),
              "shape divisibility");
  expectError(complement(plain("(4,2):(1,2)"), 16), "injectivity");
  expectError(getLeftInverse(plain("(2,2):(2,5)")), "left inverse");
  expectError(divide(plain("8:1"), tiler("(2,2)")), "rank condition");
  expectError(multiply(plain("16777216:1"), tiler("33554432:1")), "2^48");
}

TEST(CuteAlgebra, GroupsTiles) {
  CuteLayout layout = plain("(8,6,5):(1,8,48)");
  auto divided = [&](CuteGrouping grouping) {
    return describe(divide(layout, tiler("(4,3)"), grouping));
  };
  EXPECT_EQ(divided(CuteGrouping::Zipped), "((4,3),(2,2,5)):((1,8),(4,24,48))");
  EXPECT_EQ(divided(CuteGrouping::Tiled), "((4,3),2,2,5):((1,8),4,24,48)");
  EXPECT_EQ(divided(CuteGrouping::Flat), "(4,3,2,2,5):(1,8,4,24,48)");
  EXPECT_EQ(describe(multiplyRaked(plain("(2,2)"), plain("(3,4)"))),
            "((3,2),(4,2)):((4,1),(12,2))");
  EXPECT_EQ(describe(tileToShape(plain("(8,64):(64,1)"), {16, 128}, {1, 0})),
            "((8,2),(64,2)):((64,1024),(1,512))");
}

TEST(CuteAlgebra, ResultsAreRightOrRefused) {
  std::mt19937 random(1);
  auto draw = [&] {
    SmallVector<CuteLeaf> leaves(1 + random() % 3);
    for (CuteLeaf &leaf : leaves)
      leaf = {int64_t(1 + random() % 6), int64_t(random() % 14) - 1};
    return CuteLayout::getFlat(leaves);
  };
  unsigned numComposed = 0;
  for (unsigned trial = 0; trial < 5000; ++trial) {
    CuteLayout outer = draw(), inner = draw();
    CuteLayout inverse = getRightInverse(outer);
    for (int64_t index = 0; index < inverse.getSize(); ++index)
      ASSERT_EQ(outer.apply(inverse.apply(index)), index) << outer.str();
    std::optional<CuteLayout> both =
        llvm::expectedToOptional(compose(outer, inner));
    numComposed += both.has_value();
    for (int64_t index = 0; both && index < inner.getSize(); ++index)
      ASSERT_EQ(both->apply(index), outer.apply(inner.apply(index)))
          << outer.str() << " o " << inner.str();
  }
  EXPECT_GT(numComposed, 1000u);
}

/// Half of these have only powers of two, and a swizzle.
static SwizzledLayout drawLayout(std::mt19937 &random) {
  bool isBinary = random() % 2;
  SmallVector<CuteLeaf> leaves(1 + random() % 3);
  for (CuteLeaf &leaf : leaves)
    leaf = isBinary
               ? CuteLeaf{1 << random() % 4, (1 << random() % 7) / 2}
               : CuteLeaf{int64_t(1 + random() % 6), int64_t(random() % 13)};
  int bits = isBinary ? 1 + int(random() % 2) : 0;
  int shift = (bits + int(random() % 2)) * (random() % 4 ? 1 : -1);
  return {CuteLayout::getFlat(leaves), {bits, int(random() % 2), shift}};
}

TEST(CuteAlgebra, InversesAreRightOrRefused) {
  std::mt19937 random(2);
  unsigned numSwizzled = 0;
  for (unsigned trial = 0; trial < 20000; ++trial) {
    SwizzledLayout layout = drawLayout(random);
    int64_t size = layout.layout.getSize();
    auto right = llvm::expectedToOptional(getRightInverse(layout));
    for (int64_t i = 0; right && i < right->layout.getSize(); ++i) {
      ASSERT_LT(right->apply(i), size) << layout.str();
      ASSERT_EQ(layout.apply(right->apply(i)), i) << layout.str();
    }
    auto left = llvm::expectedToOptional(getLeftInverse(layout));
    for (int64_t i = 0; left && i < size; ++i) {
      int64_t index = left->apply(layout.apply(i));
      ASSERT_LT(index, size) << layout.str();
      ASSERT_EQ(layout.apply(index), layout.apply(i)) << layout.str();
    }
    numSwizzled += left && right && !left->isPlain() && !right->isPlain();
  }
  EXPECT_GT(numSwizzled, 100u);
}

TEST(CuteAlgebra, SwizzlesMoveRightlyOrAreRefused) {
  std::mt19937 random(3);
  unsigned numMoved = 0;
  for (unsigned trial = 0; trial < 20000; ++trial) {
    CuteLayout outer = drawLayout(random).layout;
    SwizzledLayout inner = drawLayout(random);
    auto both = llvm::expectedToOptional(compose(outer, inner));
    numMoved += both && !both->isPlain();
    for (int64_t i = 0; both && i < inner.layout.getSize(); ++i)
      ASSERT_EQ(both->apply(i), outer.apply(inner.apply(i)))
          << outer.str() << " o " << inner.str();
  }
  EXPECT_GT(numMoved, 1000u);

  // These are too large to check index by index.
  EXPECT_EQ(describe(getRightInverse(swizzled("Sw<3,3,3> o (4096,64):(64,1)"))),
            "Sw<3,0,-15> o (64,4096):(4096,1)");
  expectError(
      compose(plain("(131072,2):(1,1)"), swizzled("Sw<1,0,1> o 262144:1")),
      "cannot move");
}

TEST(CuteAlgebra, TilingsAreRightOrRefused) {
  std::mt19937 random(4);
  unsigned numDivided = 0, numMultiplied = 0;
  for (unsigned trial = 0; trial < 10000; ++trial) {
    CuteLayout layout = drawLayout(random).layout;
    CuteLayout tile = drawLayout(random).layout;
    SCOPED_TRACE(layout.str() + " by " + tile.str());
    int64_t size = layout.getSize();
    if (auto tiles = llvm::expectedToOptional(divide(layout, {tile}))) {
      ++numDivided;
      CuteLayout indices =
          CuteLayout::getTuple({tile, llvm::cantFail(complement(tile, size))});
      ASSERT_GE(tiles->getSize(), indices.getSize());
      for (int64_t i = 0; i < indices.getSize(); ++i) {
        int64_t index = indices.apply(i);
        ASSERT_TRUE(index >= size || tiles->apply(i) == layout.apply(index));
      }
    }
    if (auto copies = llvm::expectedToOptional(multiply(layout, {tile}))) {
      ++numMultiplied;
      CuteLayout starts =
          llvm::cantFail(complement(layout, size * tile.getCosize()));
      for (int64_t i = 0; i < tile.getSize(); ++i)
        ASSERT_EQ((*copies)[1].apply(i), starts.apply(tile.apply(i)));
    }
  }
  EXPECT_GT(numDivided, 1000u);
  EXPECT_GT(numMultiplied, 1000u);
}

static int64_t getOffset(const SwizzledLayout &cute, int64_t row, int64_t col) {
  return cute.apply(row + cute.layout[0].getSize() * col);
}

TEST(CuteConversion, BuffersFollowTileToShape) {
  struct Case {
    StringRef atom;
    int64_t rows, columns;
  };
  for (auto [text, rows, columns] : {Case{"Sw<3,3,3> o (8,64):(64,1)", 64, 128},
                                     {"Sw<3,3,3> o (32,32):(32,1)", 96, 96},
                                     {"Sw<3,3,3> o (64,8):(1,64)", 192, 24},
                                     {"Sw<3,3,3> o (4,64):(64,1)", 12, 64},
                                     {"Sw<2,0,-2> o (4,4):(4,1)", 7, 11},
                                     {"(8,64):(72,1)", 24, 128},
                                     {"(32,32):(33,1)", 32, 16},
                                     {"(8,96):(96,1)", 16, 96},
                                     {"(8,(8,8)):(8,(1,64))", 16, 64}}) {
    SCOPED_TRACE(text.str());
    SwizzledLayout tiled = swizzled(text);
    TileShape shape({rows, columns});
    SharedLayout shared = llvm::cantFail(toSharedLayout(tiled, shape));
    tiled.layout = llvm::cantFail(tileToShape(tiled.layout, {rows, columns}));
    SwizzledLayout back = llvm::cantFail(toCuteLayout(shared));
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t column = 0; column < columns; ++column) {
        int64_t offset = getOffset(tiled, row, column);
        ASSERT_EQ(shared.getOffset(shape.pack({row, column})), offset);
        ASSERT_EQ(getOffset(back, row, column), offset);
      }
  }
}

TEST(CuteConversion, LargeAtomsAreCut) {
  for (const TileShape &shape : {TileShape({4, 128}), TileShape({16, 32})}) {
    SharedLayout shared = llvm::cantFail(
        toSharedLayout(swizzled("Sw<3,3,3> o (8,64):(64,1)"), shape));
    EXPECT_EQ(shared.getSize(), shape.getNumElements());
  }
}

TEST(CuteConversion, RefusesWhatABufferCannotHold) {
  auto convert = [](StringRef atom) {
    return toSharedLayout(swizzled(atom), TileShape({8, 96}));
  };
  expectError(convert("(8,96):(104,1)"), "padding after a power of two");
  expectError(convert("(8,32):(0,1)"), "an offset of its own");
  expectError(convert("Sw<3,3,3> o (8,32):(40,1)"), "a swizzle or padding");
  expectError(convert("Sw<3,3,3> o (8,96):(96,1)"), "blocks of 512");
}

TEST(CuteConversion, ThreadLayoutsRoundTrip) {
  TileShape shape({16, 16});
  SwizzledLayout operand = swizzled("((4,8),(2,2,2)):((32,1),(16,8,128))");
  ThreadLayout layout = llvm::cantFail(toThreadLayout(operand, shape));
  EXPECT_EQ(layout.lanes.apply(5), shape.pack({1, 2}));
  EXPECT_EQ(layout.registers.apply(6), shape.pack({8, 8}));
  EXPECT_EQ(describe(toCuteLayout(layout)), operand.str());
  expectError(toThreadLayout(operand, TileShape({16, 32})), "0 to 511");
}

//===- Derivation.cpp - A tiled copy, step by step ------------------------===//

#include "tile/Explain/Derivation.h"

#include "tile/Explain/Diagnosis.h"
#include "tile/Explain/Show.h"
#include "tile/Layout/CuteAlgebra.h"
#include "tile/Layout/CuteConversion.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
namespace json = llvm::json;

using Addresses = std::vector<std::vector<CopyAddress>>;

namespace {

class Derivation {
public:
  Derivation(const CopyRequest &request, TiledCopy copy);

  Expected<Explanation> explain() &&;

private:
  void addStep(const Twine &title) {
    answer.document.addHeading("Step " + Twine(++numSteps) + ": " + title);
  }
  void addReference();
  void addAtom();
  void addOtherSide();
  Error addAddresses();
  void addLanes(const Addresses &addresses);
  Expected<TileAccess> getAccess() const;
  void addLayoutsJson();

  const CopyRequest &request;
  TiledCopy copy;
  SharedInstruction instruction;
  /// The side that is in shared memory, and its name.
  TiledValues shared;
  StringRef sharedName;
  /// The dimension along which the values of an instruction run.
  unsigned runDim = 1;
  SwizzledLayout buffer;
  TileShape shape;

  Explanation answer;
  unsigned numSteps = 0;
};

} // namespace

Derivation::Derivation(const CopyRequest &request, TiledCopy tiled)
    : request(request), copy(std::move(tiled)) {
  using enum SharedInstruction;
  instruction =
      copy.atom.instruction.value_or(request.readsShared ? Load : Store);
  bool reads = instruction == Load || instruction == LoadMatrix;
  shared = reads ? copy.source : copy.destination;
  sharedName = reads ? "source" : "destination";
  if (shared.getNumValues() > 1 && shared.getCoordinate(0, 1)[1] == 0)
    runDim = 0;

  Dims extents(shared.tile.getExtents());
  if (request.buffer) {
    buffer = *request.buffer;
    // Further modes count stages.
    buffer.layout =
        CuteLayout::getTuple(buffer.layout.getModes().take_front(2).vec());
    for (auto [extent, mode] : llvm::zip(extents, buffer.layout.getModes()))
      extent = std::max(extent, mode.getSize());
  }
  shape = request.shape.value_or(llvm::errorToBool(TileShape::verify(extents))
                                     ? shared.tile
                                     : TileShape(extents));
  if (!request.buffer && shape.getRank() == 2)
    buffer.layout =
        CuteLayout::getFlat({{shape[0], runDim == 1 ? shape[1] : 1},
                             {shape[1], runDim == 1 ? 1 : shape[0]}});
}

void Derivation::addReference() {
  const TiledValues &reference = copy.reference;
  addStep("where each thread's values belong");
  answer.document.addParagraph(
      formatv("The copy is built from {0}. That takes (thread, value) to the "
              "index row + {1} * column of a {2} tile:",
              request.origin, reference.tile[0], reference.tile.str()));
  answer.document.addListing("reference = " +
                             coalesceModes(reference.layout).str());
  answer.document.addPicture(
      drawThreadValues(reference.layout, reference.tile));
}

void Derivation::addAtom() {
  Document &document = answer.document;
  const CopyAtom &atom = copy.atom;
  addStep("what one instruction does");
  if (atom.source == atom.destination)
    return document.addParagraph(
        formatv("In {0} each thread moves {1} of its own, so the source and "
                "the destination both have the reference layout.",
                atom.name, countOf(atom.source.getSize(), "value")));

  document.addParagraph(formatv(
      "{0} moves elements between lanes. It knows nothing of the tile: it only "
      "numbers its elements from 0 to {1}, and gives the number of each (lane, "
      "value) on either side.",
      atom.name, atom.source.getCosize() - 1));
  document.addListing("atom source      = " + atom.source.str() +
                      "\natom destination = " + atom.destination.str());

  StringRef registers = atom.isSpecifiedBySource() ? "source" : "destination";
  addStep("from an element's number to its register");
  document.addParagraph(
      formatv("The registers are the atom's {0}, and step 1 says what they "
              "hold. The inverse of that side takes an element's number to "
              "lane + {1} * value:",
              registers, kWarpSize));
  document.addListing("inverse = right_inverse(atom " + registers +
                      ") = " + copy.inverse.str());
  addOtherSide();
}

void Derivation::addOtherSide() {
  Document &document = answer.document;
  addStep("from a lane's row to the tile");
  document.addParagraph(
      formatv("Follow each (lane, value) of the {0} to its number, on to its "
              "register, and on to the tile:",
              sharedName));
  document.addListing(formatv("inverse o atom {0}             = {1}\n"
                              "reference o inverse o atom {0} = {2}",
                              sharedName, copy.toReference.str(),
                              coalesceModes(shared.layout).str()));
  document.addPicture(drawThreadValues(shared.layout, shared.tile));
}

/// The index along `dim` of a thread's first element, as in "8 * (l / 16)".
static std::optional<std::string> getFormula(const TiledValues &side,
                                             unsigned dim) {
  SmallVector<CuteLeaf> leaves;
  for (int64_t lane = 1; lane < side.getNumThreads(); lane *= 2)
    leaves.push_back({2, side.getCoordinate(lane, 0)[dim]});
  CuteLayout index = coalesce(CuteLayout::getFlat(leaves));
  for (int64_t thread = 0; thread < side.getNumThreads(); ++thread)
    if (index.apply(thread) != side.getCoordinate(thread, 0)[dim])
      return std::nullopt;

  SmallVector<std::string> terms;
  int64_t place = 1;
  for (auto [size, stride] : index.getLeaves()) {
    std::string term = side.getNumThreads() > kWarpSize ? "t" : "l";
    if (place > 1)
      term += " / " + std::to_string(place);
    place *= size;
    if (place < side.getNumThreads())
      term += " % " + std::to_string(size);
    if (stride > 0)
      terms.push_back(stride == 1 ? term
                                  : formatv("{0} * ({1})", stride, term).str());
  }
  return terms.empty() ? "0" : llvm::join(terms, " + ");
}

void Derivation::addLanes(const Addresses &addresses) {
  const CopyAtom &atom = copy.atom;
  bool isMatrix = atom.source != atom.destination;
  const CuteLayout &rows =
      atom.isSpecifiedBySource() ? atom.destination : atom.source;
  Document::Table table = {{"lane", "(row, column)", "byte address", "bank"}};
  if (isMatrix)
    table.header.insert(table.header.begin() + 1,
                        {"element number", "is in (lane, value)"});
  for (auto [lane, list] :
       llvm::enumerate(ArrayRef(addresses).take_front(kWarpSize))) {
    Document::Row &row = table.rows.emplace_back();
    row.push_back(std::to_string(lane));
    if (isMatrix) {
      int64_t number = rows[0].apply(int64_t(lane));
      int64_t holder = copy.inverse.apply(number);
      llvm::append_values(
          row, std::to_string(number),
          formatv("({0}, {1})", holder % kWarpSize, holder / kWarpSize).str());
    }
    auto [coordinate, byte] = list.front();
    llvm::append_values(row, "(" + joinIntegers(coordinate) + ")",
                        std::to_string(byte),
                        std::to_string(byte / kBankBytes % kNumBanks));
  }
  answer.document.addTable(std::move(table));
}

Expected<TileAccess> Derivation::getAccess() const {
  Expected<ThreadLayout> threads = repeatThreads(shared, shape);
  if (!threads)
    return threads.takeError();
  Expected<SharedLayout> layout = toSharedLayout(buffer, shape);
  if (!layout)
    return layout.takeError();
  unsigned bits = request.dtype.bits;
  TileAccess access = TileAccess::getVectors(
      instruction, *threads, llvm::Log2_64(shared.layout[1][0].getSize()),
      SharedView::getWhole(*layout, bits));
  if (access.isCopy())
    if (Error error = getPitchedView(shape, bits, runDim, request.pitchBytes)
                          .moveInto(access.source))
      return error;
  return access;
}

Error Derivation::addAddresses() {
  Expected<Addresses> addresses =
      getCopyAddresses(shared, buffer, shape, request.dtype.bits);
  if (!addresses && request.buffer)
    return addresses.takeError();
  Document &document = answer.document;
  addStep("from the tile to addresses");
  if (!addresses) {
    document.addParagraph("A dense buffer does not suit this copy: " +
                          llvm::toString(addresses.takeError()) + ".");
    return Error::success();
  }

  std::optional<std::string> row = getFormula(shared, 0);
  std::optional<std::string> column = getFormula(shared, 1);
  if (row && column)
    document.addParagraph(
        formatv("{0} points at row {1}, column {2}.",
                shared.getNumThreads() > kWarpSize ? "Thread t" : "Lane l",
                *row, *column));
  if (!buffer.swizzle.isIdentity())
    document.addParagraph(describeUnit(buffer.swizzle, request.dtype.bits));
  document.addParagraph(formatv(
      "In a {0} buffer laid out as {1}{2}, a thread needs {3}. These are the "
      "addresses of the first warp's first:",
      shape.str(), buffer.str(),
      request.buffer ? "" : " (--shared gives another)",
      countOf(int64_t(addresses->front().size()), "instruction")));
  addLanes(*addresses);

  json::Array bytes, coordinates;
  for (ArrayRef<CopyAddress> list : *addresses) {
    bytes.push_back(json::Array(
        llvm::map_range(list, [](const CopyAddress &a) { return a.byte; })));
    coordinates.push_back(
        json::Array(llvm::map_range(list, [](const CopyAddress &a) {
          return json::Value(json::Array(a.coordinate));
        })));
  }
  answer.json["smem_byte_addresses"] = std::move(bytes);
  answer.json["smem_coords"] = std::move(coordinates);

  document.addHeading("Cost");
  if (Expected<TileAccess> access = getAccess()) {
    Diagnosis diagnosis = diagnose(*access);
    diagnosis.describe(document);
    answer.json["cost"] = diagnosis.toJson();
  } else {
    document.addParagraph("Not counted: " + llvm::toString(access.takeError()) +
                          ".");
  }
  return Error::success();
}

static json::Array getCoordinatesJson(const TiledValues &side) {
  json::Array threads;
  for (int64_t thread = 0; thread < side.getNumThreads(); ++thread) {
    json::Array values;
    for (int64_t value = 0; value < side.getNumValues(); ++value)
      values.push_back(json::Array(side.getCoordinate(thread, value)));
    threads.push_back(std::move(values));
  }
  return threads;
}

void Derivation::addLayoutsJson() {
  answer.json =
      json::Object{{"tile", json::Array(shared.tile.getExtents())},
                   {"threads", shared.getNumThreads()},
                   {"values", copy.reference.getNumValues()},
                   {"bytes_per_access",
                    shared.layout[1][0].getSize() * request.dtype.bits / 8},
                   {"atom_src", copy.atom.source.str()},
                   {"atom_dst", copy.atom.destination.str()},
                   {"ref_tv", coalesceModes(copy.reference.layout).str()},
                   {"src_tv", coalesceModes(copy.source.layout).str()},
                   {"dst_tv", coalesceModes(copy.destination.layout).str()},
                   {"src_coords", getCoordinatesJson(copy.source)},
                   {"dst_coords", getCoordinatesJson(copy.destination)}};
}

Expected<Explanation> Derivation::explain() && {
  answer.document.title = formatv("{0} of {1}, for {2}", copy.atom.name,
                                  request.dtype.name, request.origin);
  addLayoutsJson();
  addReference();
  addAtom();
  if (Error error = addAddresses())
    return error;
  answer.document.addHeading("Result");
  answer.document.addParagraph("The " + sharedName +
                               "'s (thread, value) layout is");
  answer.document.addListing(coalesceModes(shared.layout).str());
  return std::move(answer);
}

Expected<Explanation> tile::explainTiledCopy(const CopyRequest &request) {
  Expected<TiledCopy> copy = TiledCopy::get(request.atom, request.reference);
  if (!copy)
    return copy.takeError();
  return Derivation(request, std::move(*copy)).explain();
}

//===- AccessList.cpp - Accesses given as addresses -----------------------===//

#include "tile/Explain/Accesses.h"
#include "tile/Explain/Diagnosis.h"
#include "tile/Layout/LayoutText.h"

#include "tile/Layout/PlainText.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;
namespace json = llvm::json;
using enum SharedInstruction;

/// The JSON parser recurses, so it must not see deeper brackets.
constexpr int kMaxJsonDepth = 64;

std::optional<SharedInstruction> tile::parseInstruction(StringRef name) {
  for (SharedInstruction instruction :
       {Load, Store, LoadMatrix, StoreMatrix, CpAsyncCa, CpAsyncCg})
    if (StringRef rest = name;
        rest.consume_front(getMnemonic(instruction)) &&
        (rest.empty() || rest.starts_with('.') || rest.starts_with("::cta")))
      return instruction;
  return std::nullopt;
}

namespace {

class LineReader {
public:
  LineReader(StringRef line, const Target &target)
      : line(line), target(target) {}

  Expected<ListedAccess> read();

private:
  Error parse();
  Error readInstruction();
  Error readAddresses(StringRef key, LaneAddresses &addresses);

  /// An error at the member `key`, or at the line if it has none.
  Error failAt(StringRef key, const Twine &message) const {
    size_t at = line.find(("\"" + key + "\"").str());
    return llvm::make_error<LayoutTextError>(
        line.data() + (at == StringRef::npos ? 0 : at), message);
  }

  StringRef line;
  const Target &target;
  json::Object object;
  WarpAccess access;
};

} // namespace

Error LineReader::parse() {
  int depth = 0;
  bool isInString = false;
  for (size_t at = 0; at < line.size(); ++at) {
    char c = line[at];
    at += c == '\\';
    isInString ^= c == '"';
    if (!isInString)
      depth += int(c == '[' || c == '{') - int(c == ']' || c == '}');
    if (depth > kMaxJsonDepth)
      return errorAt(line.data() + at,
                     "expected at most {0} levels of brackets", kMaxJsonDepth);
  }

  Expected<json::Value> value = json::parse(line);
  if (!value) {
    // The parser writes "[1:7, byte=7]: Expected ...", counting from 1.
    std::string message = llvm::toString(value.takeError());
    StringRef rest = StringRef(message).split("byte=").second;
    size_t column = 1;
    rest.consumeInteger(10, column);
    return llvm::make_error<LayoutTextError>(
        line.data() + std::clamp<size_t>(column, 1, line.size()) - 1,
        "expected one JSON object a line: " + rest.ltrim("]: "));
  }
  if (!value->getAsObject())
    return failAt("", "expected one JSON object a line");
  object = std::move(*value->getAsObject());
  return Error::success();
}

Error LineReader::readInstruction() {
  StringRef name = object.getString("instr").value_or("");
  std::optional<SharedInstruction> instruction = parseInstruction(name);
  if (!instruction)
    return failAt("instr", "expected \"instr\" to be ld.shared, st.shared, "
                           "ldmatrix.xN, stmatrix.xN, cp.async.ca or "
                           "cp.async.cg, got '" +
                               name + "'");
  access.instruction = *instruction;
  if (instruction == StoreMatrix && !target.hasStmatrix())
    return failAt("instr", target.name + " lacks stmatrix; use sm_90a");

  int64_t least = instruction == CpAsyncCa ? 4 : 1;
  if (instruction == LoadMatrix || instruction == StoreMatrix) {
    StringRef count = name.split(".x").second.split('.').first;
    if (count != "1" && count != "2" && count != "4")
      return failAt("instr", "expected .x1, .x2 or .x4 in '" + name + "'");
    access.activeLanes = getMatrixLanes(count.front() - '0');
    least = 16;
  } else if (instruction == CpAsyncCg) {
    least = 16;
  }
  int64_t bytes = object.getInteger("bytes").value_or(0);
  if (bytes < least || bytes > 16 || !llvm::isPowerOf2_64(bytes))
    return failAt("bytes",
                  formatv("expected \"bytes\" of {0} to be {1}16", name,
                          least == 16 ? ""
                                      : "a power of two from " +
                                            std::to_string(least) + " to "));
  access.bytes = bytes;
  return Error::success();
}

Error LineReader::readAddresses(StringRef key, LaneAddresses &addresses) {
  const json::Array *list = object.getArray(key);
  auto needed = size_t(llvm::bit_width(access.activeLanes));
  if (!list || list->size() < needed || list->size() > kWarpSize)
    return failAt(key, formatv("expected \"{0}\" to list an address for each "
                               "of {1} lanes, got {2}",
                               key, needed, list ? list->size() : 0));
  for (auto [lane, value] : llvm::enumerate(*list)) {
    if (value.kind() == json::Value::Null)
      access.activeLanes &= ~bit(lane);
    if (!(access.activeLanes & bit(lane)))
      continue;
    int64_t address = value.getAsInteger().value_or(-1);
    if (address < 0 || address % access.bytes != 0)
      return failAt(key, formatv("expected the {0} address of lane {1} to be a "
                                 "multiple of {2} from 0 on, got {3}",
                                 key, lane, access.bytes, value));
    addresses[lane] = address;
  }
  return Error::success();
}

Expected<ListedAccess> LineReader::read() {
  if (Error error = parse())
    return error;
  if (Error error = readInstruction())
    return error;
  if (Error error = readAddresses("shared", access.shared))
    return error;
  if (access.instruction == CpAsyncCa || access.instruction == CpAsyncCg)
    if (Error error = readAddresses("global", access.global))
      return error;
  const json::Value *id = object.get("id");
  return ListedAccess{id ? *id : nullptr, access};
}

Expected<std::vector<ListedAccess>> tile::readAccessList(StringRef text,
                                                         const Target &target) {
  std::vector<ListedAccess> list;
  for (StringRef line : llvm::split(text, '\n'))
    if (!dropSpaces(line).empty())
      if (Error error = LineReader(trimSpaces(line), target)
                            .read()
                            .moveInto(list.emplace_back()))
        return error;
  return list;
}

json::Object tile::getAccessJson(const ListedAccess &listed) {
  Wavefronts cost = countWavefronts(listed.access);
  Collision collision = findCollision(listed.access);
  return json::Object{{"id", listed.id},
                      {"wavefronts", cost.actual},
                      {"ideal_wavefronts", cost.ideal},
                      {"estimate", listed.access.instruction == CpAsyncCg},
                      {"side", getName(collision.side)},
                      {"lanes", json::Array(collision.lanes)}};
}

Document tile::describeAccessList(ArrayRef<ListedAccess> list) {
  Document document = {"The shared wavefronts of one warp"};
  Document::Table table = {
      {"id", "instruction", "bytes", "wavefronts", "ideal", "why"}};
  for (const auto &[id, access] : list) {
    Wavefronts cost = countWavefronts(access);
    table.rows.push_back(
        {id.getAsString() ? id.getAsString()->str() : formatv("{0}", id).str(),
         getMnemonic(access.instruction).str(), std::to_string(access.bytes),
         std::to_string(cost.actual) +
             (access.instruction == CpAsyncCg ? " (estimate)" : ""),
         std::to_string(cost.ideal), findCollision(access).reason});
  }
  document.addTable(std::move(table));
  return document;
}

//===- Layouts.cpp - Questions about layouts from Python ------------------===//
//
// A request is a JSON object whose "question" is one of these:
//
//   show        one layout, and perhaps an "element" or a "thread"
//   transpose   one layout of threads, and an "order"
//   convert     two layouts of threads
//   load, store a layout of threads, and one of a buffer
//   cute        a "function", and its "operands" as text
//
// Each of its "layouts" has a "text", a "shape" or null, and "thread_value".
// The answer has the request's "format": json, html, svg or text.
//
//===----------------------------------------------------------------------===//

#include "Calls.h"
#include "tile/Explain/Accesses.h"
#include "tile/Explain/CuteCalculator.h"
#include "tile/Explain/Plans.h"
#include "tile/Explain/Show.h"
#include "tile/Layout/LayoutText.h"

using namespace tile;
using namespace tile::python;
namespace json = llvm::json;

using Integers = std::vector<int64_t>;

namespace {
struct WrittenLayout {
  std::string text;
  std::optional<Integers> shape;
  bool isThreadValue = false;
};

struct LayoutRequest {
  std::string question, format = "json", dtype, target = "sm_90a", function;
  std::vector<WrittenLayout> layouts;
  std::vector<std::string> operands;
  std::optional<Integers> element;
  std::optional<int64_t> thread;
  Integers order;
};

bool fromJSON(const json::Value &value, WrittenLayout &layout,
              json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("text", layout.text) &&
         fields.map("shape", layout.shape) &&
         fields.map("thread_value", layout.isThreadValue);
}

bool fromJSON(const json::Value &value, LayoutRequest &request,
              json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("question", request.question) &&
         fields.mapOptional("format", request.format) &&
         fields.mapOptional("dtype", request.dtype) &&
         fields.mapOptional("target", request.target) &&
         fields.mapOptional("function", request.function) &&
         fields.mapOptional("layouts", request.layouts) &&
         fields.mapOptional("operands", request.operands) &&
         fields.mapOptional("order", request.order) &&
         fields.map("element", request.element) &&
         fields.map("thread", request.thread);
}
} // namespace

static Expected<AnyLayout> readWritten(const WrittenLayout &written,
                                       const std::optional<Dtype> &dtype) {
  LayoutContext context;
  if (dtype)
    context.elementBits = dtype->bits;
  context.isThreadValue = written.isThreadValue;
  if (written.shape) {
    if (Error error = TileShape::verify(*written.shape))
      return error;
    context.shape = TileShape(*written.shape);
  }
  return parsePlaced([&](StringRef text) { return readLayout(text, context); },
                     "layout", written.text);
}

static Expected<Explanation> askCute(const LayoutRequest &request) {
  std::vector<CuteOperand> operands;
  for (const std::string &text : request.operands)
    if (Error error = parsePlaced(parseCuteOperand, "layout", text)
                          .moveInto(operands.emplace_back()))
      return error;
  if (request.format != "json")
    return explainCute(request.function, operands, /*wantsPicture=*/true);
  Expected<SwizzledLayout> result = evaluateCute(request.function, operands);
  if (!result)
    return result.takeError();
  json::Array modes, values;
  for (const CuteLayout &mode : result->layout.getModes())
    modes.push_back(mode.getSize());
  for (int64_t index : request.element.value_or(Integers()))
    values.push_back(result->apply(index));
  return Explanation{{},
                     json::Object{{"text", result->str(CuteIntegers::Plain)},
                                  {"shape", std::move(modes)},
                                  {"cosize", result->layout.getCosize()},
                                  {"values", std::move(values)}}};
}

static Expected<Explanation> show(const LayoutRequest &request,
                                  const AnyLayout &layout, const Dtype &dtype) {
  ShowRequest shown = {layout, dtype};
  if (request.element)
    shown.element.emplace(request.element->begin(), request.element->end());
  shown.thread = request.thread;
  shown.wantsPicture = request.format != "json";
  return explainLayout(shown);
}

static Expected<Explanation> transpose(const ThreadLayout &threads,
                                       ArrayRef<int64_t> order) {
  auto dims = llvm::seq<int64_t>(threads.shape.getRank());
  if (!std::is_permutation(order.begin(), order.end(), dims.begin(),
                           dims.end()))
    return makeError("expected an order of {0}, got ({1})",
                     countOf(dims.size(), "dimension"), joinIntegers(order));
  return Explanation{
      {}, json::Object{{"text", printLayout(toSpec(threads.permute(order)))}}};
}

static Expected<Explanation> explain(const LayoutRequest &request) {
  if (request.question == "cute")
    return askCute(request);
  std::optional<Dtype> named;
  if (!request.dtype.empty())
    if (Error error =
            parsePlaced(parseDtype, "dtype", request.dtype).moveInto(named))
      return error;
  std::vector<AnyLayout> layouts;
  for (const WrittenLayout &written : request.layouts)
    if (Error error =
            readWritten(written, named).moveInto(layouts.emplace_back()))
      return error;
  const AnyLayout &first = layouts.front(), &last = layouts.back();
  Dtype dtype =
      named.value_or(first.dtype.value_or(last.dtype.value_or(Dtype())));
  if (request.question == "show")
    return show(request, first, dtype);

  if (!first.threads)
    return makeError("expected a layout of threads, got one of a buffer");
  if (request.question == "transpose")
    return transpose(*first.threads, request.order);
  if (first.shape != last.shape)
    return makeError("expected layouts of one shape, got {0} and {1}",
                     first.shape.str(), last.shape.str());
  Expected<Target> target = Target::get(request.target);
  if (!target)
    return target.takeError();
  if (request.question == "convert") {
    if (!last.threads)
      return makeError("expected a layout of threads, got one of a buffer");
    return explainConversion(first, last, dtype, *target,
                             /*wantsPictures=*/false);
  }
  if (!last.buffer || last.buffer->getShape() != first.shape)
    return makeError("expected the layout of one {0} buffer",
                     first.shape.str());
  return explainAccess({*first.threads, *last.buffer, dtype, *target,
                        request.question == "load"
                            ? SharedInstruction::LoadMatrix
                            : SharedInstruction::StoreMatrix});
}

static Expected<std::string> answer(StringRef text) {
  Expected<LayoutRequest> request = json::parse<LayoutRequest>(text);
  if (!request)
    return request.takeError();
  Expected<Explanation> explanation = explain(*request);
  if (!explanation)
    return explanation.takeError();
  std::string printed;
  llvm::raw_string_ostream os(printed);
  if (request->format == "json")
    os << json::Value(std::move(explanation->json));
  else if (request->format == "html")
    printHtml(explanation->document, os);
  else if (request->format == "text")
    printText(explanation->document, os);
  else if (Error error = printSvg(explanation->document, os))
    return error;
  return printed;
}

TileBridgeStatus tileBridgeAskLayout(TileBridgeText request) {
  std::optional<Expected<std::string>> result;
  if (Error crash =
          runIsolated([&] { result.emplace(answer(toStringRef(request))); }))
    return reply(std::move(crash));
  return reply(std::move(*result));
}

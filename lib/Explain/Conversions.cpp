//===- Conversions.cpp - What a conversion costs --------------------------===//

#include "Plannable.h"
#include "tile/Explain/Plans.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::detail;
namespace json = llvm::json;

static std::string describe(const WarpExchange &exchange) {
  if (exchange.numShuffles != 0)
    return std::to_string(exchange.numShuffles) + " shfl";
  return exchange.swapsBefore.empty() && exchange.swapsAfter.empty()
             ? "a renaming of registers"
             : "a choice among each thread's registers";
}

SmallVector<std::string> tile::getSteps(const ConversionPlan &plan) {
  SmallVector<std::string> steps;
  if (plan.exchange)
    steps.push_back(describe(*plan.exchange));
  if (const std::optional<SharedTrip> &trip = plan.trip)
    steps.push_back(
        formatv("{0} {1} and {2} {3}, in {4}", trip->store.firsts.size(),
                trip->store.getName(Direction::Store), trip->load.firsts.size(),
                trip->load.getName(Direction::Load),
                countOf(int64_t(trip->rounds.size()), "round")));
  if (plan.exchangeAfterTrip)
    steps.push_back(describe(*plan.exchangeAfterTrip));
  return steps;
}

static StringRef getSummary(ConversionStrategy strategy) {
  constexpr std::array<StringRef, 4> kSummaries = {
      "Both layouts put each element in the same place, so nothing moves.",
      "Each thread already holds its elements, in other registers.",
      "Elements stay within their warps, and move between lanes.",
      "Elements go through shared memory."};
  return kSummaries[unsigned(strategy)];
}

Expected<Explanation> tile::explainConversion(const AnyLayout &from,
                                              const AnyLayout &to,
                                              const Dtype &dtype,
                                              const Target &target,
                                              bool wantsPictures) {
  ThreadLayout source = toNvidiaWarps(*from.threads, from.spec);
  ThreadLayout destination = toNvidiaWarps(*to.threads, to.spec);
  for (const ThreadLayout *layout : {&source, &destination})
    if (Error error = checkPlannable(*layout))
      return error;
  if (source.shape != destination.shape)
    return makeError("expected two layouts of one shape, got {0} and {1}",
                     source.shape.str(), destination.shape.str());
  if (source.getNumWarps() != destination.getNumWarps())
    return makeError("expected two layouts of one block, but the source has "
                     "{0} and the destination {1}",
                     countOf(source.getNumWarps(), "warp"),
                     destination.getNumWarps());
  if (dtype.bits > 64)
    return makeError("expected elements of at most 64 bits, got {0}",
                     dtype.name);
  ConversionPlan plan = planConversion(source, destination, dtype.bits, target);
  SmallVector<std::string, 0> refusals = getRefusals(plan, source, destination);
  SmallVector<std::string> steps = getSteps(plan);

  Explanation answer = {
      {formatv("Converting a {0} tile of {1} on {2}: {3}", source.shape.str(),
               dtype.name, target.name, getName(plan.strategy))},
      json::Object{{"strategy", getName(plan.strategy)},
                   {"shared_bytes", plan.scratchBytes},
                   {"shared_instructions", plan.sharedInstructions},
                   {"shuffles", plan.shuffles},
                   {"wavefronts", plan.wavefronts},
                   {"ideal_wavefronts", plan.idealWavefronts},
                   {"rounds", plan.trip ? plan.trip->rounds.size() : 0},
                   {"cost", plan.cost},
                   {"steps", json::Array(steps)},
                   {"refusals", json::Array(refusals)}}};
  Document &document = answer.document;
  noteWideWarps(document, from.threads->getWarpSize() > kWarpSize
                              ? *from.threads
                              : *to.threads);
  document.addParagraph(getSummary(plan.strategy));
  Document::Table costs;
  if (!steps.empty())
    costs.rows.push_back({"a thread runs", llvm::join(steps, "; then ")});
  if (plan.trip)
    llvm::append_values(
        costs.rows,
        Document::Row{"shared memory", countOf(plan.scratchBytes, "byte")},
        Document::Row{"wavefronts a warp",
                      formatv("{0}, against an ideal of {1}", plan.wavefronts,
                              plan.idealWavefronts)});
  costs.rows.push_back({"cost", countOf(plan.cost, "cycle") + " a warp"});
  document.addTable(std::move(costs));
  document.addList("Refused:", refusals);

  if (wantsPictures) {
    document.addHeading("Source");
    document.addPicture(drawThreads(source, dtype.bits));
    document.addHeading("Destination");
    document.addPicture(drawThreads(destination, dtype.bits));
  }
  return answer;
}

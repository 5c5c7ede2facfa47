//===- Slices.cpp - What a slice costs ------------------------------------===//

#include "Plannable.h"
#include "tile/Explain/Plans.h"
#include "tile/Layout/CuteChecks.h"
#include "tile/Layout/LayoutText.h"

using namespace tile;
using namespace tile::detail;
namespace json = llvm::json;

static Error checkWindow(const SliceWindow &window, const TileShape &shape) {
  unsigned rank = shape.getRank();
  if (window.shape.getRank() != rank || window.offsets.size() != rank ||
      (!window.steps.empty() && window.steps.size() != rank))
    return makeError("expected the slice's size, offset and step to have the "
                     "tile's {0}",
                     countOf(rank, "dimension"));
  for (unsigned dim = 0; dim < rank; ++dim) {
    int64_t step = window.getStep(dim), first = window.offsets[dim];
    if (step < 1 || first >= shape[dim] ||
        multiplyOrSaturate(window.shape[dim] - 1, step) >= shape[dim] - first)
      return makeError("expected a slice within the {0} indices of dimension "
                       "{1}, got {2} from {3} on in steps of {4}",
                       shape[dim], dim, window.shape[dim], first, step);
  }
  return Error::success();
}

static StringRef getRepairName(SliceRepair repair) {
  constexpr std::array<StringRef, 5> kNames = {
      "none", "reshape_lanes", "reshape_warps", "replicate", "shared"};
  return kNames[unsigned(repair)];
}

/// Draws a tile, with its slices outlined if it is a matrix. Where the slices
/// take whole columns of a tall one, a few rows show how they meet the threads.
static Picture drawSlices(const ThreadLayout &threads,
                          ArrayRef<SliceWindow> windows, const Dtype &dtype,
                          StringRef title) {
  constexpr int64_t kTallRows = 64, kShownRows = 8;
  bool isMatrix = threads.shape.getRank() == 2;
  auto takesColumns = [&](const SliceWindow &window) {
    return window.shape[0] == threads.shape[0];
  };
  Picture picture = isMatrix && threads.shape[0] > kTallRows &&
                            llvm::all_of(windows, takesColumns)
                        ? drawFirstRows(threads, dtype.bits, kShownRows)
                        : drawThreads(threads, dtype.bits);
  picture.caption = (title + " " + picture.caption).str();
  for (const SliceWindow &window : windows)
    if (isMatrix && window.getStep(0) == 1 && window.getStep(1) == 1)
      picture.outlines.push_back(
          {window.offsets[0], window.offsets[1],
           std::min(window.shape[0], picture.getNumRows()), window.shape[1]});
  if (!picture.outlines.empty())
    picture.caption += " Slices are outlined.";
  return picture;
}

Expected<Explanation> tile::explainSlices(const AnyLayout &layout,
                                          ArrayRef<SliceWindow> windows,
                                          const Dtype &dtype,
                                          bool wantsPictures) {
  if (Error error = checkPlannable(*layout.threads))
    return error;
  for (const SliceWindow &window : windows)
    if (Error error = checkWindow(window, layout.shape))
      return error;
  LayoutSpec spec = layout.spec ? *layout.spec : toSpec(*layout.threads);
  SlicePlan plan = planSlices(spec, layout.shape, windows,
                              ReplicationLimit::get(dtype.bits));

  Explanation answer;
  Document &document = answer.document;
  document.title = formatv("{0} of {1} from a {2} tile",
                           countOf(int64_t(windows.size()), "slice"),
                           windows.front().shape.str(), layout.shape.str());
  bool isRepaired = plan.repair != SliceRepair::None &&
                    plan.repair != SliceRepair::Impossible;
  document.addParagraph(plan.repair == SliceRepair::None
                            ? "Free: each is a choice of registers."
                            : "Not free: " + plan.cause + ".");
  if (isRepaired)
    document.addParagraph("Repair: " + plan.change +
                          ". Each is then a choice of registers.");
  else if (plan.repair == SliceRepair::Impossible)
    document.addParagraph("The elements go through shared memory.");

  Document::Table layouts = {{}, {{"tile", printLayout(plan.source)}}};
  json::Array slices;
  for (const LayoutSpec &slice : plan.slices) {
    slices.push_back(printLayout(slice));
    if (Document::Row row = {"slice", printLayout(slice)};
        !llvm::is_contained(layouts.rows, row))
      layouts.rows.push_back(row);
  }
  document.addTable(std::move(layouts));
  document.addList("Refused:", plan.refusals);
  answer.json = json::Object{{"free", plan.repair == SliceRepair::None},
                             {"repair", getRepairName(plan.repair)},
                             {"cause", plan.cause},
                             {"change", plan.change},
                             {"source", printLayout(plan.source)},
                             {"slices", std::move(slices)},
                             {"refusals", json::Array(plan.refusals)}};

  if (!wantsPictures)
    return answer;
  document.addPicture(drawSlices(*layout.threads, windows, dtype, "As given."));
  if (isRepaired)
    document.addPicture(
        drawSlices(llvm::cantFail(toThreadLayout(plan.source, layout.shape)),
                   windows, dtype, "Repaired."));
  return answer;
}

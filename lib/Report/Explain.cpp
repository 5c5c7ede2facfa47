//===- Explain.cpp - A kernel's report as a document and as JSON ----------===//

#include "tile/Hardware/Occupancy.h"
#include "tile/Report/KernelReport.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tile;
namespace json = llvm::json;

static std::string toUtf8(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static StringRef getFile(Location location) {
  auto position = LocationAttr(location).findInstanceOf<FileLineColLoc>();
  return position ? position.getFilename().getValue() : "";
}

/// The text of the line at `location`, or nothing if its file was not read.
static StringRef getSourceLine(Location location,
                               const llvm::SourceMgr &sources) {
  for (unsigned id = 1; id <= sources.getNumBuffers(); ++id) {
    const llvm::MemoryBuffer &buffer = *sources.getMemoryBuffer(id);
    if (buffer.getBufferIdentifier() != getFile(location))
      continue;
    if (const char *start = sources.getBufferInfo(id).getPointerForLineNumber(
            getLine(location)))
      return StringRef(start, buffer.getBufferEnd() - start)
          .split('\n')
          .first.trim();
  }
  return "";
}

static std::string printLine(Location location) {
  return getLine(location) ? std::to_string(getLine(location)) : "?";
}

static std::string printRatio(uint64_t actual, uint64_t ideal) {
  if (actual == 0)
    return "";
  return formatv("{0}/{1}{2}", actual, ideal, actual > ideal ? " !" : "");
}

static Occupancy getKernelOccupancy(const KernelReport &report) {
  return getOccupancy(report.target, report.numThreads, report.sharedBytes,
                      report.registers
                          ? std::optional(report.registers->registers)
                          : std::nullopt,
                      report.numBarriers);
}

/// The number of the source's ops that have a step for which `holds`.
static int64_t countOps(const KernelReport &report,
                        bool (ReportedStep::*holds)() const) {
  DenseSet<Location> ops;
  for (const ReportedStep &step : report.steps)
    if ((step.*holds)())
      ops.insert(step.location);
  return ops.size();
}

static void addSummary(const KernelReport &report, Document &document) {
  Occupancy occupancy = getKernelOccupancy(report);
  const std::optional<RegisterUse> &use = report.registers;
  Document::Table table;
  table.rows = {
      {"threads", std::to_string(report.numThreads)},
      {"shared memory", formatv("{0} of {1} bytes", report.sharedBytes,
                                report.target.sharedBytesPerBlock)},
      {"registers", use ? formatv("{0} a thread, {1} spilled", use->registers,
                                  countOf(use->spilledBytes, "byte"))
                              .str()
                        : "not known, because there is no ptxas"},
      {"occupancy",
       formatv("{0}{1} on a multiprocessor, {2} of its {3} warps, limited by "
               "{4}",
               use ? "" : "at most ", countOf(occupancy.blocks, "block"),
               occupancy.warps,
               report.target.threadsPerMultiprocessor / kWarpSize,
               occupancy.limit)},
      {"with conflicts",
       countOf(countOps(report, &ReportedStep::hasConflicts), "op")},
      {"with conversions",
       countOf(countOps(report, &ReportedStep::leavesThread), "op")}};
  document.addTable(std::move(table));
}

static void addSteps(const KernelReport &report, Document &document) {
  document.addHeading("Instructions");
  document.addParagraph(
      "For one warp, each time a line runs. Sectors and wavefronts are given "
      "as actual/ideal; ! marks an excess and ~ an estimate.");
  Document::Table table = {{"line", "op", "instruction", "count",
                            "bytes a lane", "global sectors",
                            "shared wavefronts", "conversion"}};
  for (const ReportedStep &step : report.steps)
    table.rows.push_back(
        {printLine(step.location), step.op, step.instruction,
         step.count ? std::to_string(step.count) : "",
         step.bytes ? std::to_string(step.bytes) : "",
         printRatio(step.sectors, step.idealSectors),
         (step.isEstimate() ? "~" : "") +
             printRatio(step.wavefronts.actual, step.wavefronts.ideal),
         step.conversion ? getName(*step.conversion).str() : ""});
  document.addTable(std::move(table));
}

/// A bar in which `#` marks the place of `buffer` among `total` bytes.
static std::string drawBar(const ReportedBuffer &buffer, int64_t total) {
  constexpr int64_t kWidth = 32;
  total = std::max({total, buffer.offset + buffer.bytes, int64_t(1)});
  std::string bar(kWidth, '.');
  for (int64_t at = buffer.offset * kWidth / total;
       at * total < (buffer.offset + buffer.bytes) * kWidth; ++at)
    bar[at] = '#';
  return bar;
}

static void addBuffers(const KernelReport &report, Document &document) {
  if (report.buffers.empty())
    return;
  document.addHeading("Shared memory");
  Document::Table table = {{"line", "offset", "bytes", "map", "use", "type"}};
  for (const ReportedBuffer &buffer : report.buffers)
    table.rows.push_back(
        {printLine(buffer.location), std::to_string(buffer.offset),
         std::to_string(buffer.bytes), drawBar(buffer, report.sharedBytes),
         buffer.purpose.str(), buffer.type});
  document.addTable(std::move(table));
}

/// Steps with one key have the same causes and cures, if not addresses.
static std::string getDetailsKey(const ReportedStep &step) {
  std::string key = step.instruction + llvm::join(step.notes, "");
  if (const std::optional<Diagnosis> &diagnosis = step.diagnosis) {
    key +=
        getVerdict(diagnosis->total) + getName(diagnosis->collision.side).str();
    for (const Cure &cure : diagnosis->cures)
      key += cure.threads.value_or("") + cure.buffer.value_or("") +
             std::to_string(cure.pitchBytes.value_or(0));
  }
  return key;
}

static void addDetails(const KernelReport &report,
                       const llvm::SourceMgr &sources, Document &document) {
  // Unrolled code says the same on many lines, so each text is given once.
  llvm::MapVector<std::string, SmallVector<const ReportedStep *>,
                  std::map<std::string, unsigned>>
      groups;
  for (const ReportedStep &step : report.steps)
    if (!step.notes.empty() || step.diagnosis)
      groups[getDetailsKey(step)].push_back(&step);

  for (const auto &[key, steps] : groups) {
    SmallVector<int64_t> lines;
    for (const ReportedStep *step : steps)
      lines.push_back(getLine(step->location));
    const ReportedStep &first = *steps.front();
    document.addHeading(formatv(
        "Line{0} {1}: {2}", lines.size() > 1 ? "s" : "", joinIntegers(lines),
        first.conversion ? "a conversion" : first.instruction));
    if (StringRef line = getSourceLine(first.location, sources); !line.empty())
      document.addListing(line);
    for (const std::string &note : first.notes)
      document.addBullet(note);
    if (first.diagnosis)
      first.diagnosis->describe(document);
  }
}

static json::Object toJson(const ReportedStep &step) {
  return json::Object{
      {"file", toUtf8(getFile(step.location))},
      {"line", getLine(step.location)},
      {"op", toUtf8(step.op)},
      {"instruction", step.instruction},
      {"count", step.count},
      {"bytes", step.bytes},
      {"sectors", step.sectors},
      {"ideal_sectors", step.idealSectors},
      {"wavefronts", step.wavefronts.actual},
      {"ideal_wavefronts", step.wavefronts.ideal},
      {"estimate", step.isEstimate()},
      {"conversion",
       step.conversion ? json::Value(getName(*step.conversion)) : nullptr},
      {"notes", json::Array(step.notes)},
      {"diagnosis",
       step.diagnosis ? json::Value(step.diagnosis->toJson()) : nullptr}};
}

static json::Object toJson(const KernelReport &report) {
  json::Array steps, buffers;
  for (const ReportedStep &step : report.steps)
    steps.push_back(toJson(step));
  for (const ReportedBuffer &buffer : report.buffers)
    buffers.push_back(json::Object{{"line", getLine(buffer.location)},
                                   {"offset", buffer.offset},
                                   {"bytes", buffer.bytes},
                                   {"use", buffer.purpose},
                                   {"type", toUtf8(buffer.type)}});
  Occupancy occupancy = getKernelOccupancy(report);
  const std::optional<RegisterUse> &use = report.registers;
  return json::Object{
      {"kernel", toUtf8(report.name)},
      {"target", report.target.name},
      {"threads", report.numThreads},
      {"shared_bytes", report.sharedBytes},
      {"registers", use ? json::Value(use->registers) : nullptr},
      {"spilled_bytes", use ? json::Value(use->spilledBytes) : nullptr},
      {"occupancy", json::Object{{"blocks", occupancy.blocks},
                                 {"warps", occupancy.warps},
                                 {"limit", occupancy.limit}}},
      {"conflicts", countOps(report, &ReportedStep::hasConflicts)},
      {"conversions", countOps(report, &ReportedStep::leavesThread)},
      {"steps", std::move(steps)},
      {"buffers", std::move(buffers)}};
}

Explanation KernelReport::explain(const llvm::SourceMgr &sources) const {
  Explanation answer = {{formatv("Kernel {0} on {1}", name, target.name)},
                        toJson(*this)};
  addSummary(*this, answer.document);
  addSteps(*this, answer.document);
  addBuffers(*this, answer.document);
  addDetails(*this, sources, answer.document);
  return answer;
}

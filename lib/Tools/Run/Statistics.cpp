//===- Statistics.cpp - Print the simulator's counts ----------------------===//

#include "Statistics.h"

#include "llvm/Support/JSON.h"

using namespace tile;
namespace json = llvm::json;

/// A file and a line in it; empty and 0 for code that has none.
using SourceLine = std::pair<StringRef, unsigned>;

static std::map<SourceLine, SimProfile>
groupByLine(const SimStatistics &statistics) {
  std::map<SourceLine, SimProfile> lines;
  for (const auto &[location, profile] : statistics.byLocation) {
    SourceLine line;
    mlir::LocationAttr attribute = location;
    if (auto position = attribute.findInstanceOf<mlir::FileLineColLoc>())
      line = {position.getFilename().getValue(), position.getLine()};
    for (const auto &[family, counts] : profile)
      lines[line][family] += counts;
  }
  return lines;
}

static constexpr const char *kRowFormat =
    "{0,-24} {1,5} {2,12} {3,10} {4,10} {5,11} {6,14}\n";

static void printRows(const SimProfile &profile, StringRef indent,
                      llvm::raw_ostream &os) {
  auto show = [](int64_t count) { return count ? std::to_string(count) : "-"; };
  for (const auto &[family, counts] : profile)
    os << formatv(kRowFormat, (indent + family.first).str(),
                  show(family.second), counts.instructions,
                  show(counts.wavefronts), show(counts.idealWavefronts),
                  show(counts.globalBytesRead),
                  show(counts.globalBytesWritten));
}

static json::Array toJSON(const SimProfile &profile) {
  json::Array rows;
  for (const auto &[family, counts] : profile)
    rows.push_back(
        json::Object{{"family", family.first},
                     {"bytes", family.second},
                     {"instructions", counts.instructions},
                     {"wavefronts", counts.wavefronts},
                     {"ideal_wavefronts", counts.idealWavefronts},
                     {"global_bytes_read", counts.globalBytesRead},
                     {"global_bytes_written", counts.globalBytesWritten}});
  return rows;
}

static json::Value toJSON(const SimStatistics &statistics) {
  json::Array lines;
  for (const auto &[line, profile] : groupByLine(statistics))
    lines.push_back(json::Object{{"file", json::isUTF8(line.first)
                                              ? line.first.str()
                                              : json::fixUTF8(line.first)},
                                 {"line", line.second},
                                 {"counts", toJSON(profile)}});
  return json::Object{{"total", toJSON(statistics.total)},
                      {"lines", std::move(lines)}};
}

void tile::printStatistics(const SimStatistics &statistics,
                           StatisticsFormat format, llvm::raw_ostream &os) {
  if (format == StatisticsFormat::JSON) {
    os << formatv("{0:2}\n", toJSON(statistics));
    return;
  }
  os << formatv(kRowFormat, "family", "bytes", "instructions", "wavefronts",
                "ideal", "global read", "global written");
  if (format == StatisticsFormat::Totals)
    return printRows(statistics.total, "", os);
  for (const auto &[line, profile] : groupByLine(statistics)) {
    if (line.second)
      os << line.first << ':' << line.second << '\n';
    else
      os << "no source line\n";
    printRows(profile, "  ", os);
  }
}

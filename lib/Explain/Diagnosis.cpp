//===- Diagnosis.cpp - Which lanes collide, and on which side -------------===//

#include "tile/Explain/Diagnosis.h"

using namespace tile;
namespace json = llvm::json;

using Lanes = SmallVector<int64_t>;

StringRef tile::getName(Side side) {
  constexpr std::array<StringRef, 4> kNames = {"none", "shared", "global",
                                               "both"};
  return kNames[unsigned(side)];
}

static Lanes getActiveLanes(const WarpAccess &access) {
  Lanes lanes;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    if (access.activeLanes & bit(lane))
      lanes.push_back(lane);
  return lanes;
}

/// Whether a copy has excess when `side` is replaced by consecutive addresses.
static bool collidesWithout(WarpAccess access,
                            LaneAddresses WarpAccess::*side) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    (access.*side)[lane] = uint64_t(lane) * access.bytes;
  return countWavefronts(access).getExcess() != 0;
}

Side tile::findSide(const WarpAccess &access) {
  if (countWavefronts(access).getExcess() == 0)
    return Side::None;
  if (access.instruction != SharedInstruction::CpAsyncCa &&
      access.instruction != SharedInstruction::CpAsyncCg)
    return Side::Shared;
  bool isShared = collidesWithout(access, &WarpAccess::global);
  bool isGlobal = collidesWithout(access, &WarpAccess::shared);
  return isShared == isGlobal ? Side::Both
         : isShared           ? Side::Shared
                              : Side::Global;
}

/// The most lanes of one phase whose `addresses` fall in one bank. Lanes that
/// share a word count once, unless the instruction is a copy.
static Lanes findLanesOfOneBank(const WarpAccess &access,
                                const LaneAddresses &addresses) {
  bool isCopy = access.instruction == SharedInstruction::CpAsyncCa;
  unsigned phase = getLanesPerPhase(access);
  auto getWord = [&](int64_t lane) { return addresses[lane] / kBankBytes; };
  Lanes active = getActiveLanes(access), most;
  for (int64_t first : active) {
    Lanes group;
    for (int64_t lane : active)
      if (lane / phase == first / phase &&
          getWord(lane) % kNumBanks == getWord(first) % kNumBanks &&
          (isCopy || llvm::none_of(group, [&](int64_t other) {
             return getWord(other) == getWord(lane);
           })))
        group.push_back(lane);
    if (group.size() > most.size())
      most = group;
  }
  return most;
}

/// The first lane of each line in the tag bank that has the most lines.
static Lanes findLanesOfOneTagBank(const WarpAccess &access) {
  std::map<unsigned, Lanes> banks;
  std::set<uint64_t> lines;
  Lanes most;
  for (int64_t lane : getActiveLanes(access))
    if (lines.insert(access.global[lane] / kLineBytes).second) {
      Lanes &group = banks[getTagBank(access.global[lane])];
      group.push_back(lane);
      if (group.size() > most.size())
        most = group;
    }
  return most;
}

/// "0, 4, 8" with an ellipsis if there are many.
static std::string listBriefly(ArrayRef<int64_t> integers) {
  constexpr size_t kMaxListed = 8;
  return joinIntegers(integers.take_front(kMaxListed)) +
         (integers.size() > kMaxListed ? ", ..." : "");
}

static std::string listAddresses(const LaneAddresses &addresses,
                                 ArrayRef<int64_t> lanes) {
  Lanes list;
  for (int64_t lane : lanes)
    list.push_back(int64_t(addresses[lane]));
  return listBriefly(list);
}

static std::string describeShared(const WarpAccess &access, Lanes &lanes) {
  lanes = findLanesOfOneBank(access, access.shared);
  return formatv("Lanes {0} are served together, but their shared addresses "
                 "{1} all start in bank {2}, which gives one word a wavefront.",
                 listBriefly(lanes), listAddresses(access.shared, lanes),
                 access.shared[lanes.front()] / kBankBytes % kNumBanks);
}

static std::string describeGlobal(const WarpAccess &access, Lanes &lanes) {
  lanes = findLanesOfOneBank(access, access.global);
  if (lanes.size() > 1)
    return formatv("Lanes {0} are served together, but their global addresses "
                   "{1} are equal modulo {2}, so they collide in L1.",
                   listBriefly(lanes), listAddresses(access.global, lanes),
                   kLineBytes);
  lanes = findLanesOfOneTagBank(access);
  return formatv("Lanes {0} read the global addresses {1}, whose lines L1 "
                 "looks up one after another in the same tag bank.",
                 listBriefly(lanes), listAddresses(access.global, lanes));
}

static std::string describeLines(const WarpAccess &access) {
  std::set<uint64_t> global, shared;
  for (int64_t lane : getActiveLanes(access)) {
    global.insert(access.global[lane] / kLineBytes);
    shared.insert(access.shared[lane] / kLineBytes);
  }
  return formatv("The warp moves parts of {0} to {1}. Each pair of lines costs "
                 "a wavefront, or more if its sectors are reordered.",
                 countOf(int64_t(global.size()), "global line"),
                 countOf(int64_t(shared.size()), "shared line"));
}

Collision tile::findCollision(const WarpAccess &access) {
  Collision collision = {findSide(access)};
  std::string &reason = collision.reason;
  if (collision.side == Side::None)
    return collision;
  if (access.instruction == SharedInstruction::CpAsyncCg) {
    reason = describeLines(access);
  } else if (collision.side == Side::Shared) {
    reason = "The cause is the shared side. " +
             describeShared(access, collision.lanes);
  } else if (collision.side == Side::Global) {
    reason = "The cause is the global side; the shared addresses are free of "
             "conflicts. " +
             describeGlobal(access, collision.lanes);
  } else if (collidesWithout(access, &WarpAccess::shared)) {
    reason = "Both sides collide. " + describeGlobal(access, collision.lanes);
    reason += " " + describeShared(access, collision.lanes);
  } else {
    reason = "Neither side collides alone, but together they hold lanes up.";
  }
  return collision;
}

Diagnosis tile::diagnose(const TileAccess &access, const CureLimits &limits) {
  Diagnosis diagnosis = {access.instruction, int64_t(access.firsts.size())};
  for (Bits first : access.firsts) {
    WarpAccess instruction = access.getInstruction(first);
    Wavefronts cost = countWavefronts(instruction);
    if (diagnosis.total.ideal == 0 ||
        cost.getExcess() > diagnosis.worst.getExcess()) {
      diagnosis.worst = cost;
      diagnosis.collision = findCollision(instruction);
    }
    diagnosis.total += cost;
  }
  if (access.isCopy())
    if (std::optional<unsigned> rowDim = getRowDim(*access.source))
      diagnosis.supposesPitch = !access.source->strides[*rowDim].isConstant();
  if (diagnosis.total.getExcess() != 0)
    diagnosis.cures = findCures(access, limits);
  return diagnosis;
}

std::string tile::getVerdict(Wavefronts cost) {
  std::string text = countOf(int64_t(cost.actual), "wavefront");
  if (cost.getExcess() == 0)
    return text + ", which is the ideal";
  return formatv("{0} where {1} would do", text, cost.ideal);
}

void Diagnosis::describe(Document &document) const {
  document.addParagraph(formatv(
      "One {0} takes {1}. A warp has {2}: {3} in all, against an ideal of {4}.",
      getMnemonic(instruction), getVerdict(worst),
      countOf(numInstructions, "such instruction"),
      countOf(int64_t(total.actual), "wavefront"), total.ideal));
  if (instruction == SharedInstruction::CpAsyncCg)
    document.addParagraph("That estimates the profiler's figure; the "
                          "hardware's own counter leaves .cg out.");
  if (supposesPitch)
    document.addParagraph("The array's pitch is not known, and is taken to be "
                          "a large power of two.");
  if (total.getExcess() == 0)
    return;
  document.addParagraph(collision.reason);
  document.addParagraph(cures.empty()
                            ? "No change of threads, swizzle, padding or pitch "
                              "was found that removes it."
                            : "Cures, each checked with the model:");
  for (const Cure &cure : cures)
    document.addBullet(cure.advice);
}

json::Object Diagnosis::toJson() const {
  json::Array list;
  for (const Cure &cure : cures)
    list.push_back(json::Object{{"changes", json::Array(cure.changes)},
                                {"advice", cure.advice},
                                {"threads", cure.threads},
                                {"buffer", cure.buffer},
                                {"pitch", cure.pitchBytes},
                                {"wavefronts", cure.first.actual},
                                {"total_wavefronts", cure.total.actual}});
  return json::Object{{"wavefronts", worst.actual},
                      {"ideal_wavefronts", worst.ideal},
                      {"instructions", numInstructions},
                      {"total_wavefronts", total.actual},
                      {"total_ideal_wavefronts", total.ideal},
                      {"estimate", instruction == SharedInstruction::CpAsyncCg},
                      {"side", getName(collision.side)},
                      {"lanes", json::Array(collision.lanes)},
                      {"reason", collision.reason},
                      {"cures", std::move(list)}};
}

//===- Deny.cpp - Conflicts and conversions as errors ---------------------===//

#include "tile/Report/KernelReport.h"

using namespace mlir;
using namespace tile;

LogicalResult KernelReport::denyConflicts() const {
  LogicalResult result = success();
  for (const ReportedStep &step : steps) {
    if (!step.hasConflicts())
      continue;
    InFlightDiagnostic error =
        emitError(step.location)
        << "bank conflicts are denied, but this " << step.instruction
        << " takes "
        << getVerdict(step.diagnosis ? step.diagnosis->worst : step.wavefronts);
    result = error;
    if (!step.diagnosis)
      continue;
    error.attachNote() << step.diagnosis->collision.reason;
    for (const Cure &cure : step.diagnosis->cures)
      error.attachNote() << cure.advice;
  }
  return result;
}

LogicalResult KernelReport::denyConversions() const {
  DenseSet<Location> denied;
  for (const ReportedStep &step : steps) {
    if (!step.leavesThread() || !denied.insert(step.location).second)
      continue;
    InFlightDiagnostic error =
        emitError(step.location)
        << "conversions are denied, but this one goes through "
        << (step.conversion == ConversionStrategy::Shared ? "shared memory"
                                                          : "shuffles");
    for (const std::string &note : step.notes)
      error.attachNote() << note;
  }
  return success(denied.empty());
}

//===- Calls.h - How a call from Python runs and answers --------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_PYTHON_CALLS_H
#define TILE_LIB_TOOLS_PYTHON_CALLS_H

#include "Bridge.h"
#include "tile/Support/LLVM.h"

namespace tile::python {

inline StringRef toStringRef(TileBridgeText text) {
  return {text.data, text.size};
}

/// Makes the text or the error this thread's answer.
TileBridgeStatus reply(Expected<std::string> answer, std::string log = "");
TileBridgeStatus reply(Error error);

/// Runs `action` on a large stack, whatever the caller's. An overflow of that,
/// a failed assertion or a fatal error of LLVM abandons the action, and is
/// returned. What it was changing may then be neither used nor destroyed.
///
/// While it waits, the calling thread calls `poll` now and then.
Error runIsolated(function_ref<void()> action,
                  function_ref<void()> poll = nullptr);

} // namespace tile::python

#endif // TILE_LIB_TOOLS_PYTHON_CALLS_H

//===- CuteCalculator.h - CuTe's algebra by name ----------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_CUTECALCULATOR_H
#define TILE_EXPLAIN_CUTECALCULATOR_H

#include "tile/Explain/Document.h"
#include "tile/Layout/CuteText.h"

namespace tile {

/// Applies the CuTe function called `name`, such as "logical_divide".
Expected<SwizzledLayout> evaluateCute(StringRef name,
                                      ArrayRef<CuteOperand> operands);

/// The same, with the result's values and a picture.
Expected<Explanation>
explainCute(StringRef name, ArrayRef<CuteOperand> operands, bool wantsPicture);

} // namespace tile

#endif // TILE_EXPLAIN_CUTECALCULATOR_H

//===- Values.h - Making and comparing values -------------------*- C++ -*-===//

#ifndef TILE_HOSTDATA_VALUES_H
#define TILE_HOSTDATA_VALUES_H

#include "tile/HostData/HostArray.h"

namespace tile {

/// A scalar from text such as "-7", "0xff", "true", "1.5e3" or "inf". An
/// integer may be signed or unsigned, and comes back sign-extended.
Expected<int64_t> parseScalar(StringRef text, ElementType type);

void fillWithZeros(HostArray &array);

/// 0, 1, 2 and so on in row-major order, starting again where the type can no
/// longer count exactly.
void fillWithIota(HostArray &array);

/// Integers of any value, or floats of either sign from 1/8 up to 2.
void fillWithRandom(HostArray &array, uint64_t seed);

/// Integers from -3 to 3, whose sums of products are exact in any order.
void fillWithSmall(HostArray &array, uint64_t seed);

/// Fails with a description of where two arrays of one type and shape differ.
///
/// All NaNs are equal. Other elements must have the same bits, or differ by at
/// most their entry in `bounds`, which is empty or in row-major order. An
/// infinite bound admits anything.
Error compareArrays(const HostArray &expected, const HostArray &actual,
                    ArrayRef<float> bounds = {});

} // namespace tile

#endif // TILE_HOSTDATA_VALUES_H

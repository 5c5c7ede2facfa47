//===- Subspace.cpp - Spans of bit vectors --------------------------------===//

#include "tile/Layout/Subspace.h"

using namespace tile;

Subspace::Subspace(const BitMatrix &generators) {
  for (Bits vector : generators)
    insert(vector);
}

bool Subspace::insert(Bits vector) {
  vector = reduce(vector);
  if (!vector)
    return false;
  for (Bits &member : basis)
    member = std::min(member, member ^ vector);
  basis.insert(llvm::lower_bound(basis, vector), vector);
  return true;
}

Bits Subspace::reduce(Bits vector) const {
  for (Bits member : basis)
    vector = std::min(vector, vector ^ member);
  return vector;
}

bool Subspace::contains(const BitMatrix &vectors) const {
  return llvm::all_of(vectors, [&](Bits vector) { return contains(vector); });
}

Subspace Subspace::sum(const Subspace &other) const {
  return Subspace(getBasis().concat(other.getBasis()));
}

Subspace Subspace::intersect(const Subspace &other) const {
  // A member lies in `other` exactly when it reduces to zero there.
  BitMatrix members = getBasis();
  BitMatrix remainders =
      members.map([&](Bits member) { return other.reduce(member); });
  return Subspace(members.compose(remainders.getKernel()));
}

BitMatrix Subspace::complement(const BitMatrix &candidates) const {
  Subspace grown = *this;
  BitMatrix added;
  for (Bits candidate : candidates)
    if (grown.insert(candidate))
      added.append(candidate);
  return added;
}

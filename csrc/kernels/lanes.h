// Vectors as groups of 16-byte lanes, and the zip network that transposes them.
#pragma once

#include "kernels/simd/simd.h"

namespace restride {
namespace {

// The vector whose lane i is `lane(i)`.
template <int Size, class GetLane>
RESTRIDE_INLINE Bytes<Size> from_lanes(GetLane lane, int first = 0) {
  if constexpr (Size == kLaneBytes) {
    return lane(first);
  } else {
    return join(from_lanes<Size / 2>(lane, first),
                from_lanes<Size / 2>(lane, first + Size / 2 / kLaneBytes));
  }
}

// Calls `use(i, lane i of v)` for each lane.
template <class V, class UseLane>
RESTRIDE_INLINE void for_lanes(V v, UseLane use, int first = 0) {
  if constexpr (sizeof v == kLaneBytes) {
    use(first, v);
  } else {
    for_lanes(low_half(v), use, first);
    for_lanes(high_half(v), use, first + sizeof v / 2 / kLaneBytes);
  }
}

// Where part `i` of a zip comes from, among the `parts` of two vectors laid end to end.
constexpr int zip_source(int i, int parts, int unit, int span, int half) {
  const int unit_in_span = i % span / unit;
  return unit_in_span % 2 * parts + i / span * span + half * span / 2 + unit_in_span / 2 * unit +
         i % unit;
}

// Interleaves the units of `Unit` bytes in one `Half` of each `Span` bytes of two vectors.
template <int Unit, int Span, int Half, class V, int... I>
RESTRIDE_INLINE V zip(V a, V b, std::integer_sequence<int, I...>) {
  constexpr int kParts = sizeof...(I), kPart = sizeof(V) / kParts;
  using Parts = Pack<Unsigned<kPart>, kParts>;
  return V(__builtin_shufflevector(Parts(a), Parts(b),
                                   zip_source(I, kParts, Unit / kPart, Span / kPart, Half)...));
}

// Interleaves `Count` vectors, a power of two, within each span. Where a span holds `Count` units,
// that transposes them.
template <int Unit, int Span, class V, int Count>
RESTRIDE_INLINE void interleave(V (&vectors)[Count]) {
  if constexpr (Count > 1) {
    constexpr auto kParts = std::make_integer_sequence<int, sizeof(V) / lesser(Unit, 8)>();
    RESTRIDE_UNROLL
    for (int round = 0; round < __builtin_ctz(Count); ++round) {
      V zipped[Count];
      RESTRIDE_UNROLL
      for (int i = 0; i < Count / 2; ++i) {
        zipped[2 * i] = zip<Unit, Span, 0>(vectors[i], vectors[i + Count / 2], kParts);
        zipped[2 * i + 1] = zip<Unit, Span, 1>(vectors[i], vectors[i + Count / 2], kParts);
      }
      RESTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) vectors[i] = zipped[i];
    }
  }
}

}  // namespace
}  // namespace restride

// Bytes through a table: one byte plane of the entries at a time, zipped together afterwards.
#pragma once

#include "kernels/lanes.h"
#include "kernels/move.h"

namespace restride {
namespace {

template <int Width>
void lookup_planes(const Byte* source, Byte* target, Index count, const Byte* planes) {
  constexpr Byte kLane = kLaneBytes, kLaneCount = kVectorBytes / kLane, kPerLane = kLane / Width;
  // Zips stay within lanes, so keys are first dealt out to the lanes that their entries end in.
  const Vector place = iota<Byte, kVectorBytes>();
  const Vector deal =
      (place % kLane / kPerLane * kLaneCount + place / kLane) * kPerLane + place % kPerLane;
  cover(count, kVectorBytes, [&](Index at) RESTRIDE_LAMBDA {
    auto keys = load<Vector>(source + at);
    if constexpr (Width > 1) keys = shuffle_term<1>(&keys, deal);
    Vector entries[Width];
    RESTRIDE_UNROLL
    for (int i = 0; i < Width; ++i) entries[i] = lookup_bytes(planes + 256 * i, keys);
    interleave<1>(entries);
    RESTRIDE_UNROLL
    for (int i = 0; i < Width; ++i) store(target + at * Width + i * kVectorBytes, entries[i]);
  });
}

template <int Width = kWidestVectorLookup>
void lookup(const Byte* source, Byte* target, Index count, const Byte* table, Index width) {
  if constexpr (Width == 0) {
    with_mover(width, [=](auto mover) {
#pragma GCC unroll 4
      for (Index i = 0; i < count; ++i) mover(table + source[i] * width, target + i * width);
    });
  } else if (width == Width && count >= kVectorBytes) {
    lookup_planes<Width>(source, target, count, table + 256 * Width);
  } else {
    lookup<Width / 2>(source, target, count, table, width);
  }
}

}  // namespace
}  // namespace restride

// The periodic shuffle: a few vectors in, a few out, and tables that say which byte goes where.
#pragma once

#include "kernels/lanes.h"

namespace restride {
namespace {

constexpr int kLanes = kVectorBytes / kLaneBytes;
// Patterns up to this size get a kernel of their own, which keeps the tables in registers.
constexpr int kMostResident = 4;

template <int Inputs, int First = 0>
RESTRIDE_INLINE Vector combine(const Vector* inputs, const Vector* indices, Vector so_far = Vector()) {
  if constexpr (First >= Inputs) {
    return so_far;
  } else {
    const Vector term = shuffle_term<lesser(kTermInputs, Inputs - First)>(inputs + First, *indices);
    return combine<Inputs, First + kTermInputs>(inputs, indices + 1,
                                                First ? merge_term(so_far, term, *indices) : term);
  }
}

template <int Count>
RESTRIDE_INLINE void load_inputs(Vector (&inputs)[Count], const Byte* from, Access access,
                                 const Index* offsets, const Word* masks) {
  const auto load_each = [&](auto load_one) RESTRIDE_LAMBDA {
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) inputs[i] = load_one(offsets + i * kLanes, i);
  };
  if (access == Access::whole) {
    load_each([&](const Index* at, int) RESTRIDE_LAMBDA { return load<Vector>(from + *at); });
  } else if (access == Access::lanes) {
    load_each([&](const Index* at, int) RESTRIDE_LAMBDA {
      return from_lanes<kVectorBytes>([&](int lane) { return load<Lane>(from + at[lane]); });
    });
  } else {
    load_each([&](const Index* at, int i) RESTRIDE_LAMBDA { return load_masked(from + *at, masks[i]); });
  }
}

RESTRIDE_INLINE void store_output(Vector output, Byte* to, Access access, const Index* offsets,
                                  const Word* mask) {
  if (access == Access::whole) {
    store(to + *offsets, output);
  } else if (!kNativeMasks || access == Access::lanes) {
    for_lanes(output, [&](int lane, Lane v) RESTRIDE_LAMBDA { store(to + offsets[lane], v); });
  } else if constexpr (kNativeMasks) {
    store_masked(to + *offsets, *mask, output);
  }
}

// `Outputs` is 0 where their number is known only at run time.
template <int Inputs, int Outputs>
void shuffle_groups(const Byte* source, Byte* target, const Offsets& rows, const Shuffle& given) {
  constexpr int kTerms = (Inputs + kTermInputs - 1) / kTermInputs;
  // Copies, because the compiler must assume that a store of bytes changes anything else.
  const Shuffle shuffle = given;
  const Offsets offsets = rows;
  const Index* loads = offsets.source + offsets.repeats;
  const Index* stores = offsets.target + offsets.repeats;
  const auto* indices = reinterpret_cast<const Vector*>(shuffle.indices);
  Vector resident[Outputs ? Outputs * kTerms : 1];
  RESTRIDE_UNROLL
  for (int i = 0; i < Outputs * kTerms; ++i) resident[i] = indices[i];

  for (Index repeat = 0; repeat < offsets.repeats; ++repeat) {
    const Byte* from = source + offsets.source[repeat];
    Byte* to = target + offsets.target[repeat];
    Vector inputs[Inputs];
    inputs[0] = Vector{};
    cover(shuffle.length, shuffle.group, [&](Index at) RESTRIDE_LAMBDA {
      // A broadcast source is loaded once a row.
      if (Inputs > 1 || shuffle.source_step || at == 0) {
        load_inputs(inputs, from + at * shuffle.source_step, shuffle.load, loads, shuffle.masks);
      }
      const auto emit = [&](int i, const Vector* terms) RESTRIDE_LAMBDA {
        store_output(combine<Inputs>(inputs, terms + i * kTerms), to + at * shuffle.target_step,
                     shuffle.store, stores + i * kLanes, shuffle.masks + Inputs + i);
      };
      if constexpr (Outputs) {
        RESTRIDE_UNROLL
        for (int i = 0; i < Outputs; ++i) emit(i, resident);
      } else {
        for (int i = 0; i < shuffle.outputs; ++i) emit(i, indices);
      }
    });
  }
}

template <int Inputs = 1, int Outputs = kMostResident>
void shuffle(const Byte* source, Byte* target, const Offsets& offsets, const Shuffle& pattern) {
  if (pattern.inputs > Inputs) {
    if constexpr (Inputs < kMostShuffleInputs) {
      shuffle<Inputs + 1, Inputs < kMostResident ? Outputs : 0>(source, target, offsets, pattern);
    }
  } else if (Outputs == 0 || pattern.outputs == Outputs) {
    shuffle_groups<Inputs, Outputs>(source, target, offsets, pattern);
  } else if constexpr (Outputs > 0) {
    shuffle<Inputs, Outputs - 1>(source, target, offsets, pattern);
  }
}

}  // namespace
}  // namespace restride

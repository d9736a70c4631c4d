// The tiled transpose: blocks of rows through a zip network in registers.
#pragma once

#include "kernels/lanes.h"

namespace restride {
namespace {

constexpr int kHalfLane = kLaneBytes / 2;

// One block: rows are loaded `Load` bytes at a time and stored `Store` bytes at a time. A side
// whose pieces are lanes fills each vector from several rows. If neither side's are, lanes are
// transposed between vectors first, so that each cache line is touched once.
template <int Width, int Size, int Load, int Store>
struct Block {
  using V = Bytes<Size>;
  static constexpr int kPerLane = kLaneBytes / Width;
  static constexpr int kGroups = Load > kLaneBytes && Store > kLaneBytes ? Size / kLaneBytes : 1;
  static constexpr int kSourceRows = (Store > kLaneBytes ? Store : kLaneBytes) / Width;
  static constexpr int kTargetRows = (Load > kLaneBytes ? Load : kLaneBytes) / Width;

  // The rows that the two halves of a short lane have in common.
  Index shared_source_rows;
  Index shared_target_rows;

  RESTRIDE_INLINE Lane load_lane(const Byte* row) const {
    if constexpr (Load != kHalfLane) return load<Lane>(row);
    return Lane(Pack<Word, 2>{load<Word>(row), load<Word>(row + kHalfLane - shared_target_rows * Width)});
  }

  RESTRIDE_INLINE void store_lane(Byte* row, Lane lane) const {
    if constexpr (Store != kHalfLane) return store(row, lane);
    store(row, Pack<Word, 2>(lane)[0]);
    store(row + kHalfLane - shared_source_rows * Width, Pack<Word, 2>(lane)[1]);
  }

  RESTRIDE_INLINE void operator()(const Byte* from, const Index* source_rows, Byte* to,
                                  const Index* target_rows) const {
    const auto source_row = [&](int i) RESTRIDE_LAMBDA {
      return from + source_rows[Store == kHalfLane && i >= kPerLane / 2 ? i - shared_source_rows : i];
    };
    const auto target_row = [&](int i) RESTRIDE_LAMBDA {
      return to + target_rows[Load == kHalfLane && i >= kPerLane / 2 ? i - shared_target_rows : i];
    };

    V groups[kGroups][kPerLane];
    RESTRIDE_UNROLL
    for (int i = 0; i < kPerLane; ++i) {
      if constexpr (Load == Size) {
        V rows[kGroups];
        RESTRIDE_UNROLL
        for (int g = 0; g < kGroups; ++g) rows[g] = load<V>(source_row(g * kPerLane + i));
        interleave<kLaneBytes, Size>(rows);
        RESTRIDE_UNROLL
        for (int g = 0; g < kGroups; ++g) groups[g][i] = rows[g];
      } else {
        groups[0][i] = from_lanes<Size>(
            [&](int lane) RESTRIDE_LAMBDA { return load_lane(source_row(lane * kPerLane + i)); });
      }
    }
    RESTRIDE_UNROLL
    for (int g = 0; g < kGroups; ++g) {
      interleave<Width, kLaneBytes>(groups[g]);
      RESTRIDE_UNROLL
      for (int i = 0; i < kPerLane; ++i) {
        if constexpr (Store == Size) {
          store(target_row(g * kPerLane + i), groups[g][i]);
        } else {
          for_lanes(groups[g][i], [&](int lane, Lane v) RESTRIDE_LAMBDA {
            store_lane(target_row(lane * kPerLane + i), v);
          });
        }
      }
    }
  }
};

template <int Width, int Size, int Load, int Store>
void transpose(const Byte* source, Byte* target, const Offsets& rows, const Transpose& given) {
  using B = Block<Width, Size, Load, Store>;
  const Transpose shape = given;
  const Offsets offsets = rows;
  const Index source_step = lesser<Index>(B::kSourceRows, shape.source.count);
  const Index target_step = lesser<Index>(B::kTargetRows, shape.target.count);
  const B block{B::kSourceRows - source_step, B::kTargetRows - target_step};
  const Index* source_rows = offsets.source + offsets.repeats;
  const Index* target_rows = offsets.target + offsets.repeats;
  const bool along_source = shape.along_source;

  for (Index repeat = 0; repeat < offsets.repeats; ++repeat) {
    const Byte* from = source + offsets.source[repeat];
    Byte* to = target + offsets.target[repeat];
    const auto strip = [&](Index outer) RESTRIDE_LAMBDA {
      cover(along_source ? shape.target.count : shape.source.count,
            along_source ? target_step : source_step, [&](Index inner) RESTRIDE_LAMBDA {
              const Index r = along_source ? outer : inner, c = along_source ? inner : outer;
              block(from + r * shape.source.stride + c * Width,
                    source_rows + (shape.source.stride ? 0 : r),
                    to + c * shape.target.stride + r * Width,
                    target_rows + (shape.target.stride ? 0 : c));
            });
    };
    cover(along_source ? shape.source.count : shape.target.count,
          along_source ? source_step : target_step, strip);
  }
}

struct TransposeShapes {
  TransposeShape shapes[48] = {};
  int count = 0;

  constexpr TransposeShapes() { add_widths<1, 2, 4, 8, 16>(); }

  template <int... Widths>
  constexpr void add_widths() {
    (add_width<Widths>(), ...);
  }

  template <int Width>
  constexpr void add_width() {
    if constexpr (kVectorBytes > 32) add<Width, 64, 64, 64>();
    if constexpr (kVectorBytes > 16) add<Width, 32, 32, 32>();
    if constexpr (Width < kLaneBytes) add_narrow<Width, kLaneBytes>();
    if constexpr (Width < kHalfLane) add_narrow<Width, kHalfLane>();
  }

  // For rows that are short on one side, or on both.
  template <int Width, int Piece>
  constexpr void add_narrow() {
    add<Width, kLaneBytes, Piece, Piece>();
    if constexpr (Piece < kVectorBytes) {
      add<Width, kVectorBytes, Piece, kVectorBytes>();
      add<Width, kVectorBytes, kVectorBytes, Piece>();
    }
  }

  template <int Width, int Size, int Load, int Store>
  constexpr void add() {
    shapes[count++] = {Width, Size, Load, Store, transpose<Width, Size, Load, Store>};
  }
};

constexpr TransposeShapes kTransposes;

}  // namespace
}  // namespace restride

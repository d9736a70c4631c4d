// linspace: double arithmetic with each step rounded as NumPy's is, and one final cast.
#pragma once

#include "kernels/scalars.h"

namespace restride {
namespace {

constexpr int kDoubleLanes = kFloatLanes / 2;

RESTRIDE_INLINE Doubles floor_lanes(Doubles v) {
  // Adding 2^52 of the same sign rounds to an integer. Larger values already are integers.
  const Doubles round = v < 0 ? splat<Doubles>(-0x1p52) : splat<Doubles>(0x1p52);
  const Doubles nearest = v * v < 0x1p104 ? v + round - round : v;
  return nearest > v ? nearest - 1 : nearest;
}

// Cuts a double to a float's precision and keeps a trace of what was cut in the last bit, so that
// rounding on to float16 gives what rounding the double would.
RESTRIDE_INLINE Doubles round_to_odd(Doubles v) {
  constexpr Word kCut = (Word(1) << 29) - 1;
  const auto bits = Pack<Word, kDoubleLanes>(v);
  return Doubles((bits | ((bits & kCut) + kCut)) & ~kCut);
}

template <class T, int... I>
RESTRIDE_INLINE void store_doubles(Byte* to, Doubles low, Doubles high,
                                   std::integer_sequence<int, I...>) {
  using Half = Pack<float, kDoubleLanes>;
  if constexpr (std::is_floating_point_v<T>) {
    using Narrow = Pack<T, kDoubleLanes>;
    store(to, __builtin_convertvector(low, Narrow));
    store(to + sizeof(Narrow), __builtin_convertvector(high, Narrow));
  } else if constexpr (std::is_integral_v<T>) {
    using Wide = Pack<std::conditional_t<sizeof(T) < 4, std::int32_t, T>, kDoubleLanes>;
    using Narrow = Pack<T, kDoubleLanes>;
    store(to, __builtin_convertvector(__builtin_convertvector(floor_lanes(low), Wide), Narrow));
    store(to + sizeof(Narrow),
          __builtin_convertvector(__builtin_convertvector(floor_lanes(high), Wide), Narrow));
  } else {
    store_floats<T>(
        to, __builtin_shufflevector(__builtin_convertvector(round_to_odd(low), Half),
                                    __builtin_convertvector(round_to_odd(high), Half), I...));
  }
}

template <class T>
void write_ramp(Byte* target, Index first, Index count, Ramp ramp) {
  const auto values = [&ramp, divides = ramp.divisor != 1](Doubles i) RESTRIDE_LAMBDA {
    if (divides) return i / ramp.divisor * ramp.step + ramp.start;
    if constexpr (kNativeFused) {
      // Times 1 is exact, and moves the addition from the busy adders to the multipliers.
      return fused_multiply_add(i * ramp.step, splat<Doubles>(ramp.divisor),
                                splat<Doubles>(ramp.start));
    }
    return i * ramp.step + ramp.start;
  };
  const auto write = [&](Byte* to, Doubles low, Doubles high) RESTRIDE_LAMBDA {
    store_doubles<T>(to, values(low), values(high), std::make_integer_sequence<int, kFloatLanes>());
  };
  Doubles low = iota<double, kDoubleLanes>() + double(first), high = low + kDoubleLanes;
  const auto last = splat<Doubles>(double(first + count - 1));
  for (; count >= kFloatLanes; count -= kFloatLanes, target += kFloatLanes * sizeof(T)) {
    write(target, low, high);
    low += kFloatLanes;
    high += kFloatLanes;
  }
  if (count == 0) return;
  // Spare lanes repeat the last value, because those after it may not fit T.
  Byte rest[kFloatLanes * sizeof(T)];
  write(rest, low < last ? low : last, high < last ? high : last);
  __builtin_memcpy(target, rest, count * sizeof(T));
}

void ramp(Byte* target, Index first, Index count, const Ramp& ramp) {
  switch (ramp.scalar) {
    case Scalar::u8:
    case Scalar::i8:
      return write_ramp<std::uint8_t>(target, first, count, ramp);
    case Scalar::u16:
    case Scalar::i16:
      return write_ramp<std::uint16_t>(target, first, count, ramp);
    case Scalar::u32:
      return write_ramp<std::uint32_t>(target, first, count, ramp);
    case Scalar::i32:
      return write_ramp<std::int32_t>(target, first, count, ramp);
    case Scalar::u64:
      return write_ramp<std::uint64_t>(target, first, count, ramp);
    case Scalar::i64:
      return write_ramp<std::int64_t>(target, first, count, ramp);
    case Scalar::f16:
    case Scalar::bf16:  // not offered: see Ramp
      return write_ramp<Float16>(target, first, count, ramp);
    case Scalar::f32:
      return write_ramp<float>(target, first, count, ramp);
    case Scalar::f64:
      return write_ramp<double>(target, first, count, ramp);
  }
}

}  // namespace
}  // namespace restride

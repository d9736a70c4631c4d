// linspace: double arithmetic with each step rounded as NumPy's is, and one final cast.
#pragma once

#include "kernels/scalars.h"

namespace restride {
namespace {

RESTRIDE_INLINE Doubles floor_lanes(Doubles v) {
  // Adding 2^52 of the same sign rounds to an integer. Larger values already are integers.
  const Doubles round = v < 0 ? splat<Doubles>(-0x1p52) : splat<Doubles>(0x1p52);
  const Doubles nearest = v * v < 0x1p104 ? v + round - round : v;
  return nearest > v ? nearest - 1 : nearest;
}

template <class T>
void write_ramp(Byte* target, Index first, Index count, Ramp ramp) {
  constexpr int kStep = sizeof(Doubles) / sizeof(double);
  const auto values_at = [&ramp, divides = ramp.divisor != 1](Doubles i) RESTRIDE_LAMBDA {
    const Doubles v = (divides ? i / ramp.divisor : i) * ramp.step + ramp.start;
    if constexpr (std::is_floating_point_v<T>) {
      return __builtin_convertvector(v, Pack<T, kStep>);
    } else {
      using Wide = std::conditional_t<sizeof(T) < 4, std::int32_t, T>;
      return __builtin_convertvector(__builtin_convertvector(floor_lanes(v), Pack<Wide, kStep>),
                                     Pack<T, kStep>);
    }
  };
  const Doubles lanes = iota<double, kStep>();
  Index at = 0;
  // Two counters, so that one addition does not wait for the other.
  Doubles even = lanes + double(first), odd = even + kStep;
  for (; at + 2 * kStep <= count; at += 2 * kStep, even += 2 * kStep, odd += 2 * kStep) {
    store(target + at * sizeof(T), values_at(even));
    store(target + (at + kStep) * sizeof(T), values_at(odd));
  }
  // One at a time, because a value past the end may not fit T.
  for (; at < count; ++at) store(target + at * sizeof(T), values_at(splat<Doubles>(double(first + at)))[0]);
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
    case Scalar::f32:
      return write_ramp<float>(target, first, count, ramp);
    default:
      return write_ramp<double>(target, first, count, ramp);
  }
}

}  // namespace
}  // namespace restride

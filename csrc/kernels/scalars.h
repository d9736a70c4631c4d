// Each scalar type in memory, to and from vectors of float or double, rounded as NumPy rounds.
#pragma once

#include "kernels/simd/simd.h"

namespace restride {
namespace {

constexpr int kFloatLanes = kVectorBytes / sizeof(float);
using Bits = Pack<std::uint32_t, kFloatLanes>;

// Tags, two bytes wide like the numbers that they stand for.
enum class Float16 : std::uint16_t {};
enum class BFloat16 : std::uint16_t {};

constexpr std::uint32_t kSignBit = 0x80000000;
constexpr std::int32_t kInfinityBits = 0x7f800000;
constexpr int kHalfShift = 13;          // mantissa bits that float has and float16 lacks
constexpr int kHalfRebias = 112 << 23;  // the difference of their exponent biases
constexpr int kHalfInfinity = 0x7c00;
constexpr int kHalfLeastNormal = 0x0400;

// Hardware quiets a signalling NaN and NumPy does not, so a vector with a NaN comes here too.
RESTRIDE_INLINE Floats widen_halves(Ints halves) {
  const Ints magnitude = halves & 0x7fff;
  const Ints normal = (magnitude << kHalfShift) + kHalfRebias;
  const auto subnormal = Ints(__builtin_convertvector(magnitude, Floats) * 0x1p-24f);
  const Ints finite = magnitude < kHalfLeastNormal ? subnormal : normal;
  const Ints widened = magnitude < kHalfInfinity ? finite : normal + kHalfRebias;
  return Floats(Bits(widened) | (Bits(halves) << 16 & kSignBit));
}

RESTRIDE_INLINE Ints narrow_to_halves(Floats v) {
  const auto magnitude = Ints(Bits(v) & ~kSignBit);
  const Ints odd = magnitude >> kHalfShift & 1;
  const Ints normal = (magnitude - kHalfRebias + 0xfff + odd) >> kHalfShift;
  // The last place of 0.5f is that of a float16 subnormal, so the addition does the rounding.
  const Ints subnormal = Ints(Floats(magnitude) + 0.5f) - Ints(splat<Floats>(0.5f));
  const Ints payload = magnitude >> kHalfShift & 0x3ff;
  const Ints nan = kHalfInfinity | (payload == 0 ? splat<Ints>(1) : payload);
  Ints halves = magnitude < kHalfRebias + (kHalfLeastNormal << kHalfShift) ? subnormal : normal;
  halves = halves < kHalfInfinity ? halves : splat<Ints>(kHalfInfinity);
  return (magnitude > kInfinityBits ? nan : halves) | Ints((Bits(v) & kSignBit) >> 16);
}

// As ml_dtypes: to nearest even, and every NaN becomes the quiet one of its sign.
RESTRIDE_INLINE Ints narrow_to_bfloat16(Floats v) {
  const auto bits = Bits(v);
  const Bits rounded = bits + 0x7fff + (bits >> 16 & 1);
  return Ints((v != v ? (bits & kSignBit) | 0x7fc00000 : rounded) >> 16);
}

// `Signalling` keeps a signalling NaN so, which is not worth the time if arithmetic follows.
template <class T, bool Signalling = false>
RESTRIDE_INLINE Floats load_floats(const Byte* from) {
  if constexpr (std::is_same_v<T, Float16>) {
    if constexpr (kNativeHalves) {
      if (const Floats v = load_halves(from); !Signalling || !any_nan(v)) [[likely]]
        return v;
    }
    return widen_halves(load_widened<std::uint16_t>(from));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return Floats(Bits(load_widened<std::uint16_t>(from)) << 16);
  } else if constexpr (sizeof(T) <= 2) {
    return __builtin_convertvector(load_widened<T>(from), Floats);
  } else {
    Pack<T, kFloatLanes> values;
    __builtin_memcpy(&values, from, sizeof values);
    return __builtin_convertvector(values, Floats);
  }
}

template <class T, bool Signalling = false>
RESTRIDE_INLINE void store_floats(Byte* to, Floats v) {
  if constexpr (std::is_same_v<T, Float16>) {
    if constexpr (kNativeHalves) {
      if (!Signalling || !any_nan(v)) [[likely]]
        return store_halves(to, v);
    }
    store_narrowed<2>(to, narrow_to_halves(v));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    store_narrowed<2>(to, narrow_to_bfloat16(v));
  } else {
    store(to, v);
  }
}

// Half `Half` of the lanes of `v`, as doubles.
template <int Half, class V, int... I>
RESTRIDE_INLINE Doubles half_to_doubles(V v, std::integer_sequence<int, I...>) {
  // GCC converts a whole vector well, and half of one lane by lane.
  const auto wide = __builtin_convertvector(v, Pack<double, kFloatLanes>);
  return __builtin_shufflevector(wide, wide, (Half * kFloatLanes / 2 + I)...);
}

template <class T, int Half>
RESTRIDE_INLINE Doubles load_doubles(const Byte* from) {
  constexpr auto kLanes = std::make_integer_sequence<int, kFloatLanes / 2>();
  if constexpr (std::is_same_v<T, double>) {
    return load<Doubles>(from + Half * sizeof(Doubles));
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return half_to_doubles<Half>(load<Ints>(from), kLanes);
  } else {
    return half_to_doubles<Half>(load_floats<T>(from), kLanes);
  }
}

}  // namespace
}  // namespace restride

// Conversion of a contiguous run: load as floats, apply a formula, store as the target type.
#pragma once

#include "kernels/scalars.h"

namespace restride {
namespace {

constexpr int parameter_count(Operation operation) {
  constexpr int kCounts[] = {0, 3, 5, 2};
  return kCounts[int(operation)];
}

template <Operation Op, class V>
RESTRIDE_INLINE V apply(V x, const V* p, const Arithmetic& arithmetic) {
  if constexpr (Op == Operation::normalize) {
    if (arithmetic.divides[0]) x /= p[0];
    x -= p[1];
    return arithmetic.divides[1] ? x / p[2] : x;
  } else if constexpr (Op == Operation::normalize_fused) {
    x = fused_multiply_add(x, p[0], x * p[3]) - p[1];
    return arithmetic.divides[1] ? fused_multiply_add(x, p[2], x * p[4]) : x;
  } else if constexpr (Op == Operation::quantize) {
    return x * p[0] + p[1];
  } else {
    return x;
  }
}

// Integers whose low 16 bits are `v`, saturated and rounded.
RESTRIDE_INLINE Ints saturate(Floats v, const Arithmetic& arithmetic) {
  const auto least = splat<Floats>(arithmetic.least), most = splat<Floats>(arithmetic.most);
  // clamp turns NaN into the least value, which is right if that is 0.
  if (arithmetic.is_signed) v = v == v ? v : Floats{};
  v = clamp(v, least, most);
  // The last place of this constant is 1, so the sum's low bits are v rounded to nearest even.
  return arithmetic.truncates ? __builtin_convertvector(v, Ints) : Ints(v + 0x1.8p23f);
}

template <Operation Op, class Source, class Target>
RESTRIDE_INLINE void convert_run(const Byte* source, Byte* target, Index count,
                                 const Arithmetic& arithmetic, Index channel) {
  constexpr bool kDouble = std::is_same_v<Target, double>;
  using Real = std::conditional_t<kDouble, double, float>;
  using V = std::conditional_t<kDouble, Doubles, Floats>;
  constexpr int kParameters = parameter_count(Op);
  const auto* parameters = static_cast<const Real*>(arithmetic.parameters);

  // What follows a short run is not read next.
  const Index ahead = count * Index(sizeof(Source)) >= kPrefetchBytes ? kPrefetchBytes : 0;

  using Parameters = V[kDouble ? 2 : 1][kParameters + 1];
  const auto load_parameters = [&](Parameters& p, auto load_one) RESTRIDE_LAMBDA {
    RESTRIDE_UNROLL
    for (int i = 0; i < kParameters; ++i) {
      const Real* first = parameters + i * arithmetic.pitch + channel;
      p[0][i] = load_one(first, 0);
      if constexpr (kDouble) p[1][i] = load_one(first, kFloatLanes / 2);
    }
  };
  const auto convert_at = [&](Index at, const Parameters& p) RESTRIDE_LAMBDA {
    const Byte* from = source + at * sizeof(Source);
    Byte* to = target + at * sizeof(Target);
    // Each line takes too many instructions for the processor to look far enough ahead by itself.
    if constexpr (sizeof(Source) >= sizeof(Target)) prefetch(from, ahead);
    const auto write = [&](Byte* place, V v) RESTRIDE_LAMBDA {
      arithmetic.streams ? store_streaming(place, Vector(v)) : store(place, v);
    };
    if constexpr (kDouble) {
      write(to, apply<Op>(load_doubles<Source, 0>(from), p[0], arithmetic));
      write(to + sizeof(V), apply<Op>(load_doubles<Source, 1>(from), p[1], arithmetic));
    } else if constexpr (Op == Operation::quantize) {
      const Floats v = apply<Op>(load_floats<Source>(from), p[0], arithmetic);
      store_narrowed<sizeof(Target)>(to, saturate(v, arithmetic));
    } else {
      constexpr bool kSignalling = Op == Operation::cast && !std::is_integral_v<Source>;
      const Floats v = apply<Op>(load_floats<Source, kSignalling>(from), p[0], arithmetic);
      if constexpr (std::is_same_v<Target, float>) return write(to, v);
      store_floats<Target, kSignalling>(to, v);
    }
  };

  const Index last = count - kFloatLanes;
  Parameters p;
  if (kParameters == 0 || arithmetic.period == 0) {
    load_parameters(p, [](const Real* first, int) { return splat<V>(*first); });
#pragma GCC unroll 2
    for (Index at = 0; at < last; at += kFloatLanes) convert_at(at, p);
    return convert_at(last, p);
  }

  const auto load_and_step = [&](Parameters& next, Index step) RESTRIDE_LAMBDA {
    load_parameters(next, [](const Real* first, int lane) { return load<V>(first + lane); });
    channel += step;
    if (channel >= arithmetic.period) channel -= arithmetic.period;
  };
  Index at = 0;
  // The parameters of 2, 3 or 4 channels repeat every three vectors, and can stay in registers.
  constexpr int kPhases = 3;
  if (!kDouble && kPhases * kFloatLanes % arithmetic.channels == 0) {
    Parameters phases[kPhases];
    RESTRIDE_UNROLL
    for (Parameters& phase : phases) load_and_step(phase, kFloatLanes);
    while (at + kPhases * kFloatLanes <= last) {
      RESTRIDE_UNROLL
      for (int i = 0; i < kPhases; ++i, at += kFloatLanes) convert_at(at, phases[i]);
    }
  }
  const auto convert_and_step = [&](Index here, Index step) RESTRIDE_LAMBDA {
    load_and_step(p, step);
    convert_at(here, p);
  };
  for (; at + kFloatLanes < last; at += kFloatLanes) convert_and_step(at, kFloatLanes);
  if (at < last) convert_and_step(at, last - at);
  convert_and_step(last, 0);
}

template <Operation Op, class Source, class Target>
void convert(const Byte* source, Byte* target, const Offsets& given_offsets, const Runs& given_runs,
             const Arithmetic& given) {
  // Copies, because the compiler must assume that a store of bytes changes anything else.
  const Offsets offsets = given_offsets;
  const Runs runs = given_runs;
  const Arithmetic arithmetic = given;
  for (Index i = 0; i < offsets.repeats; ++i) {
    convert_run<Op, Source, Target>(source + offsets.source[i], target + offsets.target[i],
                                    runs.count, arithmetic, runs.first_channel + runs.channels[i]);
  }
}

template <Operation Op, class Source>
ConvertKernel find_for_target(Scalar target) {
  if constexpr (Op == Operation::quantize) {
    // The bounds carry the sign.
    const bool narrow = target == Scalar::u8 || target == Scalar::i8;
    return narrow ? convert<Op, Source, std::uint8_t> : convert<Op, Source, std::uint16_t>;
  } else {
    if (target == Scalar::f16) return convert<Op, Source, Float16>;
    if (target == Scalar::bf16) return convert<Op, Source, BFloat16>;
    if (target == Scalar::f32) return convert<Op, Source, float>;
    if constexpr (Op != Operation::normalize_fused) {
      if (target == Scalar::f64) return convert<Op, Source, double>;
    }
    return nullptr;
  }
}

template <class Source>
ConvertKernel find_for_source(Operation operation, Scalar target) {
  if (operation == Operation::cast) return find_for_target<Operation::cast, Source>(target);
  if (operation == Operation::normalize) {
    return find_for_target<Operation::normalize, Source>(target);
  }
  if (operation == Operation::quantize) return find_for_target<Operation::quantize, Source>(target);
  // Reciprocals stand in for divisions only once every possible input has been tried.
  if constexpr (kNativeFused && sizeof(Source) == 1) {
    return find_for_target<Operation::normalize_fused, Source>(target);
  }
  return nullptr;
}

ConvertKernel find_convert(Operation operation, Scalar source, Scalar target) {
  if (source == Scalar::u8) return find_for_source<std::uint8_t>(operation, target);
  if (source == Scalar::i8) return find_for_source<std::int8_t>(operation, target);
  if (source == Scalar::u16) return find_for_source<std::uint16_t>(operation, target);
  if (source == Scalar::i16) return find_for_source<std::int16_t>(operation, target);
  if (source == Scalar::i32) return find_for_source<std::int32_t>(operation, target);
  if (source == Scalar::f16) return find_for_source<Float16>(operation, target);
  if (source == Scalar::bf16) return find_for_source<BFloat16>(operation, target);
  if (source == Scalar::f32) return find_for_source<float>(operation, target);
  if (source == Scalar::f64) return find_for_source<double>(operation, target);
  return nullptr;
}

}  // namespace
}  // namespace restride

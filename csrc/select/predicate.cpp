// Rounding never reverses an order, so each comparison passes one interval of a type's values, and
// bisection finds its ends with no rule for any type or corner case.
#include "select/predicate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "copy/conversion.h"

namespace restride::select {
namespace {

// The values of a scalar type other than NaN, numbered in rising order.
class Values {
 public:
  explicit Values(Scalar scalar) : scalar_(scalar), width_(copy::width_of(scalar)) {
    const Word sign = Word(1) << (8 * width_ - 1);
    if (is_float()) {
      const Word infinity = scalar == Scalar::f16    ? 0x7c00
                            : scalar == Scalar::bf16 ? 0x7f80
                            : scalar == Scalar::f32  ? 0x7f800000
                                                     : 0x7ff0000000000000;
      first_key_ = ~infinity;
      last_ = 2 * infinity + 1;
    } else {
      first_key_ = is_signed() ? -sign : 0;
      last_ = 2 * sign - 1;
    }
  }

  Word last() const { return last_; }

  double operator[](Word number) const {
    const Word key = first_key_ + number;
    const bool negative = std::int64_t(key) < 0;
    if (!is_float()) return is_signed() ? double(std::int64_t(key)) : double(key);
    return negative ? -magnitude(~key) : magnitude(key);
  }

  Range range(Word low, Word high, bool invert) const {
    low += first_key_;
    high += first_key_;
    // Floats of one sign are in order by their bits alone, which is a quicker test.
    const Word magnitude = (Word(1) << (8 * width_ - 1)) - 1;
    if (is_float() && std::int64_t(high) < 0) {
      return {width_, false, invert, high ^ magnitude, low ^ magnitude};
    }
    return {width_, is_float() && std::int64_t(low) < 0, invert, low, high};
  }
  Range nothing(bool invert) const { return {width_, false, !invert, 0, ~Word(0)}; }

 private:
  bool is_float() const { return scalar_ >= Scalar::f16; }
  bool is_signed() const { return int(scalar_) % 2; }

  double magnitude(Word bits) const {
    if (scalar_ == Scalar::f64) return std::bit_cast<double>(bits);
    if (scalar_ == Scalar::f32) return std::bit_cast<float>(std::uint32_t(bits));
    if (scalar_ == Scalar::bf16) return std::bit_cast<float>(std::uint32_t(bits << 16));
    const int exponent = int(bits >> 10), mantissa = bits & 0x3ff;
    if (exponent == 31) return INFINITY;
    return exponent ? std::ldexp(mantissa + 0x400, exponent - 25) : std::ldexp(mantissa, -24);
  }

  Scalar scalar_;
  Index width_;
  Word first_key_;
  Word last_;
};

struct Interval {
  bool empty = true;
  Word low = 0;
  Word high = 0;
};

// The values that are both `high_enough` and `low_enough`.
template <class HighEnough, class LowEnough>
Interval find(const Values& values, HighEnough high_enough, LowEnough low_enough) {
  if (!high_enough(values[values.last()]) || !low_enough(values[0])) return {};
  // Steps from the end that passes, by ever smaller powers of two, as long as it still does.
  Word low = values.last(), high = 0;
  for (Word step = std::bit_floor(values.last()); step; step /= 2) {
    if (step <= low && high_enough(values[low - step])) low -= step;
    if (step <= values.last() - high && low_enough(values[high + step])) high += step;
  }
  return {low > high, low, high};
}

template <class Real>
Interval near(const Values& values, Real centre, Real eps) {
  if (!std::isfinite(centre)) return {};
  return find(
      values, [=](double x) { return Real(x) - centre > -eps; },
      [=](double x) { return Real(x) - centre < eps; });
}

}  // namespace

Range range_for(Scalar scalar, Relation relation, double bound, double centre, double eps) {
  using enum Relation;
  const Values values(scalar);
  Interval passed = find(
      values,
      [=](double x) {
        return relation == lt || relation == leq || (relation == gt ? x > bound : x >= bound);
      },
      [=](double x) {
        return relation == gt || relation == geq || (relation == lt ? x < bound : x <= bound);
      });
  if (eps > 0 && (relation == eq || relation == neq)) {
    const Interval close =
        scalar == Scalar::f64 ? near(values, centre, eps) : near(values, float(centre), float(eps));
    // The bound is the centre, rounded, so no value lies between the two intervals.
    if (passed.empty) {
      passed = close;
    } else if (!close.empty) {
      passed = {false, std::min(passed.low, close.low), std::max(passed.high, close.high)};
    }
  }
  const bool invert = relation == neq;
  return passed.empty ? values.nothing(invert) : values.range(passed.low, passed.high, invert);
}

}  // namespace restride::select

// Conversions, lookups and ramps. The Python suite compares them with NumPy on the instruction sets
// that run natively; these make every other one, emulated too, give the same bytes.
#include <cmath>
#include <cstring>
#include <numeric>

#include "copy/conversion.h"
#include "copy/copy.h"
#include "engines.h"
#include "fill/ramp.h"

namespace restride::test {
namespace {

using enum Scalar;

Guarded sources, targets;
std::mt19937_64 random_bits;

void convert(const copy::Conversion& conversion, const Byte* source, Byte* target, Index count) {
  copy::Problem problem(conversion.source_width(), conversion.target_width());
  problem.conversion = &conversion;
  problem.axes.add(count, problem.source_width, problem.target_width);
  copy::run(problem, {source, target});
}

template <class Real>
copy::Conversion with_parameters(Operation operation, Scalar source, Scalar target,
                                 bool truncates) {
  const Real values[] = {255, Real(0.485), Real(0.229)};
  const std::size_t count = operation == Operation::normalize  ? 3
                            : operation == Operation::quantize ? 2
                                                               : 0;
  return {operation, source,
          target,    {reinterpret_cast<const Byte*>(values), count * sizeof(Real)},
          1,         truncates};
}

void check_against_portable(Operation operation, Scalar from, Scalar to, bool truncates) {
  INFO("operation=", int(operation), " from=", int(from), " to=", int(to));
  const auto make = to == f64 ? with_parameters<double> : with_parameters<float>;
  const copy::Conversion conversion = make(operation, from, to, truncates);
  for (Index turn = 0; turn <= 66; ++turn) {
    const Index count = turn < 66 ? turn : 1 << 16;
    const Placement where = placements(turn)[turn % 3];
    Byte* source = sources.place_random(count * conversion.source_width(), where, random_bits);
    if (count == 1 << 16 && conversion.source_width() == 2) {
      for (Index i = 0; i < count; ++i) std::memcpy(source + 2 * i, &i, 2);
    }
    std::vector<Byte> expected(count * conversion.target_width());
    const Table& table = active_table();
    use_table("portable");
    convert(conversion, source, expected.data(), count);
    use_table(table.name);
    convert(conversion, source, targets.place(std::ssize(expected), where), count);
    REQUIRE(targets.holds(expected));
  }
}

TEST_CASE("conversions stay in bounds and give the portable kernels' bytes") {
  on_every_engine([] {
    for (const Scalar from : {u8, i8, u16, i16, i32, f16, bf16, f32, f64}) {
      for (const Scalar to : {f16, bf16, f32, f64}) {
        check_against_portable(Operation::cast, from, to, false);
        check_against_portable(Operation::normalize, from, to, false);
      }
      for (const Scalar to : {u8, i8, u16, i16}) {
        for (const bool truncates : {false, true}) {
          check_against_portable(Operation::quantize, from, to, truncates);
        }
      }
    }
  });
}

TEST_CASE("float16 rounds ties to even and keeps a NaN's payload") {
  const std::uint32_t floats[] = {0x3f801000, 0x3f803000, 0x477fefff, 0x477ff000,
                                  0x33000000, 0xb3000001, 0x7f800001, 0xffa00000};
  const std::vector<std::uint16_t> expected = {0x3c00, 0x3c02, 0x7bff, 0x7c00,
                                               0x0000, 0x8001, 0x7c01, 0xfd00};
  on_every_engine([&] {
    std::vector<std::uint16_t> halves(expected.size());
    convert(with_parameters<float>(Operation::cast, f32, f16, false),
            reinterpret_cast<const Byte*>(floats), reinterpret_cast<Byte*>(halves.data()),
            std::ssize(halves));
    CHECK(halves == expected);
  });
}

TEST_CASE("lookups of every length stay in bounds") {
  on_every_engine([] {
    for (const Index width : {1, 2, 3, 4, 8, 16}) {
      std::vector<Byte> entries(256 * width);
      std::ranges::generate(entries, [] { return Byte(random_bits()); });
      const copy::Conversion lookup(entries, 1);
      for (Index count = 0; count <= kSweep; ++count) {
        for (const Placement where : placements(count)) {
          const Byte* source = sources.place_random(count, where, random_bits);
          std::vector<Byte> expected(count * width);
          for (Index i = 0; i < count * width; ++i) {
            expected[i] = entries[source[i / width] * width + i % width];
          }
          convert(lookup, source, targets.place(count * width, where), count);
          REQUIRE(targets.holds(expected));
        }
      }
    }
  });
}

template <class T>
void check_ramp(const Ramp& ramp) {
  constexpr Index kFirst = 3;
  for (Index count = 0; count <= kSweep; ++count) {
    std::vector<Byte> expected(count * sizeof(T));
    for (Index i = 0; i < count; ++i) {
      const double exact = double(kFirst + i) / ramp.divisor * ramp.step + ramp.start;
      const T value = T(std::is_integral_v<T> ? std::floor(exact) : exact);
      std::memcpy(&expected[i * sizeof value], &value, sizeof value);
    }
    for (const Placement where : placements(count)) {
      fill::write_ramp(ramp, kFirst, count, targets.place(std::ssize(expected), where));
      REQUIRE(targets.holds(expected));
    }
  }
}

TEST_CASE("ramps of every length stay in bounds") {
  on_every_engine([] {
    check_ramp<double>({f64, 1, 0.1, -7});
    check_ramp<double>({f64, 300, 5e-324, 0});
    check_ramp<float>({f32, 1, 1.0 / 3, -77});
    check_ramp<std::int8_t>({i8, 1, 0.7, -100.5});
    check_ramp<std::uint16_t>({u16, 1, -201.3, 65535});
    check_ramp<std::int32_t>({i32, 1, 1e7 / 3, -2e9});
    check_ramp<std::uint32_t>({u32, 1, 1.5e7, 0.5});
    check_ramp<std::int64_t>({i64, 1, 4.1e13, -0x1p52});
    check_ramp<std::uint64_t>({u64, 1, 7e16, 0});
  });
}

}  // namespace
}  // namespace restride::test

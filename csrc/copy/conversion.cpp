#include "copy/conversion.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "runtime/cpu.h"
#include "runtime/scratch.h"

namespace restride::copy {
namespace {

constexpr Index kEntries = 256;
// Trying reciprocals costs two runs of 256 elements a channel, which more channels may not repay.
constexpr Index kMostFusedChannels = 64;

}  // namespace

Index width_of(Scalar scalar) {
  constexpr Index kWidths[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
  return kWidths[int(scalar)];
}

Conversion::Conversion(Operation operation, Scalar source, Scalar target,
                       std::span<const Byte> parameters, Index channels, bool truncates)
    : operation_(operation),
      source_(source),
      target_(target),
      source_width_(width_of(source)),
      target_width_(width_of(target)),
      channels_(channels) {
  const Table& table = active_table();
  const Index rows = operation == Operation::normalize ? 3 : operation == Operation::quantize ? 2 : 0;
  const Index real_width = target == Scalar::f64 ? sizeof(double) : sizeof(float);
  if (!table.find_convert(operation, source, target) || channels < 0 ||
      std::ssize(parameters) != rows * channels * real_width ||
      (operation == Operation::quantize && target > Scalar::i16)) {
    throw std::invalid_argument("no such conversion");
  }
  if (channels == 0) return;
  arithmetic_.period = round_up(kConvertRun, channels);
  arithmetic_.pitch = arithmetic_.period + kConvertRun;
  arithmetic_.truncates = truncates;
  if (operation == Operation::quantize) {
    const float values = float(1 << 8 * target_width_);
    arithmetic_.least = target == Scalar::i8 || target == Scalar::i16 ? -values / 2 : 0;
    arithmetic_.most = arithmetic_.least + values - 1;
  }
  target == Scalar::f64 ? store_rows<double>(parameters) : store_rows<float>(parameters);
  if (operation == Operation::normalize && channels <= kMostFusedChannels) try_reciprocals(table);
}

Conversion::Conversion(std::span<const Byte> entries, Index channels)
    : is_lookup_(true),
      target_width_(channels > 0 ? std::ssize(entries) / channels / kEntries : 0),
      channels_(channels),
      rows_(2 * entries.size()) {
  const Index bytes = kEntries * target_width_;
  if (bytes == 0 || bytes * channels != std::ssize(entries)) throw std::invalid_argument("no such table");
  for (Index channel = 0; channel < channels; ++channel) {
    const Byte* from = entries.data() + channel * bytes;
    Byte* planes = std::copy_n(from, bytes, rows_.data() + 2 * channel * bytes);
    for (Index plane = 0; plane < target_width_; ++plane) {
      for (Index i = 0; i < kEntries; ++i) *planes++ = from[i * target_width_ + plane];
    }
  }
}

template <class Real>
void Conversion::store_rows(std::span<const Byte> parameters) {
  const Index rows = std::ssize(parameters) / channels_ / sizeof(Real);
  rows_.resize(rows * arithmetic_.pitch * sizeof(Real));
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < arithmetic_.pitch; ++i) {
      Real value;
      std::memcpy(&value, &parameters[(row * channels_ + i % channels_) * sizeof value], sizeof value);
      std::memcpy(&rows_[(row * arithmetic_.pitch + i) * sizeof value], &value, sizeof value);
      if (row != 1 && value != 1) arithmetic_.divides[row / 2] = true;
    }
  }
}

// x * high + x * low, with 1 / d split into two floats, is nearly always x / d to the last bit, and
// several times faster. An 8-bit source has so few values that all of them can be tried.
void Conversion::try_reciprocals(const Table& table) {
  const ConvertKernel fused = table.find_convert(Operation::normalize_fused, source_, target_);
  if (!fused) return;
  const Index pitch = arithmetic_.pitch;
  std::vector<float> values(5 * pitch);
  std::memcpy(values.data(), rows_.data(), rows_.size());
  for (const auto& [high, low] : {std::pair(0, 3), std::pair(2, 4)}) {
    for (Index i = 0; i < pitch; ++i) {
      const double reciprocal = 1 / double(values[high * pitch + i]);
      values[high * pitch + i] = float(reciprocal);
      values[low * pitch + i] = float(reciprocal - double(float(reciprocal)));
    }
  }
  const auto* bytes = reinterpret_cast<const Byte*>(values.data());
  std::vector<Byte> rows(bytes, bytes + values.size() * sizeof(float));

  std::array<Byte, kEntries> inputs;
  std::iota(inputs.begin(), inputs.end(), 0);
  const Runner divide(*this, table, false);
  for (Index channel = 0; channel < channels_; ++channel) {
    std::array<Byte, kEntries * sizeof(float)> exact{}, quick{};
    divide(inputs.data(), exact.data(), kEntries, channel);
    fused(inputs.data(), quick.data(), kEntries, arithmetic(rows), channel);
    if (exact != quick) return;
  }
  fused_rows_ = std::move(rows);
}

Arithmetic Conversion::arithmetic(const std::vector<Byte>& rows) const {
  Arithmetic arithmetic = arithmetic_;
  arithmetic.parameters = rows.data();
  arithmetic.period = 0;
  return arithmetic;
}

Conversion::Runner::Runner(const Conversion& c, const Table& table, bool along_channels)
    : conversion_(c), lookup_(table.lookup), arithmetic_(c.arithmetic(c.fused_rows_)) {
  if (c.is_lookup_) return;
  if (!c.fused_rows_.empty()) convert_ = table.find_convert(Operation::normalize_fused, c.source_, c.target_);
  if (!convert_) {
    convert_ = table.find_convert(c.operation_, c.source_, c.target_);
    arithmetic_ = c.arithmetic(c.rows_);
  }
  if (along_channels) arithmetic_.period = c.arithmetic_.period;
}

void Conversion::Runner::operator()(const Byte* source, Byte* target, Index count, Index channel) const {
  const Index width = conversion_.target_width_;
  if (!convert_) {
    lookup_(source, target, count, conversion_.rows_.data() + 2 * channel * kEntries * width, width);
  } else if (count >= kConvertRun) {
    convert_(source, target, count, arithmetic_, channel);
  } else {
    Byte from[kConvertRun * sizeof(double)] = {}, to[kConvertRun * sizeof(double)];
    std::memcpy(from, source, count * conversion_.source_width_);
    convert_(from, to, kConvertRun, arithmetic_, channel);
    std::memcpy(target, to, count * width);
  }
}

}  // namespace restride::copy

#include "copy/conversion.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "runtime/cpu.h"

namespace restride::copy {
namespace {

constexpr Index kEntries = 256;
// Shortcuts cost two runs of 256 elements a channel to find, which more channels may not repay.
constexpr Index kFewChannels = 64;
// Looking up wider entries takes as long as computing them.
constexpr Index kWidestShortcut = 2;

template <class T>
std::vector<T> values_in(std::span<const Byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<Byte*>(values.data()));
  return values;
}

void call_once(ConvertKernel kernel, const Byte* source, Byte* target, Index count,
               const Arithmetic& arithmetic, Index channel) {
  const Index zero = 0;
  kernel(source, target, {1, &zero, &zero}, {count, channel, &zero}, arithmetic);
}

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
  const Index rows = operation == Operation::normalize  ? 3
                     : operation == Operation::quantize ? 2
                                                        : 0;
  const Index real_width = target == Scalar::f64 ? sizeof(double) : sizeof(float);
  if (!table.find_convert(operation, source, target) || channels < 1 ||
      std::ssize(parameters) != rows * channels * real_width ||
      (operation == Operation::quantize && target > Scalar::i16)) {
    throw std::invalid_argument("no such conversion");
  }
  // A period of whole vectors keeps the loads of parameters aligned.
  period_ = channels <= kFewChannels ? std::lcm(channels, kConvertRun) : channels;
  arithmetic_.pitch = round_up(period_, kConvertRun) + kConvertRun;
  arithmetic_.channels = channels;
  arithmetic_.truncates = truncates;
  if (operation == Operation::quantize) {
    const float values = float(1 << 8 * target_width_);
    arithmetic_.is_signed = target == Scalar::i8 || target == Scalar::i16;
    arithmetic_.least = arithmetic_.is_signed ? -values / 2 : 0;
    arithmetic_.most = arithmetic_.least + values - 1;
  }
  rows_ = target == Scalar::f64 ? spread(values_in<double>(parameters))
                                : spread(values_in<float>(parameters));
  if (source_width_ == 1 && target != Scalar::f64 && channels <= kFewChannels) {
    find_shortcuts(table, values_in<float>(parameters));
  }
}

Conversion::Conversion(std::span<const Byte> entries, Index channels)
    : has_formula_(false),
      target_width_(channels > 0 ? std::ssize(entries) / channels / kEntries : 0),
      channels_(channels) {
  if (target_width_ == 0 || channels * kEntries * target_width_ != std::ssize(entries)) {
    throw std::invalid_argument("no such table");
  }
  store_entries(entries);
}

// Repeats each row of parameters to fill the pitch, and notes which divisions are needed.
template <class Real>
std::vector<Line> Conversion::spread(const std::vector<Real>& values) {
  const Index rows = std::ssize(values) / channels_;
  std::vector<Line> lines(rows * arithmetic_.pitch * sizeof(Real) / kLineBytes);
  auto* to = reinterpret_cast<Byte*>(lines.data());
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < arithmetic_.pitch; ++i, to += sizeof(Real)) {
      const Real value = values[row * channels_ + i % channels_];
      std::memcpy(to, &value, sizeof value);
      if ((row == 0 || row == 2) && value != 1) arithmetic_.divides[row / 2] = true;
    }
  }
  return lines;
}

Index Conversion::planes() const { return target_width_ <= kWidestPlanes ? target_width_ : 0; }

Index Conversion::lines_per_table() const {
  return (target_width_ + planes()) * kEntries / kLineBytes;
}

void Conversion::store_entries(std::span<const Byte> entries) {
  const Index bytes = kEntries * target_width_;
  tables_.resize(channels_ * lines_per_table());
  auto* to = reinterpret_cast<Byte*>(tables_.data());
  for (Index channel = 0; channel < channels_; ++channel) {
    const Byte* from = entries.data() + channel * bytes;
    to = std::copy_n(from, bytes, to);
    for (Index plane = 0; plane < planes(); ++plane) {
      for (Index i = 0; i < kEntries; ++i) *to++ = from[i * target_width_ + plane];
    }
  }
}

// What `kernel` makes of every 8-bit value in every channel.
std::vector<Byte> Conversion::tabulate(ConvertKernel kernel, const std::vector<Line>& rows) const {
  std::array<Byte, kEntries> inputs;
  std::iota(inputs.begin(), inputs.end(), 0);
  Arithmetic arithmetic = arithmetic_;
  arithmetic.parameters = rows.data();
  std::vector<Byte> entries(channels_ * kEntries * target_width_);
  for (Index channel = 0; channel < channels_; ++channel) {
    call_once(kernel, inputs.data(), &entries[channel * kEntries * target_width_], kEntries,
              arithmetic, channel);
  }
  return entries;
}

// An 8-bit source has so few values that the results can be looked up, or a quicker formula proved
// on all of them: x * high + x * low, with 1 / d split into two floats, is nearly always x / d.
void Conversion::find_shortcuts(const Table& table, std::vector<float> values) {
  if (target_width_ > kWidestShortcut && operation_ != Operation::normalize) return;
  const std::vector<Byte> exact = tabulate(table.find_convert(operation_, source_, target_), rows_);
  if (target_width_ <= kWidestShortcut) store_entries(exact);
  const ConvertKernel fused = table.find_convert(Operation::normalize_fused, source_, target_);
  if (operation_ != Operation::normalize || !fused) return;
  for (const Index row : {0, 2}) {
    for (Index i = row * channels_; i < (row + 1) * channels_; ++i) {
      const double reciprocal = 1 / double(values[i]);
      values[i] = float(reciprocal);
      values.push_back(float(reciprocal - double(values[i])));
    }
  }
  if (std::vector<Line> rows = spread(values); tabulate(fused, rows) == exact) {
    fused_rows_ = std::move(rows);
  }
}

Conversion::Runner::Runner(const Conversion& c, const Table& table, bool along_channels,
                           bool streams)
    : conversion_(c), table_(table) {
  const bool quick_table = !c.tables_.empty() && c.target_width_ <= table.widest_vector_lookup;
  if (!c.has_formula_ || (quick_table && !along_channels && table.window_bytes > kLaneBytes)) {
    return;
  }
  arithmetic_ = c.arithmetic_;
  arithmetic_.streams = streams;
  arithmetic_.period = along_channels ? c.period_ : 0;
  if (!c.fused_rows_.empty()) {
    convert_ = table.find_convert(Operation::normalize_fused, c.source_, c.target_);
  }
  arithmetic_.parameters = convert_ ? c.fused_rows_.data() : c.rows_.data();
  if (!convert_) convert_ = table.find_convert(c.operation_, c.source_, c.target_);
}

void Conversion::Runner::operator()(const Byte* source, Byte* target, const Offsets& offsets,
                                    const Runs& runs) const {
  if (convert_ && runs.count >= kConvertRun && !arithmetic_.streams) {
    return convert_(source, target, offsets, runs, arithmetic_);
  }
  for (Index i = 0; i < offsets.repeats; ++i) {
    convert_run(source + offsets.source[i], target + offsets.target[i], runs.count,
                runs.first_channel + runs.channels[i]);
  }
}

void Conversion::Runner::convert_run(const Byte* source, Byte* target, Index count,
                                     Index channel) const {
  const Index width = conversion_.target_width_;
  if (!convert_) {
    return table_.lookup(source, target, count,
                         conversion_.tables_[channel * conversion_.lines_per_table()].bytes, width);
  }
  if (count < kConvertRun) return convert_few(source, target, count, channel, false);

  const Index to_line = Index(-std::uintptr_t(target) % kLineBytes);
  // Streaming needs an element that starts a line.
  if (to_line % width) return convert_cached(source, target, count, channel);
  const Index head = to_line / width, body = (count - head) / kConvertRun * kConvertRun;
  for (const Index part : {head, body, count - head - body}) {
    if (part >= kConvertRun) {
      call_once(convert_, source, target, part, arithmetic_, channel);
    } else if (part) {
      convert_few(source, target, part, channel, true);
    }
    source += part * conversion_.source_width_;
    target += part * width;
    if (arithmetic_.period) channel = (channel + part) % arithmetic_.period;
  }
}

void Conversion::Runner::convert_cached(const Byte* source, Byte* target, Index count,
                                        Index channel) const {
  Arithmetic cached = arithmetic_;
  cached.streams = false;
  call_once(convert_, source, target, count, cached, channel);
}

// Fewer elements than the kernel takes.
void Conversion::Runner::convert_few(const Byte* source, Byte* target, Index count, Index channel,
                                     bool streams) const {
  Byte from[kConvertRun * sizeof(double)] = {}, to[kConvertRun * sizeof(double)];
  std::memcpy(from, source, count * conversion_.source_width_);
  convert_cached(from, to, kConvertRun, channel);
  const Index origin = 0;
  (streams ? table_.stream : table_.move)(to, target, {1, &origin, &origin},
                                          {count * conversion_.target_width_, 1, 0, 0});
}

}  // namespace restride::copy

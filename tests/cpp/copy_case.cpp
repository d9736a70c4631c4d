#include "copy_case.h"

#include <cstring>
#include <numeric>
#include <optional>

#include "copy/conversion.h"
#include "copy/copy.h"

namespace restride::test {
namespace {

using copy::Axis;
using copy::Side;

constexpr Index kMostBytes = 96 << 10;

template <std::size_t Count>
Index pick(const Draw& draw, const Index (&choices)[Count]) {
  return choices[draw(Count)];
}

// Nests the axes in a random order, with some gaps and reversals and, in a source, repeats.
void draw_strides(const Draw& draw, copy::Axes& axes, Side side, Index width) {
  std::vector<int> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  for (Index swaps = draw(4) * draw(4); swaps && axes.size(); --swaps) {
    const Index first = draw(axes.size());
    std::swap(order[first], order[draw(axes.size())]);
  }
  Index stride = width, rest = axes.volume();
  for (const int i : order) {
    const Index kind = draw(16);
    const Index spaced = kind == 0   ? stride * (2 + draw(3))
                         : kind == 1 ? stride + 1 + draw(9)
                         : kind == 2 ? round_up(stride, 4096)
                                     : stride;
    if (spaced * rest < Guarded::kCapacity - kLineBytes) stride = spaced;
    axes[i].*side = draw(7) == 0 ? -stride : stride;
    rest /= axes[i].extent;
    if (side == copy::kSource && kind == 3) {
      axes[i].*side = draw(2) * draw(2 * width);
    } else {
      stride *= axes[i].extent;
    }
  }
}

// The offset of index 0 within the bytes that one side spans, and how many those are.
std::pair<Index, Index> span_of(const copy::Axes& axes, Side side, Index width) {
  Index below = 0, size = width;
  for (const Axis& axis : axes) {
    const Index extent = axis.extent - (side == copy::kSource ? axis.padding : 0);
    if (extent == 0) return {0, 0};
    below -= std::min<Index>(0, (extent - 1) * axis.*side);
    size += (extent - 1) * std::abs(axis.*side);
  }
  return {below, size};
}

float mean_of(Index channel) { return float(channel) + 0.25f; }

void write_expected(const CopyCase& test, const Byte* from, Byte* to, Index channel) {
  if (!test.channels) {
    for (Index i = 0; i < test.width; ++i) to[i] = from[test.swap ? test.width - 1 - i : i];
    return;
  }
  const int value =
      test.width == 1 ? from[0] : std::int16_t(from[test.swap] | from[!test.swap] << 8);
  const float converted = (float(value) / 255 - mean_of(channel)) / 3;
  std::memcpy(to, &converted, sizeof converted);
}

void copy_naively(const CopyCase& test, const Byte* source, Byte* target, const Byte* pad) {
  for (Index element = test.axes.volume(); element--;) {
    Index from = 0, to = 0, channel = 0, rest = element;
    bool padded = false;
    for (const Axis& axis : test.axes) {
      const Index i = rest % axis.extent;
      rest /= axis.extent;
      from += i * axis.source;
      to += i * axis.target;
      channel += i * axis.channel;
      padded |= i >= axis.extent - axis.padding;
    }
    write_expected(test, padded ? pad : source + from, target + to, channel);
  }
}

copy::Conversion normalization(const CopyCase& test) {
  std::vector<float> rows(test.channels, 255);
  for (Index channel = 0; channel < test.channels; ++channel) rows.push_back(mean_of(channel));
  rows.resize(3 * test.channels, 3);
  return {Operation::normalize,
          test.width == 1 ? Scalar::u8 : Scalar::i16,
          Scalar::f32,
          {reinterpret_cast<const Byte*>(rows.data()), rows.size() * sizeof(float)},
          test.channels};
}

}  // namespace

CopyCase draw_case(const Draw& draw) {
  CopyCase test;
  const Index kind = draw(8);
  const bool converts = kind < 2, pads = kind == 2;
  test.width =
      converts ? 1 + draw(2) : pick(draw, {1, 1, 1, 2, 2, 3, 4, 4, 5, 6, 8, 12, 16, 24, 70, 600});
  test.swap = !pads && test.width <= 8 && test.width > 1 && draw(8) == 0;
  test.channels = converts;
  Index room = kMostBytes / test.target_width();
  for (Index rank = draw(pick(draw, {4, 5, 7, 11})); rank; --rank) {
    const Index extent = draw(5) ? 1 + draw(pick(draw, {4, 8, 20, 70, 300})) : Index(1) << draw(12);
    const Index padding = pads && draw(2) ? draw(std::min(extent, room) + 1) : 0;
    test.axes.add({std::min(extent, room), 0, 0, padding, false});
    room /= std::min(extent, room);
  }
  draw_strides(draw, test.axes, copy::kSource, test.width);
  draw_strides(draw, test.axes, copy::kTarget, test.target_width());
  if (test.axes.size() && converts && draw(4)) {
    Axis& axis = test.axes[int(draw(test.axes.size()))];
    axis.channel = true;
    test.channels = axis.extent;
  }
  if (test.axes.size() && !pads && draw(4) == 0) {
    test.listed_axis = int(draw(test.axes.size()));
    test.listed_side = draw(2) ? copy::kSource : copy::kTarget;
  }
  for (Placement* placement : {&test.source, &test.target}) {
    *placement = {draw(2) == 0, draw(2) ? 0 : draw(64)};
  }
  return test;
}

std::string check(const CopyCase& test) {
  static Guarded sources, targets;
  static std::mt19937_64 random;
  const auto [source_below, source_size] = span_of(test.axes, copy::kSource, test.width);
  const auto [target_below, target_size] = span_of(test.axes, copy::kTarget, test.target_width());
  if (std::max(source_size, target_size) > Guarded::kCapacity - kLineBytes) return "";
  const Byte* source = sources.place_random(source_size, test.source, random) + source_below;
  Byte* target = targets.place(target_size, test.target) + target_below;
  std::vector<Byte> pad(test.width), expected(target_size, kPoison);
  std::iota(pad.begin(), pad.end(), 1);
  copy_naively(test, source, expected.data() + target_below, pad.data());

  copy::Problem problem(test.width, test.target_width());
  problem.axes = test.axes;
  problem.swap_source = test.swap;
  problem.pad = pad.data();
  std::optional<copy::Conversion> conversion;
  if (test.channels) problem.conversion = &conversion.emplace(normalization(test));
  std::vector<Index> list;
  if (test.listed_axis >= 0) {
    Axis& axis = problem.axes[test.listed_axis];
    for (Index i = 0; i < axis.extent; ++i) list.push_back(i * axis.*test.listed_side);
    axis.*test.listed_side = copy::kListed;
  }
  copy::run(problem, {source, target, list.data()});
  if (targets.holds(expected)) return "";

  std::string text = "width " + std::to_string(test.width) + ", listed axis " +
                     std::to_string(test.listed_axis) + ", channels " +
                     std::to_string(test.channels) + "; extent/source/target/padding:";
  for (const Axis& axis : test.axes) {
    for (const Index number : {axis.extent, axis.source, axis.target, axis.padding}) {
      (text += " ") += std::to_string(number);
    }
    text += ";";
  }
  return text;
}

}  // namespace restride::test

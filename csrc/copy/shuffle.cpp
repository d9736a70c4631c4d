// Planning a periodic shuffle: the axis to run along, how many positions form a group, the windows
// that cover a group on each side, and the tables that map one set of windows to the other.
//
// A window lies wholly between the first and last byte of its row, or is masked. So no load
// strays, and no store needs a second path for the end of a row.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "copy/stage.h"

namespace restride::copy {
namespace {

constexpr int kMostPatternAxes = 8;
constexpr Index kMostOutputs = 16;
constexpr Index kMostPatternBytes = kMostShuffleInputs * kLineBytes;

// The axes of one group. The first is the long axis, cut to the group's positions.
struct Pattern {
  std::array<Axis, kMostPatternAxes> axes;
  int size = 0;
  Index length = 0;  // of the long axis
};

// How windows cover a pattern on one side. Nearby axes join into one span; each index of the others
// is a stream with a span of its own.
struct Cover {
  Index window = 0;
  unsigned joined = 0;  // one bit an axis
  Index span = 0;
  Index streams = 1;
  bool gaps = false;

  Index per_stream() const { return divide_up(span, window); }
  Index windows() const { return streams * per_stream(); }
  Index start(Index i) const { return std::max<Index>(0, std::min(i * window, span - window)); }
};

Cover cover(const Pattern& pattern, Side side, Index width, Index window) {
  Cover cover{.window = window, .span = width};
  Index covered = width;
  unsigned left = (1u << pattern.size) - 1;
  while (left) {
    int next = -1;
    for (int i = 0; i < pattern.size; ++i) {
      if (!(left >> i & 1)) continue;
      if (next < 0 || std::abs(pattern.axes[i].*side) < std::abs(pattern.axes[next].*side)) {
        next = i;
      }
    }
    left &= ~(1u << next);
    const Index extent = pattern.axes[next].extent, stride = std::abs(pattern.axes[next].*side);
    // A target with gaps needs masks, which windows of a lane do not have.
    const bool may_join = side == kSource || window > kLaneBytes || stride == cover.span;
    const Index span = cover.span + (extent - 1) * std::min(stride, 2 * kMostPatternBytes);
    if (may_join && divide_up(span, window) <= extent * cover.per_stream() &&
        span <= 2 * kMostPatternBytes) {
      cover.joined |= 1u << next;
      cover.span = span;
      covered *= extent;
    } else {
      cover.streams *= extent;
    }
  }
  cover.gaps = covered < cover.span;
  return cover;
}

// One side of a shuffle, as its kernel sees it.
struct Port {
  Cover cover;
  Access access = Access::whole;
  Index per_vector = 1;  // windows
  Index vectors = 0;
};

struct Candidate {
  Pattern pattern;
  Word in_pattern = 0;  // one bit for each axis of the block
  Port source, target;
  // Where shuffles stay within lanes, each lane works this many positions after the one before.
  Index lane_shift = 0;
  Index group = 0;
  double cost = kImpossible;
};

class Planner {
 public:
  Planner(const Block& block, const Table& table)
      : block_(block), table_(table), lanes_(table.vector_bytes / kLaneBytes) {
    for (int along = 0; along < std::min(block.axes.size(), kMostPatternAxes); ++along) {
      try_axis(along);
    }
  }

  double cost() const { return best_.cost; }
  void build(Stage& stage) const;

 private:
  bool within_lanes() const { return table_.window_bytes == kLaneBytes; }

  void try_axis(int along) {
    const Axis& axis = block_.axes[along];
    if (std::max(std::abs(axis.source), std::abs(axis.target)) > kMostPatternBytes) return;
    Candidate candidate;
    Pattern& pattern = candidate.pattern;
    pattern.length = axis.extent;
    pattern.axes[pattern.size++] = axis;
    candidate.in_pattern = Word(1) << along;
    Index position_bytes = block_.width;
    for (int i = 0; i < block_.axes.size(); ++i) {
      const Axis& other = block_.axes[i];
      const bool inner_source = other.source && std::abs(other.source) < std::abs(axis.source);
      if (i == along || !(i < along || inner_source)) continue;
      position_bytes *= other.extent;
      if (pattern.size == kMostPatternAxes || position_bytes > 2 * kMostPatternBytes) return;
      pattern.axes[pattern.size++] = other;
      candidate.in_pattern |= Word(1) << i;
    }
    const Index repeats = block_.bytes() / position_bytes / axis.extent;

    const Index wide = table_.window_bytes;
    try_windows(candidate, repeats, wide, wide);
    if (wide > kLaneBytes && position_bytes > 4 * block_.width) {
      try_windows(candidate, repeats, kLaneBytes, wide);
      try_windows(candidate, repeats, wide, kLaneBytes);
    }
  }

  // Tries the groups that just fill, or just overfill, a few windows of either side.
  void try_windows(Candidate& candidate, Index repeats, Index source_window, Index target_window) {
    constexpr Index kMostWindows = 4;
    const Axis along = candidate.pattern.axes[0];
    Index tried[4 * kMostWindows], count = 0;
    for (const auto& [step, window] : {std::pair(std::abs(along.target), target_window),
                                       std::pair(std::abs(along.source), source_window)}) {
      for (Index windows = 1; step && windows <= kMostWindows; ++windows) {
        for (Index positions : {windows * window / step, divide_up(window, step)}) {
          positions = std::clamp<Index>(positions, 1, candidate.pattern.length);
          if (std::find(tried, tried + count, positions) != tried + count) continue;
          tried[count++] = candidate.pattern.axes[0].extent = positions;
          try_group(candidate, repeats, source_window, target_window);
        }
      }
    }
  }

  void try_group(Candidate& c, Index repeats, Index source_window, Index target_window) {
    const Index positions = c.pattern.axes[0].extent;
    c.lane_shift = within_lanes() && c.pattern.length >= lanes_ * positions ? positions : 0;
    c.group = positions + (lanes_ - 1) * c.lane_shift;
    if (!open(c, kSource, source_window, c.source) || c.source.vectors > kMostShuffleInputs) return;
    if (!open(c, kTarget, target_window, c.target) || c.target.vectors > kMostOutputs) return;

    const bool slow_load = c.source.access == Access::masked && !table_.native_masks;
    const double per_repeat = slow_load ? 10 + 2 * double(c.source.cover.span) : 6;
    const double groups = double(divide_up(c.pattern.length, c.group));
    c.cost = double(repeats) * (per_repeat + groups * group_cost(c.source, c.target));
    if (c.cost < best_.cost) best_ = c;
  }

  double group_cost(const Port& in, const Port& out) const {
    const auto accesses = [&](const Port& port) {
      const double per_vector =
          port.access == Access::lanes ? double(lanes_) * (within_lanes() ? 0.8 : 1) : 1;
      return double(port.vectors) * (port.access == Access::masked ? 1.15 : per_vector);
    };
    const Index terms = divide_up(in.vectors, table_.term_inputs);
    const double per_term = !table_.native_shuffle ? 24 : terms > 2 && !within_lanes() ? 0.9 : 0.55;
    double per_store = 0.8;
    // A store that straddles two lines, or fills part of one, is slow unless the next follows on.
    if (out.cover.span <= kLineBytes && out.cover.streams > 1 && !within_lanes()) {
      per_store = out.access == Access::masked ? 2.2 : 1.5;
    }
    // Such a pattern has no kernel of its own, and loops over its outputs.
    if (out.vectors != in.vectors && std::max(in.vectors, out.vectors) > 4) per_store += 0.7;
    return 0.6 + double(terms * out.vectors) * per_term +
           accesses(in) * (within_lanes() ? 0.6 : 0.5) + accesses(out) * per_store;
  }

  bool open(const Candidate& c, Side side, Index window, Port& port) const {
    port.cover = cover(c.pattern, side, block_.width, window);
    port.per_vector = table_.window_bytes / window;
    port.vectors = divide_up(port.cover.windows(), port.per_vector);
    const Index step = c.pattern.axes[0].*side;
    if (port.cover.span < window || (side == kTarget && port.cover.gaps)) {
      port.access = Access::masked;
      const bool loaded_once = side == kSource && step == 0 && port.vectors == 1;
      return port.per_vector == 1 && (table_.native_masks || loaded_once);
    }
    const bool adjacent =
        lanes_ == 1 || (within_lanes() ? c.lane_shift * step == kLaneBytes : port.per_vector == 1);
    port.access = adjacent ? Access::whole : Access::lanes;
    return true;
  }

  // Adds the offset of each lane of each vector of one side.
  void add_lanes(Stage& stage, Side side, const Port& port) const {
    Axes streams;
    Index lowest = 0;
    for (int i = 0; i < best_.pattern.size; ++i) {
      const Axis& axis = best_.pattern.axes[i];
      if (port.cover.joined >> i & 1) {
        lowest += std::min<Index>(0, (axis.extent - 1) * axis.*side);
      } else {
        streams.add(axis);
      }
    }
    std::vector<Index> starts(port.cover.streams);
    enumerate(streams, side, lowest, starts.data());
    std::vector<Index>& offsets = side == kSource ? stage.source_offsets : stage.target_offsets;
    const Index per_stream = port.cover.per_stream();
    for (Index vector = 0; vector < port.vectors; ++vector) {
      for (Index lane = 0; lane < lanes_; ++lane) {
        // Spare lanes repeat the last window.
        const Index window =
            std::min(vector * port.per_vector + lane % port.per_vector, port.cover.windows() - 1);
        offsets.push_back(starts[window / per_stream] + port.cover.start(window % per_stream) +
                          lane * best_.lane_shift * best_.pattern.axes[0].*side);
      }
    }
  }

  // For each element of the pattern: its stream * kStream + its offset within the span.
  static constexpr Index kStream = 1 << 16;
  std::vector<Index> locate(Side side, const Cover& cover) const {
    Axes axes;
    Index origin = 0, stream = kStream;
    for (int i = 0; i < best_.pattern.size; ++i) {
      Axis axis = best_.pattern.axes[i];
      if (cover.joined >> i & 1) {
        origin -= std::min<Index>(0, (axis.extent - 1) * axis.*side);
      } else {
        axis.*side = std::exchange(stream, stream * axis.extent);
      }
      axes.add(axis);
    }
    std::vector<Index> places(axes.volume());
    enumerate(axes, side, origin, places.data());
    return places;
  }

  // A short window may reach on towards the positions that follow, while there are enough of them.
  Index unmasked_groups() const {
    const Index length = best_.pattern.length, step = best_.pattern.axes[0].source;
    if (best_.source.access != Access::masked) return length;
    if (step <= 0) return 0;
    const Index reach = divide_up(table_.vector_bytes - best_.source.cover.span, step);
    return std::max<Index>(0, length - reach) / best_.group;
  }

  void fill_tables(ShuffleStep& step) const;

  const Block& block_;
  const Table& table_;
  const Index lanes_;
  Candidate best_;
};

void Planner::fill_tables(ShuffleStep& step) const {
  const Port &in = best_.source, &out = best_.target;
  const Index size = table_.vector_bytes, terms = divide_up(in.vectors, table_.term_inputs);
  step.masks.resize(in.vectors + out.vectors);
  step.indices.resize(divide_up(out.vectors * terms * size, kLineBytes));
  Byte* const indices = step.indices.front().bytes;
  std::memset(indices, kNotInTerm, step.indices.size() * kLineBytes);

  // Byte `b` of window `w` is byte w * window + b of that side's vectors laid end to end, counting
  // only the first lane of each where shuffles stay within lanes. The sizes are powers of two.
  const int vector_shift = std::countr_zero(Word(table_.window_bytes));
  const int term_shift = std::countr_zero(Word(table_.window_bytes * table_.term_inputs));
  const Index in_vector = table_.window_bytes - 1;
  const Index in_span = in.cover.per_stream() * in.cover.window;
  const Index out_span = out.cover.per_stream() * out.cover.window;
  const Index in_last = in_span - in.cover.window, out_last = out_span - out.cover.window;
  const Index in_overlap = in_last - in.cover.start(in.cover.per_stream() - 1);
  const Index out_overlap = out_last - out.cover.start(out.cover.per_stream() - 1);
  const Index last_window = (out.cover.windows() - 1) * out.cover.window;
  const auto connect = [&](Index from, Index to) {
    const Index output = to >> vector_shift;
    step.masks[from >> vector_shift] |= Word(1) << (from & in_vector);
    step.masks[in.vectors + output] |= Word(1) << (to & in_vector);
    Byte* term = indices + (output * terms + (from >> term_shift)) * size;
    for (Index at = to & in_vector; at < size; at += table_.window_bytes) {
      term[at] = Byte(from & ((1 << term_shift) - 1));
    }
  };

  const std::vector<Index> sources = locate(kSource, in.cover);
  const std::vector<Index> targets = locate(kTarget, out.cover);
  for (std::size_t element = 0; element < sources.size(); ++element) {
    for (Index byte = 0; byte < block_.width; ++byte) {
      const Index source = sources[element] % kStream + byte;
      const Index target = targets[element] % kStream + byte;
      const Index from =
          sources[element] / kStream * in_span + source + (source < in_last ? 0 : in_overlap);
      const Index to = targets[element] / kStream * out_span + target;
      // The last window of a stream overlaps the one before, and both must hold the byte.
      if (target < out_last) connect(from, to);
      if (target + out_overlap < out_last) continue;
      connect(from, to + out_overlap);
      if (to + out_overlap < last_window) continue;
      for (Index spare = to + out_overlap + out.cover.window; spare < out.vectors << vector_shift;
           spare += out.cover.window) {
        connect(from, spare);
      }
    }
  }
}

void Planner::build(Stage& stage) const {
  Walk others = block_;
  for (int i = others.axes.size(); i--;) {
    if (best_.in_pattern >> i & 1) others.axes.remove(i);
  }
  stage.repeat_over(others);
  add_lanes(stage, kSource, best_.source);
  add_lanes(stage, kTarget, best_.target);

  auto& step = stage.step.emplace<ShuffleStep>();
  fill_tables(step);
  const Port &in = best_.source, &out = best_.target;
  step.inputs = int(in.vectors);
  step.kernel = table_.find_shuffle(step.inputs, int(out.vectors), in.access, out.access);
  const Axis& along = best_.pattern.axes[0];
  step.shuffle = {.length = best_.pattern.length,
                  .group = best_.group,
                  .unmasked = unmasked_groups(),
                  .source_step = along.source,
                  .target_step = along.target,
                  .outputs = int(out.vectors),
                  .masks = nullptr,
                  .indices = nullptr};
}

}  // namespace

double plan_shuffle(const Block& block, const Table& table, Stage* stage) {
  const Planner planner(block, table);
  if (stage) planner.build(*stage);
  return planner.cost();
}

}  // namespace restride::copy

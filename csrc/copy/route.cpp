#include "copy/route.h"

#include <algorithm>
#include <utility>

namespace restride::copy {
namespace {

// Memory moves about this much a cycle, so a kernel that is quicker gains nothing.
constexpr double kBytesPerCycle = 16;

void tidy(Block& block) {
  block.simplify();
  block.width = block.fold(block.width);
}

// One stage or, for a block that no one kernel does well, two through packed scratch memory: 3-byte
// pixels to transpose, say, or short axes that are innermost on both sides.
struct Way {
  Block in, out;
  Choice first = {}, second = {};
  double cost = kImpossible;
};

// Marks the innermost axes of one side, as far as a lane's worth.
std::vector<bool> innermost(const Block& block, const Order& order) {
  std::vector<bool> marked(block.axes.size());
  Index bytes = block.width;
  for (auto axis = order.begin(); axis != order.end() && bytes < kLaneBytes; ++axis) {
    marked[*axis] = true;
    bytes *= block.axes[*axis].extent;
  }
  return marked;
}

void try_middle(const Block& block, const Order& order, const Table& table, Way& best) {
  Block in = block, out = block;
  in.target_origin = out.source_origin = 0;
  Index stride = block.width;
  for (const int axis : order) {
    in.axes[axis].target = out.axes[axis].source = stride;
    stride *= block.axes[axis].extent;
  }
  tidy(in);
  const Choice first = cheapest(in, table);
  if (first.cost >= best.cost) return;
  tidy(out);
  const Choice second = cheapest(out, table);
  if (first.cost + second.cost < best.cost) {
    best = {in, out, first, second, first.cost + second.cost};
  }
}

// The middle layout is one side's own order, started at another axis. That makes its stage a plain
// transpose; keeping the far side's innermost axes outermost makes the other stage one too.
Way find_way(Block block, const Table& table) {
  const double floor = double(block.bytes()) / kBytesPerCycle;
  const Choice direct = cheapest(block, table);
  // Two stages must win by a margin, because they overlap reading and writing less.
  Way best = {block, {}, direct, {}, direct.cost - floor / 2};
  if (direct.cost < 1.5 * floor || block.width >= kLaneBytes) return best;
  if (const Index unit = block.width & -block.width; unit < block.width) {
    block.axes.add(block.width / unit, unit, unit);
    block.width = unit;
  }
  const Order orders[] = {memory_order(block.axes, kSource), memory_order(block.axes, kTarget)};
  for (const int near : {0, 1}) {
    const std::vector<bool> far_inner = innermost(block, orders[1 - near]);
    for (int start = 0; start < block.axes.size(); ++start) {
      Order order = orders[near];
      std::rotate(order.begin(), order.begin() + start, order.end());
      std::stable_partition(order.begin() + 1, order.end(),
                            [&](int axis) { return !far_inner[axis]; });
      try_middle(block, order, table, best);
    }
  }
  return best;
}

}  // namespace

Route::Route(const Problem& problem, const Axes& tile, const Table& table, bool crowded)
    : table_(&table),
      tile_(tile),
      source_{{}, problem.source_width, kOperand, problem.swap_source},
      target_{{}, problem.target_width, kOperand, problem.swap_target, crowded} {
  for (const Axis& axis : tile) {
    source_.strides.push_back(axis.source);
    target_.strides.push_back(axis.target);
  }
}

Index Route::reserve(Index bytes) {
  return std::exchange(scratch_bytes_, scratch_bytes_ + round_up(bytes, kLineBytes));
}

Layout Route::stage_in(const Order& order, Index width, int run_axes) {
  Layout layout{std::vector<Index>(tile_.size()), width};
  Index stride = width;
  for (int i = 0; i < tile_.size(); ++i) {
    if (i == run_axes && i > 0 && stride >= 4 * kLineBytes) {
      stride = (divide_up(stride, kLineBytes) | 1) * kLineBytes;
    }
    layout.strides[order[i]] = stride;
    stride *= tile_[order[i]].extent;
  }
  layout.place = reserve(stride);
  return layout;
}

Layout Route::mirror(Side side, bool spreads) {
  const Layout& layout = side == kSource ? source_ : target_;
  const Order order = memory_order(tile_, side);
  int run_axes = contiguous(layout, order).first;
  for (int i = 1; spreads && i < run_axes; ++i) {
    if (tile_[order[i]].extent > 1 && layout.strides[order[i]] % (8 * kLineBytes) == 0)
      run_axes = i;
  }
  Layout mirrored = stage_in(order, layout.width, run_axes);
  mirrored.swapped = layout.swapped;
  return mirrored;
}

std::pair<int, Index> Route::contiguous(const Layout& layout, const Order& order) const {
  int count = 0;
  Index elements = 1;
  for (const int axis : order) {
    if (tile_[axis].extent > 1 && layout.strides[axis] != elements * layout.width) break;
    elements *= tile_[axis].extent;
    ++count;
  }
  return {count, elements};
}

Block Route::block(const Layout& from, const Layout& to) const {
  Block block;
  block.width = from.width;
  block.crowded = to.crowded;
  for (int i = 0; i < tile_.size(); ++i) {
    const Index padding = from.place == kOperand ? tile_[i].padding : 0;
    block.axes.add(tile_[i].extent - padding, from.strides[i], to.strides[i]);
  }
  if (from.swapped != to.swapped) {
    block.axes.add(block.width, -1, 1);
    block.source_origin = block.width - 1;
    block.width = 1;
  }
  tidy(block);
  return block;
}

void Route::add(const Block& block, Index from, Index to, Choice choice) {
  Stage& stage = stages_.emplace_back();
  choice.family(block, *table_, &stage);
  stage.source_place = from;
  stage.target_place = to;
}

void Route::move(const Layout& from, const Layout& to, bool streams) {
  add(block(from, to), from.place, to.place, {plan_move, 0});
  if (!streams) return;
  std::get<MoveStep>(stages_.back().step).streams = true;
  stages_.back().steps = divide_up(tile_.volume() * to.width, kLineBytes);
}

void Route::rearrange(const Layout& from, const Layout& to) {
  const Way way = find_way(block(from, to), *table_);
  if (!way.second.family) return add(way.in, from.place, to.place, way.first);
  const Index middle = reserve(way.in.bytes());
  add(way.in, from.place, middle, way.first);
  add(way.out, middle, to.place, way.second);
}

Choice Route::estimate(const Layout& from, const Layout& to) const {
  const Way way = find_way(block(from, to), *table_);
  return way.second.family ? Choice{nullptr, way.cost} : way.first;
}

}  // namespace restride::copy

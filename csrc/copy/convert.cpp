// Planning a conversion: its kernels take contiguous runs, so the other stages rearrange around it.
#include <algorithm>

#include "copy/conversion.h"
#include "copy/kind.h"

namespace restride::copy {
namespace {

// Converting shorter runs in place costs more than packing them first.
constexpr Index kShortRun = 32;

// The order in which a tile's elements are converted.
struct Sweep {
  Order order;
  Order run;  // its first axes, which one call of the kernel may span
  bool along_channels = false;
};

// That of the wider side, so that the narrower is rearranged. A run stays in one channel, or else
// steps through the channels one element at a time.
Sweep choose_sweep(const Problem& problem, const Axes& tile) {
  Sweep sweep;
  Order& order = sweep.order;
  order = memory_order(tile, problem.source_width > problem.target_width ? kSource : kTarget);
  std::ranges::stable_partition(order, [&](int axis) { return tile[axis].extent > 1; });
  auto run_end = order.end();
  const auto channel = std::ranges::find_if(order, [&](int axis) { return tile[axis].channel; });
  if (channel != order.end() && tile[*channel].extent > 1) {
    Index inside = 1;
    for (auto axis = order.begin(); axis != channel; ++axis) inside *= tile[*axis].extent;
    sweep.along_channels = inside == 1 && problem.conversion->runs_along_channels();
    if (sweep.along_channels) {
      if (tile[*channel].extent < problem.conversion->channels()) run_end = channel + 1;
    } else if (inside >= kShortRun) {
      run_end = channel;
    } else {
      run_end = std::rotate(channel, channel + 1, order.end());
    }
  }
  sweep.run.assign(order.begin(), run_end);
  return sweep;
}

// Whether the kernel can work on a layout where it lies.
bool is_direct(const Route& route, const Sweep& sweep, const Layout& layout) {
  Index longest = 1;
  for (const int axis : sweep.run) longest *= route.tile()[axis].extent;
  return !layout.swapped &&
         route.contiguous(layout, sweep.run).second >= std::min(longest, kShortRun);
}

void add_conversion(Route& route, const Sweep& sweep, const Layout& from, const Layout& to,
                    bool streams) {
  const auto [spanned, count] =
      std::min(route.contiguous(from, sweep.run), route.contiguous(to, sweep.run));
  const auto run = std::span(sweep.run).first(spanned);
  Walk rows;
  Axes channels;
  for (int i = 0; i < route.tile().size(); ++i) {
    if (std::ranges::find(run, i) != run.end()) continue;
    const Axis& axis = route.tile()[i];
    rows.axes.add(axis.extent, from.strides[i], to.strides[i]);
    channels.add(axis.extent, axis.channel, 0);
  }
  Stage stage;
  stage.repeat_over(rows);
  ConvertStep step{count, sweep.along_channels, streams, std::vector<Index>(stage.repeats)};
  enumerate(channels, kSource, 0, step.channels.data());
  stage.step = std::move(step);
  stage.source_place = from.place;
  stage.target_place = to.place;
  route.add(std::move(stage));
}

}  // namespace

Route converting_route(const Kind& kind) {
  const Problem& problem = kind.problem;
  const bool narrows = problem.source_width > problem.target_width;
  // A kernel that streams for itself computes while its stores drain.
  const bool may_stream = problem.conversion->can_stream() && !kind.transposes && !narrows;
  const Tuning& tuning = kind.tuning;
  const TileGoal& goal = !kind.transposes ? tuning.staged_tile
                         : !narrows       ? tuning.widened_transpose_tile
                         : kind.crowded   ? tuning.staged_transpose_tile
                                          : tuning.narrowed_transpose_tile;
  Route route = may_stream ? kind.route_for(goal) : kind.streaming_route_or(goal);
  const Sweep sweep = choose_sweep(problem, route.tile());

  Layout from = route.source();
  if (!is_direct(route, sweep, from)) {
    from = route.stage_in(sweep.order, from.width);
    route.rearrange(route.source(), from);
  }
  const Index run =
      std::min(route.contiguous(from, sweep.run), route.contiguous(route.target(), sweep.run))
          .second;
  // Long runs are written one after the other, so their rows need no help against collisions.
  const bool streams = kind.streams(route);
  if (streams ? may_stream && run >= tuning.streaming_run
              : is_direct(route, sweep, route.target())) {
    add_conversion(route, sweep, from, route.target(), streams);
    return route;
  }
  kind.deliver(route, [&](const Layout& last) {
    const bool direct = is_direct(route, sweep, last);
    const Layout to = direct ? last : route.stage_in(sweep.order, last.width);
    add_conversion(route, sweep, from, to, false);
    if (!direct) route.rearrange(to, last);
  });
  return route;
}

}  // namespace restride::copy

#include "copy/plan.h"

#include <algorithm>

#include "copy/conversion.h"
#include "copy/route.h"

namespace restride::copy {
namespace {

// Converting shorter runs in place costs more than packing them first.
constexpr Index kShortConversion = 32;
// An element this wide is a run already, and would not leave room for many in scratch memory.
constexpr Index kWidestStaged = 512;

class Planner {
 public:
  Planner(const Problem& problem, const Table& table, const Tuning& tuning)
      : problem_(problem), table_(table), tuning_(tuning) {}

  Plan plan() const {
    if (problem_.conversion) return converting();
    return problem_.pad ? padding() : copying();
  }

 private:
  Route route_for(const TileGoal& goal) const { return {problem_, choose_tile(problem_, goal), table_}; }

  // Streaming needs long runs in the target: it is slow on parts of cache lines.
  bool streams(const Route& route) const {
    if (!table_.native_streams || problem_.traffic() < tuning_.streaming_bytes) return false;
    const Index run = route.contiguous(route.target(), memory_order(route.tile(), kTarget)).second;
    return run * problem_.target_width >= tuning_.streaming_run && !problem_.swap_target;
  }

  // Adds `write(layout)`, into the target or, with `staged`, into runs that are then moved there.
  template <class Write>
  void deliver(Route& route, bool staged, Write write) const {
    const bool streaming = streams(route);
    if (!(staged || streaming) || problem_.swap_target || problem_.target_width > kWidestStaged) {
      return write(route.target());
    }
    const Layout runs = route.mirror(route.target(), kTarget);
    write(runs);
    route.move(runs, route.target(), streaming);
  }

  Plan copying() const {
    const Route probe = route_for(tuning_.probe_tile);
    const Block block = probe.block(probe.source(), probe.target());
    const auto family = cheapest(block, table_).family;
    if (block.width >= tuning_.streaming_run) {
      Route route = route_for(tuning_.run_tile);
      route.move(route.source(), route.target(), streams(route));
      return finish(route);
    }
    const bool detours = probe.estimate(probe.source(), probe.target()).detours;
    const bool transposes = detours || family == plan_transpose;
    const bool collides = family == plan_transpose && rows_collide(block, table_, kTarget);
    Route route = route_for(transposes ? tuning_.streamed_transpose_tile : tuning_.streamed_tile);
    if (!streams(route)) {
      route = route_for(collides || detours       ? tuning_.staged_transpose_tile
                        : family == plan_transpose ? tuning_.transpose_tile
                        : family == plan_shuffle   ? tuning_.shuffle_tile
                                                   : tuning_.move_tile);
    }
    deliver(route, collides, [&](const Layout& to) { route.rearrange(route.source(), to); });
    return finish(route);
  }

  // The source goes into scratch memory whose other elements hold the pad, and on from there.
  Plan padding() const {
    Route route = route_for(tuning_.staged_tile);
    Side side = kSource;
    double least = kImpossible;
    for (const Side tried : {kSource, kTarget}) {
      Route trial = route;
      const Layout padded = trial.stage_in(memory_order(trial.tile(), tried), problem_.source_width);
      const double cost = trial.estimate(trial.source(), padded).cost + trial.estimate(padded, trial.target()).cost;
      if (cost < least) least = cost, side = tried;
    }
    const Layout padded = route.stage_in(memory_order(route.tile(), side), problem_.source_width);
    route.rearrange(route.source(), padded);
    route.rearrange(padded, route.target());
    Plan plan = finish(route);
    plan.padded_bytes = route.tile().volume() * problem_.source_width;
    return plan;
  }

  // Elements are converted in the order of the wider side, so that the narrower is rearranged.
  Plan converting() const {
    Route route = route_for(tuning_.staged_tile);
    const Axes& tile = route.tile();
    const Side wide = problem_.source_width > problem_.target_width ? kSource : kTarget;
    Order order = memory_order(tile, wide);
    std::stable_partition(order.begin(), order.end(), [&](int axis) { return tile[axis].extent > 1; });

    // A run stays in one channel, or else steps through the channels one element at a time.
    int run_axes = tile.size();
    bool along_channels = false;
    const auto channel = std::ranges::find_if(order, [&](int axis) { return tile[axis].channel; });
    if (channel != order.end() && tile[*channel].extent > 1) {
      Index inside = 1;
      for (auto axis = order.begin(); axis != channel; ++axis) inside *= tile[*axis].extent;
      along_channels = inside == 1 && problem_.conversion->runs_along_channels();
      if (along_channels) {
        if (tile[*channel].extent < problem_.conversion->channels()) run_axes = 1;
      } else if (inside >= kShortConversion) {
        run_axes = int(channel - order.begin());
      } else {
        std::rotate(channel, channel + 1, order.end());
        --run_axes;
      }
    }
    const Order run(order.begin(), order.begin() + run_axes);
    Index longest = 1;
    for (const int axis : run) longest *= tile[axis].extent;
    const auto is_direct = [&](const Layout& operand) {
      return !operand.swapped && route.contiguous(operand, run).second >= std::min(longest, kShortConversion);
    };

    Layout from = route.source();
    if (!is_direct(from)) {
      from = route.stage_in(order, from.width);
      route.rearrange(route.source(), from);
    }
    deliver(route, false, [&](const Layout& last) {
      const bool direct = is_direct(last);
      const Layout to = direct ? last : route.stage_in(order, last.width);
      route.add(convert(route, from, to, run, along_channels));
      if (!direct) route.rearrange(to, last);
    });
    return finish(route);
  }

  static Stage convert(const Route& route, const Layout& from, const Layout& to, const Order& run,
                       bool along_channels) {
    const auto [in_run, count] = std::min(route.contiguous(from, run), route.contiguous(to, run));
    Walk rows;
    Axes channels;
    for (int i = 0; i < route.tile().size(); ++i) {
      if (std::find(run.begin(), run.begin() + in_run, i) != run.begin() + in_run) continue;
      const Axis& axis = route.tile()[i];
      rows.axes.add(axis.extent, from.strides[i], to.strides[i]);
      channels.add(axis.extent, axis.channel, 0);
    }
    Stage stage;
    stage.repeat_over(rows);
    ConvertStep step{count, along_channels, std::vector<Index>(stage.repeats)};
    enumerate(channels, kSource, 0, step.channels.data());
    stage.step = std::move(step);
    stage.source_place = from.place;
    stage.target_place = to.place;
    return stage;
  }

  Plan finish(Route& route) const {
    Plan plan;
    plan.table = &table_;
    plan.stages = route.take_stages();
    plan.scratch_bytes = route.scratch_bytes();
    const auto* last = std::get_if<MoveStep>(&plan.stages.back().step);
    plan.streams = last && last->streams;
    for (int i = 0; i < problem_.axes.size(); ++i) {
      const Axis& axis = problem_.axes[i];
      if (axis.listed()) plan.listed = axis.source == kListed ? kSource : kTarget;
      const Index tile = route.tile()[i].extent, count = divide_up(axis.extent, tile);
      if (count > 1) plan.loops.push_back({axis, tile, count});
      plan.tiles *= count;
    }
    return plan;
  }

  const Problem& problem_;
  const Table& table_;
  const Tuning& tuning_;
};

}  // namespace

Plan make_plan(const Problem& problem, const Table& table, const Tuning& tuning) {
  return Planner(problem, table, tuning).plan();
}

std::string describe(const Plan& plan) {
  std::string text;
  for (const Stage& stage : plan.stages) text += (text.empty() ? "" : ", then ") + describe(stage);
  return text + "; " + std::to_string(plan.tiles) + (plan.tiles == 1 ? " tile" : " tiles");
}

}  // namespace restride::copy

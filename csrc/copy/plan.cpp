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

// Aligning the tiles of a loop takes one more of them.
constexpr Index kTilesToAlign = 8;
// A longer burst of prefetches only waits for itself.
constexpr Index kMostLinesAtOnce = 128;
constexpr Index kMostLinesAhead = 4096;
// Hardware prefetchers follow this many streams with ease.
constexpr Index kFewStreams = 12;

// The bytes of both sides, those that a broadcast reads again counted once.
Index footprint(const Problem& problem) {
  Index read = problem.source_width;
  for (const Axis& axis : problem.axes) read *= axis.source ? axis.extent : 1;
  return read + problem.axes.volume() * problem.target_width;
}

Index slice_bytes(const Problem& problem) {
  Index bytes = problem.target_width;
  for (const Axis& axis : problem.axes) bytes *= axis.listed() ? 1 : axis.extent;
  return bytes;
}

class Planner {
 public:
  Planner(const Problem& problem, const Table& table, const Tuning& tuning)
      : problem_(problem),
        table_(table),
        tuning_(tuning),
        probe_(route_for(tuning.probe_tile)),
        transposes_(probe_.streams(kSource) > kFewStreams || probe_.streams(kTarget) > kFewStreams),
        collides_(probe_.rows_collide(slice_bytes(problem))) {}

  Plan plan() const {
    if (problem_.conversion) return converting();
    return problem_.pad ? padding() : copying();
  }

 private:
  Route route_for(const TileGoal& goal) const {
    return {problem_, choose_tile(problem_, goal), table_};
  }

  // Streaming needs long runs in the target: it is slow on parts of cache lines.
  bool streams(const Route& route) const {
    if (!table_.native_streams || footprint(problem_) < tuning_.streaming_bytes ||
        problem_.swap_target)
      return false;
    return route.run(kTarget) * problem_.target_width >= tuning_.streaming_run;
  }

  // A route for streaming, if that is on, or else with tiles of `goal`.
  Route choose_route(const TileGoal& goal) const {
    Route route = route_for(transposes_ ? tuning_.streamed_transpose_tile : tuning_.streamed_tile);
    return streams(route) ? route : route_for(goal);
  }

  // Adds `write(layout)`, into the target or into runs that are then moved there.
  template <class Write>
  void deliver(Route& route, Write write) const {
    const bool streaming = streams(route);
    if (!(collides_ || streaming) || problem_.swap_target ||
        problem_.target_width > kWidestStaged) {
      return write(route.target());
    }
    const Layout runs = route.mirror(route.target(), kTarget);
    write(runs);
    route.move(runs, route.target(), streaming);
  }

  Plan copying() const {
    const Block block = probe_.block(probe_.source(), probe_.target());
    if (block.width >= kWidestStaged) {
      Route route = route_for(tuning_.run_tile);
      route.move(route.source(), route.target(), streams(route));
      return finish(route);
    }
    const auto family = probe_.estimate(probe_.source(), probe_.target()).family;
    Route route = choose_route(collides_ || !family       ? tuning_.staged_transpose_tile
                               : family == plan_move      ? tuning_.move_tile
                               : family == plan_transpose ? tuning_.transpose_tile
                                                          : tuning_.shuffle_tile);
    deliver(route, [&](const Layout& to) { route.rearrange(route.source(), to); });
    return finish(route);
  }

  // The source goes into scratch memory whose other elements hold the pad, and on from there.
  Plan padding() const {
    Route route = route_for(tuning_.staged_tile);
    Side side = kSource;
    double least = kImpossible;
    for (const Side tried : {kSource, kTarget}) {
      Route trial = route;
      const Layout padded =
          trial.stage_in(memory_order(trial.tile(), tried), problem_.source_width);
      const double cost =
          trial.estimate(trial.source(), padded).cost + trial.estimate(padded, trial.target()).cost;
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
    Route route = choose_route(transposes_ ? tuning_.staged_transpose_tile : tuning_.staged_tile);
    const Axes& tile = route.tile();
    const Side wide = problem_.source_width > problem_.target_width ? kSource : kTarget;
    Order order = memory_order(tile, wide);
    std::stable_partition(order.begin(), order.end(),
                          [&](int axis) { return tile[axis].extent > 1; });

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
      return !operand.swapped &&
             route.contiguous(operand, run).second >= std::min(longest, kShortConversion);
    };

    Layout from = route.source();
    if (!is_direct(from)) {
      from = route.stage_in(order, from.width);
      route.rearrange(route.source(), from);
    }
    deliver(route, [&](const Layout& last) {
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

  // Has stage `fetching` work through the cache lines of the next tile's source.
  void add_lookahead(const Axes& tile, std::size_t fetching, Plan& plan) const {
    Axes lines;
    lines.add(1, kLineBytes, 0);
    Index lowest = 0, run = problem_.source_width;
    for (const int i : memory_order(tile, kSource)) {
      const Index stride = tile[i].source, reach = (tile[i].extent - 1) * stride;
      if (lines.size() == 1 && std::abs(stride) <= std::max(run, kLineBytes)) {
        run += std::abs(reach);
        lowest += std::min<Index>(0, reach);
      } else if (stride) {
        lines.add(tile[i]);
      }
    }
    lines[0].extent = divide_up(run, kLineBytes);
    const Index steps = plan.stages[fetching].steps;
    const Index pace = std::max<Index>(1, (lines.volume() + steps * 3 / 4) / steps);
    if (pace > kMostLinesAtOnce || steps * pace > kMostLinesAhead) return;
    Stage& first = plan.stages.front();
    plan.fetching_stage = fetching;
    plan.fetch_start = std::ssize(first.source_offsets);
    plan.fetch_pace = pace;
    first.add_offsets(lines, kSource, lowest);
    first.source_offsets.resize(plan.fetch_start + steps * pace, first.source_offsets.back());
  }

  Side alignable_side(const Axis& axis, Index tile) const {
    for (const Side side : {kTarget, kSource}) {
      const Index step = axis.*side;
      const auto keeps_alignment = [&](const Axis& other) {
        return std::abs(other.*side) <= step ||
               (other.*side % kLineBytes == 0 && other.*side != kListed);
      };
      if (step > 0 && step % kLineBytes && step * tile % kLineBytes == 0 &&
          std::ranges::all_of(problem_.axes, keeps_alignment)) {
        return side;
      }
    }
    return nullptr;
  }

  Plan finish(Route& route) const {
    Plan plan;
    plan.table = &table_;
    plan.stages = route.take_stages();
    plan.scratch_bytes = route.scratch_bytes();
    const auto* last = std::get_if<MoveStep>(&plan.stages.back().step);
    plan.streams = last && last->streams;
    if (plan.streams && plan.stages.size() > 1) {
      add_lookahead(route.tile(), plan.stages.size() - 1, plan);  // so reads and writes overlap
    } else if (transposes_ && footprint(problem_) >= tuning_.lookahead_bytes &&
               !problem_.conversion) {
      add_lookahead(route.tile(), 0, plan);
    }
    for (int i = 0; i < problem_.axes.size(); ++i) {
      const Axis& axis = problem_.axes[i];
      if (axis.listed()) plan.listed = axis.source == kListed ? kSource : kTarget;
      const Index tile = route.tile()[i].extent, count = divide_up(axis.extent, tile);
      if (count > 1)
        plan.loops.push_back(
            {axis, tile,
             collides_ && count >= kTilesToAlign ? alignable_side(axis, tile) : nullptr});
      plan.tiles *= count;
    }
    // Tiles follow each other through the source: waiting for a load costs more than for a store.
    std::ranges::sort(plan.loops, {},
                      [](const Loop& loop) { return Word(std::abs(loop.axis.source)) - 1; });
    return plan;
  }

  const Problem& problem_;
  const Table& table_;
  const Tuning& tuning_;
  const Route probe_;  // a middling tile, to tell what kind of problem this is
  const bool transposes_;
  const bool collides_;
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

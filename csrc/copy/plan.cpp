#include "copy/plan.h"

#include <algorithm>

#include "copy/kind.h"

namespace restride::copy {
namespace {

// Aligning the tiles of a loop takes one more of them.
constexpr Index kTilesToAlign = 8;
// A longer burst of prefetches only waits for itself, and a longer list takes too much memory.
constexpr Index kMostLinesAtOnce = 128;
constexpr Index kMostLinesAhead = 4096;
// The two partial lines of a longer run hardly count.
constexpr Index kLongRun = 8 << 10;

const TileGoal& goal_for_copy(const Kind& kind) {
  const Tuning& tuning = kind.tuning;
  if (kind.staging == Staging::source) return tuning.staged_source_tile;
  if (kind.staging == Staging::target || !kind.family) return tuning.staged_transpose_tile;
  if (kind.family == plan_move) return tuning.move_tile;
  if (kind.family == plan_shuffle) return tuning.shuffle_tile;
  // Whether one axis makes the source's runs, and so spaces the target's rows.
  const bool even = std::ranges::any_of(kind.problem.axes, [&](const Axis& axis) {
    return std::abs(axis.source) == kind.width && !axis.listed() &&
           axis.extent * kind.width >= tuning.even_transpose_tile.source_run;
  });
  return even ? tuning.even_transpose_tile : tuning.transpose_tile;
}

Route copying_route(const Kind& kind) {
  const Tuning& tuning = kind.tuning;
  if (kind.width >= kWidestStaged) {
    Route route = kind.route_for(tuning.run_tile);
    route.move(route.source(), route.target(), kind.streams(route));
    return route;
  }
  Route route = kind.streaming_route_or(goal_for_copy(kind));
  Layout from = route.source();
  if (kind.staging == Staging::source && !kind.streams(route)) {
    from = route.mirror(kSource, true);
    route.move(route.source(), from, false);
  }
  kind.deliver(route, [&](const Layout& to) { route.rearrange(from, to); });
  return route;
}

// The source goes into scratch memory whose other elements hold the pad, and on from there.
Route padding_route(const Kind& kind) {
  Route route = kind.route_for(kind.tuning.padded_tile);
  const Axes& tile = route.tile();
  const Index width = kind.problem.source_width;
  // That memory is in the order of either side or, lacking masked stores, in planes.
  Order orders[] = {memory_order(tile, kSource), memory_order(tile, kTarget),
                    memory_order(tile, kSource)};
  std::ranges::stable_partition(orders[2], [&](int axis) { return !tile[axis].padding; });
  const auto cost = [&](const Order& order) {
    Route trial = route;
    const Layout padded = trial.stage_in(order, width);
    return trial.estimate(trial.source(), padded).cost +
           trial.estimate(padded, trial.target()).cost;
  };
  const double costs[] = {cost(orders[0]), cost(orders[1]), cost(orders[2])};
  const Layout padded = route.stage_in(orders[std::ranges::min_element(costs) - costs], width);
  route.rearrange(route.source(), padded);
  route.rearrange(padded, route.target());
  return route;
}

// Has stage `fetching` work through the cache lines of the next tile's source.
void add_lookahead(const Axes& tile, Index width, std::size_t fetching, Plan& plan) {
  Axes lines;
  lines.add(1, kLineBytes, 0);
  Index lowest = 0, run = width;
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

Side alignable_side(const Axes& axes, const Axis& axis, Index tile) {
  for (const Side side : {kTarget, kSource}) {
    const Index step = axis.*side;
    const auto keeps_alignment = [&](const Axis& other) {
      return std::abs(other.*side) <= step ||
             (other.*side % kLineBytes == 0 && other.*side != kListed);
    };
    if (step > 0 && step % kLineBytes && step * tile % kLineBytes == 0 &&
        std::ranges::all_of(axes, keeps_alignment)) {
      return side;
    }
  }
  return nullptr;
}

// Whether many streamed runs would end within a line, which only the next run of a row completes.
bool has_ragged_runs(const Axes& axes, const Plan& plan) {
  if (!plan.seams) return false;
  const Index run = std::get<MoveStep>(plan.stages.back().step).move.width;
  const auto shifts_runs = [=](const Axis& axis) {
    return std::abs(axis.target) > run && axis.target % kLineBytes;
  };
  return run < kLongRun && (run % kLineBytes || std::ranges::any_of(axes, shifts_runs));
}

void add_loops(const Axes& axes, const Axes& tile, bool aligns, Plan& plan) {
  for (int i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    if (axis.listed()) plan.listed = axis.source == kListed ? kSource : kTarget;
    const Index extent = tile[i].extent, count = divide_up(axis.extent, extent);
    if (count == 1) continue;
    const Side side =
        aligns && count >= kTilesToAlign ? alignable_side(axes, axis, extent) : nullptr;
    plan.loops.push_back({axis, extent, side});
    plan.tiles *= count;
  }
  // Tiles follow each other through the source: waiting for a load costs more than for a store.
  // But the runs of a row must come in turn to be joined.
  const Side followed = has_ragged_runs(axes, plan) ? kTarget : kSource;
  std::ranges::sort(plan.loops, {},
                    [=](const Loop& loop) { return Word(std::abs(loop.axis.*followed)) - 1; });
}

}  // namespace

Plan make_plan(const Problem& problem, const Table& table, const Tuning& tuning) {
  const Kind kind(problem, table, tuning);
  Route route = problem.conversion ? converting_route(kind)
                : problem.pad      ? padding_route(kind)
                                   : copying_route(kind);
  const Axes& tile = route.tile();
  Plan plan;
  plan.table = &table;
  plan.stages = route.take_stages();
  plan.scratch_bytes = route.scratch_bytes();
  plan.padded_bytes = problem.pad ? tile.volume() * problem.source_width : 0;

  const std::size_t last = plan.stages.size() - 1;
  const auto* move = std::get_if<MoveStep>(&plan.stages[last].step);
  const auto* convert = std::get_if<ConvertStep>(&plan.stages[last].step);
  const bool converts_streaming = convert && convert->streams;
  plan.streams = converts_streaming || (move && move->streams);
  const Index lookahead_bytes =
      move && last == 0 ? tuning.move_lookahead_bytes : tuning.lookahead_bytes;
  if (move && move->streams && last > 0) {
    plan.seams = plan.stages[last].repeats * move->move.count;
    add_lookahead(tile, problem.source_width, last, plan);  // so that reads and writes overlap
  } else if (kind.scatters_reads && kind.footprint >= lookahead_bytes && !problem.conversion &&
             !plan.streams) {
    add_lookahead(tile, problem.source_width, 0, plan);
  }
  add_loops(problem.axes, tile, kind.crowded || converts_streaming, plan);
  return plan;
}

std::string describe(const Plan& plan) {
  std::string text;
  for (const Stage& stage : plan.stages) text += (text.empty() ? "" : ", then ") + describe(stage);
  return text + "; " + std::to_string(plan.tiles) + (plan.tiles == 1 ? " tile" : " tiles");
}

}  // namespace restride::copy

#include "copy/kind.h"

#include <algorithm>
#include <array>

namespace restride::copy {
namespace {

constexpr Index kFewStreams = 12;
// Of any first-level cache with 4 KB pages. Its 8 to 12 ways serve both sides of a copy.
constexpr Index kCacheSets = 64;
constexpr Index kRowsPerSet = 7;

Index footprint_of(const Problem& problem) {
  Index read = problem.source_width;
  for (const Axis& axis : problem.axes) read *= axis.source ? axis.extent : 1;
  return read + problem.axes.volume() * problem.target_width;
}

// How many stretches of a tile lie apart on one side.
Index count_streams(const Axes& tile, Side side, Index width) {
  Index span = width, count = 1;
  for (const int i : memory_order(tile, side)) {
    const Index stride = std::abs(tile[i].*side);
    if (stride > span + kLineBytes) {
      count *= tile[i].extent;
    } else {
      span += (tile[i].extent - 1) * stride;
    }
  }
  return count;
}

// Listed slices tend to be allocated one after another, with a header each.
Index likely_slice_pitch(const Problem& problem) {
  Index bytes = problem.target_width;
  for (const Axis& axis : problem.axes) bytes *= axis.listed() ? 1 : axis.extent;
  return bytes + kLaneBytes;
}

// A line that is used in two parts must stay in the cache from the first to the second.
bool rows_collide(const Problem& problem, const Axes& tile, Side side) {
  if (count_streams(tile, side, side == kSource ? problem.source_width : problem.target_width) == 1)
    return false;
  // The rows are the indices of the other side's innermost axes, up to this side's innermost.
  std::vector<Index> rows = {0};
  for (const int i : memory_order(tile, side == kSource ? kTarget : kSource)) {
    const Index extent = tile[i].extent, stride = std::abs(tile[i].*side);
    if (extent == 1) continue;
    if (stride < 4 * kLineBytes) {
      if (rows.size() > 1 || extent * stride >= kLineBytes) break;
      continue;
    }
    const Index count = std::ssize(rows);
    const Index pitch = stride == kListed ? likely_slice_pitch(problem) : stride;
    for (Index j = count; j < std::min(count * extent, kCacheSets); ++j) {
      rows.push_back(rows[j % count] + j / count * pitch);
    }
  }
  std::array<Index, kCacheSets> users{};
  return std::ranges::any_of(
      rows, [&](Index row) { return ++users[row / kLineBytes % kCacheSets] > kRowsPerSet; });
}

// A kernel on wide items has few target rows open, and can finish them before it starts on others.
bool outruns_crowding(const Problem& problem, const Route& probe) {
  constexpr Index kWideItem = 8;
  return !problem.conversion && probe.block(probe.source(), probe.target()).width >= kWideItem &&
         !rows_collide(problem, probe.tile(), kSource) &&
         probe.estimate(probe.source(), probe.target()).family;
}

}  // namespace

Kind::Kind(const Problem& problem, const Table& table, const Tuning& tuning)
    : problem(problem),
      table(table),
      tuning(tuning),
      probe(problem, choose_tile(problem, tuning.probe_tile), table, false),
      footprint(footprint_of(problem)),
      scatters_reads(count_streams(probe.tile(), kSource, problem.source_width) > kFewStreams),
      transposes(scatters_reads ||
                 count_streams(probe.tile(), kTarget, problem.target_width) > kFewStreams),
      crowded(rows_collide(problem, probe.tile(), kTarget)),
      collides(crowded && !outruns_crowding(problem, probe)) {}

Route Kind::route_for(const TileGoal& goal) const {
  return {problem, choose_tile(problem, goal), table, crowded};
}

Route Kind::streaming_route_or(const TileGoal& goal) const {
  if (footprint < tuning.streaming_bytes) return route_for(goal);
  Route route = route_for(transposes ? tuning.streamed_transpose_tile : tuning.streamed_tile);
  return streams(route) ? route : route_for(goal);
}

bool Kind::streams(const Route& route) const {
  if (!table.native_streams || footprint < tuning.streaming_bytes || problem.swap_target) {
    return false;
  }
  const Index run = route.contiguous(route.target(), memory_order(route.tile(), kTarget)).second;
  return run * problem.target_width >= tuning.streaming_run;
}

void Kind::deliver(Route& route, const std::function<void(const Layout&)>& write) const {
  const bool streaming = streams(route);
  if (!(collides || streaming) || problem.swap_target || problem.target_width > kWidestStaged) {
    return write(route.target());
  }
  const Layout runs = route.mirror_target();
  write(runs);
  route.move(runs, route.target(), streaming);
}

}  // namespace restride::copy

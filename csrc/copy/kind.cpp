#include "copy/kind.h"

#include <algorithm>
#include <array>

namespace restride::copy {
namespace {

constexpr Index kFewStreams = 12;
// Of any first-level cache with 4 KB pages. Its 8 to 12 ways serve both sides of a copy.
constexpr Index kCacheSets = 64;
constexpr Index kRowsPerSet = 7;
// What one block of a transpose may put on a set: of the target's rows, and of the source's.
// ("28, 28", "512, 512", "64, 64")
constexpr Index kStoresPerSet = 8;
constexpr Index kLoadsPerSet = 16;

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

// The most of a side's first `open` rows that fall on one set of the first-level cache.
Index rows_per_set(const Problem& problem, const Axes& tile, Side side, Index open) {
  if (count_streams(tile, side, side == kSource ? problem.source_width : problem.target_width) == 1)
    return 1;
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
    for (Index j = count; j < std::min(count * extent, open); ++j) {
      rows.push_back(rows[j % count] + j / count * pitch);
    }
  }
  std::array<Index, kCacheSets> users{};
  for (const Index row : rows) ++users[row / kLineBytes % kCacheSets];
  return std::ranges::max(users);
}

// A line that is used in two parts must stay in the cache from the first to the second.
bool is_crowded(const Problem& problem, const Axes& tile, Side side) {
  return rows_per_set(problem, tile, side, kCacheSets) > kRowsPerSet;
}

bool has_aligned_rows(const Problem& problem) {
  return std::ranges::none_of(problem.axes, [](const Axis& axis) {
    return std::abs(axis.target) >= 4 * kLineBytes &&
           (axis.target % kLineBytes || axis.target == kListed);
  });
}

Staging choose_staging(const Problem& problem, const Route& probe, Index width, Family family,
                       bool crowded) {
  const Axes& tile = probe.tile();
  const auto in_block = [&](Side side) {
    return rows_per_set(problem, tile, side, std::max<Index>(1, kLineBytes / width));
  };
  if (!family) return crowded ? Staging::target : Staging::none;
  // Staging the source pays only before a transpose, and with whole lines to move.
  const Index source_run = probe.contiguous(probe.source(), memory_order(tile, kSource)).second;
  const bool stages_source =
      family == plan_transpose && source_run * problem.source_width >= kLineBytes;
  if (!crowded)
    return stages_source && in_block(kSource) > kLoadsPerSet ? Staging::source : Staging::none;
  // A kernel that has few target rows open can finish them before it starts on others. That takes
  // it down the source's rows, which must then not be crowded too.
  constexpr Index kWideItem = 8;
  const bool few_open =
      width >= kWideItem || (has_aligned_rows(problem) && in_block(kTarget) <= kStoresPerSet);
  if (!few_open) return Staging::target;
  if (!is_crowded(problem, tile, kSource)) return Staging::none;
  return stages_source && width < kWideItem ? Staging::source : Staging::target;
}

}  // namespace

Kind::Kind(const Problem& problem, const Table& table, const Tuning& tuning)
    : problem(problem),
      table(table),
      tuning(tuning),
      probe(problem, choose_tile(problem, tuning.probe_tile), table, false),
      width(probe.block(probe.source(), probe.target()).width),
      footprint(footprint_of(problem)),
      scatters_reads(count_streams(probe.tile(), kSource, problem.source_width) > kFewStreams),
      transposes(scatters_reads ||
                 count_streams(probe.tile(), kTarget, problem.target_width) > kFewStreams),
      family(problem.conversion || problem.pad
                 ? nullptr
                 : probe.estimate(probe.source(), probe.target()).family),
      crowded(is_crowded(problem, probe.tile(), kTarget)),
      staging(choose_staging(problem, probe, width, family, crowded)) {}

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
  if (!(staging == Staging::target || streaming) || problem.swap_target ||
      problem.target_width > kWidestStaged) {
    return write(route.target());
  }
  const Layout runs = route.mirror(kTarget, !streaming);
  write(runs);
  route.move(runs, route.target(), streaming);
}

}  // namespace restride::copy

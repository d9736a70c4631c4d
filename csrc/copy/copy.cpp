#include "copy/copy.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "copy/conversion.h"
#include "copy/execute.h"
#include "runtime/cpu.h"
#include "runtime/pool.h"

namespace restride::copy {
namespace {

// A tile holds every axis with padding whole, so larger ones are filled first and then copied into.
constexpr Index kMostPaddedBytes = 64 << 10;

// All that a plan depends on, besides the axes.
struct Traits {
  const Table* table;
  const Tuning* tuning;
  Index source_width, target_width;
  Index channels;  // 0 without a conversion
  bool swap_source, swap_target, pads, along_channels;

  bool operator==(const Traits&) const = default;
};

Index table_bytes(const Plan& plan) {
  Index entries = 0;
  for (const Stage& stage : plan.stages) {
    entries += std::ssize(stage.source_offsets) + std::ssize(stage.target_offsets);
  }
  return entries * sizeof(Index);
}

// Planning takes microseconds, and programs repeat their shapes. Each thread keeps its own plans,
// so there is no lock to contend for, or to be held at a fork.
const Plan& cached_plan(const Problem& problem) {
  struct Entry {
    Word hash;
    Traits traits;
    Axes axes;
    Plan plan;
  };
  constexpr std::size_t kEntries = 32;
  constexpr Index kMostTableBytes = 384 << 10;
  thread_local std::vector<std::unique_ptr<Entry>> recent;  // most recent first

  const Traits traits = {&active_table(),
                         &tuning(),
                         problem.source_width,
                         problem.target_width,
                         problem.conversion ? problem.conversion->channels() : 0,
                         problem.swap_source,
                         problem.swap_target,
                         problem.pad != nullptr,
                         problem.conversion && problem.conversion->runs_along_channels()};
  Word hash = 0;
  for (const Axis& axis : problem.axes) {
    hash = ((hash * 31 + axis.extent) * 31 + axis.source) * 31 + axis.target;
  }
  auto found = std::ranges::find_if(recent, [&](const auto& entry) {
    return entry->hash == hash && entry->traits == traits && entry->axes == problem.axes;
  });
  if (found == recent.end()) {
    std::unique_ptr<Entry> entry(
        new Entry{hash, traits, problem.axes, make_plan(problem, *traits.table, *traits.tuning)});
    Index bytes = table_bytes(entry->plan);
    std::size_t kept = 0;
    while (kept < std::min(recent.size(), kEntries - 1) &&
           (bytes += table_bytes(recent[kept]->plan)) <= kMostTableBytes)
      ++kept;
    recent.resize(kept);
    found = recent.insert(recent.end(), std::move(entry));
  }
  std::rotate(recent.begin(), found, found + 1);
  return recent.front()->plan;
}

// So few runs, of so few bytes, that moving them one by one is quicker than finding a plan.
bool needs_no_plan(const Problem& problem) {
  if (problem.conversion || problem.pad || problem.swap_source != problem.swap_target) return false;
  Index runs = problem.axes.volume();
  if (problem.axes.size()) {
    const Axis& inner = problem.axes[0];
    if (inner.source == problem.source_width && inner.target == inner.source) runs /= inner.extent;
  }
  return runs <= tuning().unplanned_runs && problem.traffic() < 2 * tuning().bytes_per_thread;
}

void run_unplanned(Problem& problem, Operands operands) {
  Move move = {problem.fold(problem.source_width), 1, 0, 0};
  Axes& axes = problem.axes;
  if (const int i = stepped_axis(axes, move.width); i >= 0) {
    move = {move.width, axes[i].extent, axes[i].source, axes[i].target};
    axes.remove(i);
  }
  Index sources[kMostUnplannedRuns], targets[kMostUnplannedRuns];
  const Index repeats = enumerate(axes, kSource, 0, sources) - sources;
  enumerate(axes, kTarget, 0, targets);
  for (const Axis& axis : axes) {
    if (!axis.listed()) continue;
    for (Index& offset : std::span(axis.source == kListed ? sources : targets, repeats)) {
      offset = resolve(offset, operands.list) + *operands.list;
    }
  }
  active_table().move(operands.source, operands.target, {repeats, sources, targets}, move);
}

bool pads_in_tiles(const Problem& problem) {
  Index bytes = problem.source_width;
  for (const Axis& axis : problem.axes) {
    if (axis.padding == axis.extent) return false;
    if (axis.padding) bytes *= axis.extent;
  }
  return bytes <= kMostPaddedBytes;
}

void fill_then_copy(Problem& problem, Operands operands) {
  Problem fill(problem.source_width);
  for (Axis& axis : problem.axes) {
    fill.axes.add(axis.extent, 0, axis.target);
    axis.extent -= std::exchange(axis.padding, 0);
  }
  run(fill, {std::exchange(problem.pad, nullptr), operands.target});
  run(problem, operands);
}

}  // namespace

void run(Problem& problem, Operands operands) {
  if (problem.axes.volume() == 0 || problem.target_width == 0) return;
  if (std::ranges::none_of(problem.axes, &Axis::padding)) problem.pad = nullptr;
  if (problem.pad && !pads_in_tiles(problem)) return fill_then_copy(problem, operands);
  for (const Axis& axis : problem.axes) {
    if (operands.list && axis.listed() && axis.extent == 1) {  // about to be dropped
      (axis.source == kListed ? problem.source_origin : problem.target_origin) += *operands.list;
    }
  }
  problem.simplify();
  operands.source += problem.source_origin;
  operands.target += problem.target_origin;
  if (needs_no_plan(problem)) return run_unplanned(problem, operands);

  execute(cached_plan(problem), problem, operands);
}

std::string explain(Problem& problem) {
  std::string text = "nothing to copy";
  int threads = 1;
  if (problem.axes.volume() && problem.target_width) {
    problem.simplify();
    if (needs_no_plan(problem)) {
      text = "move (" + std::to_string(problem.fold(problem.source_width)) + "-byte runs); no plan";
    } else {
      const Plan& plan = cached_plan(problem);
      text = describe(plan);
      threads = threads_for(problem.line_traffic(), plan.tiles);
    }
  }
  return text + "; " + active_table().name + ", " + std::to_string(threads) +
         (threads == 1 ? " thread" : " threads");
}

}  // namespace restride::copy

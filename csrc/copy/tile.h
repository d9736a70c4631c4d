// Cutting a problem into tiles that suit the caches.
#pragma once

#include <vector>

#include "copy/problem.h"
#include "runtime/tuning.h"

namespace restride::copy {

// Axis numbers, innermost first.
using Order = std::vector<int>;

// The axes by rising stride on one side. Broadcast axes come last: they make no run longer.
Order memory_order(const Axes& axes, Side side);

// The problem's axes with the extents of one tile. All tiles are alike: along an axis that they do
// not divide, the last one overlaps the one before, so one plan serves them all.
Axes choose_tile(const Problem& problem, const TileGoal& goal);

}  // namespace restride::copy

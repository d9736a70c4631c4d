// A plan: a grid of equal tiles, and the stages that each goes through. It depends on no address,
// and never changes once it is made.
#pragma once

#include <string>
#include <vector>

#include "copy/stage.h"
#include "runtime/tuning.h"

namespace restride::copy {

struct Loop {
  Axis axis;
  Index tile;   // its extent along the axis
  Side aligns;  // where moving the tiles along can start them all on cache lines, if anywhere
};

struct Plan {
  const Table* table;
  std::vector<Loop> loops;  // innermost first
  Index tiles = 1;
  std::vector<Stage> stages;
  Index scratch_bytes = 0;
  Index padded_bytes = 0;  // at the start of scratch memory, to fill with the pad
  Side listed = nullptr;
  bool streams = false;
  Index seams = 0;  // one for each run of the last stage, if that streams from scratch memory
  // One stage may fetch the next tile's source meanwhile. The cache lines for that are listed from
  // entry `fetch_start` of the first stage's source offsets on.
  std::size_t fetching_stage = 0;
  Index fetch_start = 0;
  Index fetch_pace = 0;
};

// `problem` is simplified, and not empty.
Plan make_plan(const Problem& problem, const Table& table, const Tuning& tuning);

std::string describe(const Plan& plan);

}  // namespace restride::copy

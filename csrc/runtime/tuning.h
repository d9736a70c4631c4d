// The sizes that the engines are tuned by. After each stands the benchmark that set it: a module
// of `benchmarks`, or a pattern for `python -m benchmarks --filter`.
#pragma once

#include "kernels/table.h"

namespace restride {

constexpr Index kMostUnplannedRuns = 256;

// A tile grows until it holds `bytes`, and its contiguous runs are this long on each side.
struct TileGoal {
  Index bytes;
  Index source_run;
  Index target_run;
};

// Bytes count reads and writes together.
struct Tuning {
  // So many runs are moved in about the time that it takes to find a plan. (calls)
  Index unplanned_runs = kMostUnplannedRuns;

  // A worker that is awake pays from here on, and one that must be woken from there. (scaling)
  Index bytes_per_thread = 768 << 10;
  Index waking_bytes = 7 << 20;

  // Both follow from the size of the last-level cache. Beyond the first, a result would not stay
  // in that cache anyway, and is written around it; beyond the second, part of a transposed source
  // comes from memory, and is fetched a tile ahead. ("depth", random_views)
  Index streaming_bytes = 0;
  Index lookahead_bytes = 0;
  // Moves have time to spare for that, so they start beyond the second level. ("14, 37")
  Index move_lookahead_bytes = 4 << 20;
  // Shorter runs are too much made of partial lines to be streamed. ("transpose")
  Index streaming_run = 256;

  // To tell what kind of problem this is.
  TileGoal probe_tile = {32 << 10, 128, 128};
  // Moves of short runs pass over a tile several times, so it stays in the first level. ("copy")
  TileGoal move_tile = {16 << 10, 512, 512};
  // Long runs and shuffles pass once, and are cut only to be shared out. ("stack", "depth")
  TileGoal run_tile = {128 << 10, 1024, 1024};
  TileGoal shuffle_tile = {192 << 10, 256, 256};
  // Few target rows are open at once, so that their half-written lines stay put. The processor
  // keeps up with more if they are evenly spaced. (random_views, "1000")
  TileGoal transpose_tile = {64 << 10, 192, 1024};
  TileGoal even_transpose_tile = {64 << 10, 512, 1024};
  // Through scratch memory in the first level. ("1024", "convert")
  TileGoal staged_transpose_tile = {32 << 10, 128, 256};
  TileGoal staged_source_tile = {32 << 10, 512, 128};  // ("512, 512", "64, 64")
  TileGoal staged_tile = {16 << 10, 128, 128};
  // A conversion sweeps the side of the wider dtype, and wants long runs there. ("transposed to")
  TileGoal widened_transpose_tile = {32 << 10, 128, 1024};
  TileGoal narrowed_transpose_tile = {32 << 10, 512, 256};
  TileGoal padded_tile = {8 << 10, 128, 128};  // ("relayout")
  // Small enough that one tile's streaming stores drain while the next is made. ("540, 960")
  TileGoal streamed_tile = {8 << 10, 128, 512};
  // Memory wants long reads, and takes streaming stores in short runs. ("4096", random_views)
  TileGoal streamed_transpose_tile = {32 << 10, 512, 256};

  // Mask elements whose values and positions stay in the first level. ("select")
  Index select_chunk = kLargestChunk;
};

const Tuning& tuning();

// For tests: threads, streaming stores, plans and tiles at any size, so that small arrays have
// several tiles.
void set_eager(bool eager);

}  // namespace restride

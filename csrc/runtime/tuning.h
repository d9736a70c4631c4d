// Every size that the engines are tuned by. Each names the cases of `python -m benchmarks --filter`
// that it was measured on.
#pragma once

#include "kernels/table.h"

namespace restride {

// A tile grows until it holds `bytes`, and its contiguous runs are this long on each side.
struct TileGoal {
  Index bytes;
  Index source_run;
  Index target_run;
};

struct Tuning {
  Index unplanned_runs = 256;
  Index bytes_per_thread = 1 << 20;
  Index streaming_bytes = 0;
  Index streaming_run = 512;
  TileGoal probe_tile = {32 << 10, 128, 128};
  TileGoal move_tile = {16 << 10, 512, 512};
  TileGoal run_tile = {128 << 10, 1024, 1024};
  TileGoal shuffle_tile = {64 << 10, 256, 256};
  TileGoal transpose_tile = {128 << 10, 256, 256};
  TileGoal staged_transpose_tile = {32 << 10, 128, 256};
  TileGoal staged_tile = {8 << 10, 128, 128};
  TileGoal streamed_tile = {4 << 10, 256, 512};
  TileGoal streamed_transpose_tile = {64 << 10, 256, 512};
  Index select_chunk = 4096;
};

const Tuning& tuning();

// For tests: threads, streaming stores, plans and tiles at any size, so that small arrays have seams.
void set_eager(bool eager);

}  // namespace restride

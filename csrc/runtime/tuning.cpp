#include "runtime/tuning.h"

#include <algorithm>
#include <atomic>

#include "runtime/cache.h"

namespace restride {
namespace {

Tuning for_this_processor() {
  Tuning tuning;
  // A large server cache is shared by many cores, and serves one no faster than memory does.
  constexpr Index kLeast = 8 << 20, kMost = 32 << 20;
  const Index cache = last_level_cache_bytes();
  tuning.streaming_bytes = (cache ? std::clamp(cache, kLeast, kMost) : kMost) / 10 * 7;
  tuning.lookahead_bytes = tuning.streaming_bytes / 10 * 6;
  return tuning;
}

constexpr TileGoal kSmallTile = {512, 64, 64};
constexpr Tuning kEager = {
    .unplanned_runs = 0,
    .bytes_per_thread = 1,
    .waking_bytes = 0,
    .streaming_bytes = 0,
    .lookahead_bytes = 0,
    .move_lookahead_bytes = 0,
    .streaming_run = 16,
    .probe_tile = kSmallTile,
    .move_tile = kSmallTile,
    .run_tile = kSmallTile,
    .shuffle_tile = kSmallTile,
    .transpose_tile = kSmallTile,
    .even_transpose_tile = kSmallTile,
    .staged_transpose_tile = kSmallTile,
    .staged_source_tile = kSmallTile,
    .staged_tile = kSmallTile,
    .widened_transpose_tile = kSmallTile,
    .narrowed_transpose_tile = kSmallTile,
    .padded_tile = kSmallTile,
    .streamed_tile = kSmallTile,
    .streamed_transpose_tile = kSmallTile,
    .select_chunk = 128,
};
const Tuning kNormal = for_this_processor();
std::atomic<const Tuning*> in_use = &kNormal;

}  // namespace

const Tuning& tuning() { return *in_use.load(std::memory_order_relaxed); }

void set_eager(bool eager) { in_use.store(eager ? &kEager : &kNormal, std::memory_order_relaxed); }

}  // namespace restride

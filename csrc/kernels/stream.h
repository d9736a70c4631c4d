// Runs of bytes, written around the cache.
#pragma once

#include "kernels/move.h"

namespace restride {
namespace {

// A partial line is fetched so many runs before it is written.
constexpr Index kSeamsAhead = 4;

// From 1 byte to less than a line. An ordinary store has to fetch the line first, and holds up the
// streaming stores behind it, so it is only for bytes that no streaming store is small enough for.
void stream_part_of_line(const Byte* from, Byte* to, Index bytes, Index soon) {
  const auto are_multiples = [&](Index size) {
    return (to_alignment(to, size) | bytes % size) == 0;
  };
  if (are_multiples(kLaneBytes)) {
    for (Index at = 0; at < bytes; at += kLaneBytes) {
      store_streaming(to + at, load<Lane>(from + at));
    }
  } else if (are_multiples(sizeof(int))) {
    for (Index at = 0; at < bytes; at += sizeof(int)) {
      store_streaming(to + at, load<int>(from + at));
    }
  } else {
    prefetch(to, soon);  // the same part of a later run
    with_mover(bytes, [&](auto mover) RESTRIDE_LAMBDA { mover(from, to); });
  }
}

// Streams the whole lines of a run from `at` on, and returns where they end.
RESTRIDE_INLINE Index stream_lines(const Byte* from, Byte* to, Index at, Index width,
                                   Lookahead& ahead) {
  for (; at + kLineBytes <= width; at += kLineBytes) {
    fetch_ahead(ahead);
    RESTRIDE_UNROLL
    for (Index part = 0; part < kLineBytes; part += kVectorBytes) {
      store_streaming(to + at + part, load<Vector>(from + at + part));
    }
  }
  return at;
}

void stream(const Byte* source, Byte* target, const Offsets& given, const Move& move) {
  const Index width = move.width, soon = kSeamsAhead * move.target_step;
  Lookahead ahead = given.ahead;
  const Offsets offsets = {given.repeats, given.source, given.target};
  for_runs(source, target, offsets, move, [&](const Byte* from, Byte* to) RESTRIDE_LAMBDA {
    Index at = lesser(to_alignment(to, kLineBytes), width);
    if (at) stream_part_of_line(from, to, at, soon);
    at = stream_lines(from, to, at, width, ahead);
    if (at < width) stream_part_of_line(from + at, to + at, width - at, soon);
  });
}

RESTRIDE_INLINE Index held_bytes(const Seam& seam) {
  return Index(reinterpret_cast<std::uintptr_t>(seam.end) % kLineBytes);
}

RESTRIDE_INLINE void close_seam(const Seam& seam, Index soon) {
  if (const Index held = held_bytes(seam))
    stream_part_of_line(seam.line, seam.end - held, held, soon);
}

void close_seams(Seam* seams, Index count) {
  for (Index i = 0; i < count; ++i) {
    if (i + kSeamsAhead < count && held_bytes(seams[i + kSeamsAhead]) % sizeof(int)) {
      prefetch(seams[i + kSeamsAhead].end, 0);
    }
    close_seam(seams[i], 0);
  }
}

void stream_joined(const Byte* source, Byte* target, const Offsets& given, const Move& move,
                   Seam* seam) {
  const Index width = move.width, soon = kSeamsAhead * move.target_step;
  Lookahead ahead = given.ahead;
  const Offsets offsets = {given.repeats, given.source, given.target};
  for_runs(source, target, offsets, move, [&](const Byte* from, Byte* to) RESTRIDE_LAMBDA {
    const Index held = held_bytes(*seam);
    // The last tile of a loop overlaps the one before, so the seam may end within the run. Runs are
    // equally long, so the one that left it there has written all that comes before.
    Index at = Index(std::uintptr_t(seam->end) - std::uintptr_t(to));
    if (at >= 0 && at - held + kLineBytes <= width) {
      at -= held;  // to the start of that line, which may lie before the run
      if (held) {
        RESTRIDE_UNROLL
        for (Index part = 0; part < kLineBytes; part += kVectorBytes) {
          const auto is_held = iota<std::int8_t, kVectorBytes>() < std::int8_t(held - part);
          store_streaming(to + at + part, is_held ? load<Vector>(seam->line + part)
                                                  : load<Vector>(from + at + part));
        }
        at += kLineBytes;
      }
    } else {
      close_seam(*seam, soon);
      at = lesser(to_alignment(to, kLineBytes), width);
      if (at) stream_part_of_line(from, to, at, soon);
    }
    at = stream_lines(from, to, at, width, ahead);
    move_exactly<kLineBytes>(from + at, seam->line);
    // A run that never reached the start of a line has been written already.
    const bool reached_line = to_alignment(to + at, kLineBytes) == 0;
    seam++->end = reached_line ? to + width : nullptr;
  });
}

}  // namespace
}  // namespace restride

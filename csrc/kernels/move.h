// Runs of bytes, moved with inline loads and stores whose tails overlap.
#pragma once

#include "kernels/simd/simd.h"

namespace restride {
namespace {

// From here on the C library's memcpy repays its call, and may use a string instruction.
constexpr Index kLibraryRun = 4096;

template <int Size>
RESTRIDE_INLINE void move_exactly(const Byte* from, Byte* to) {
  if constexpr (Size <= 8) {
    store(to, load<Unsigned<Size>>(from));
  } else if constexpr (Size <= kVectorBytes) {
    store(to, load<Bytes<Size>>(from));
  } else {
    move_exactly<Size / 2>(from, to);
    move_exactly<Size / 2>(from + Size / 2, to + Size / 2);
  }
}

// Calls `body` with a function that moves `width` > 0 bytes and is specialised for that width, so
// that the loops in `body` have no branch on it.
template <int Size = 1, class Body>
RESTRIDE_INLINE void with_mover(Index width, Body body) {
  if (width == Size) {
    body([](const Byte* from, Byte* to) RESTRIDE_LAMBDA { move_exactly<Size>(from, to); });
  } else if (Size > 1 && width < 2 * Size) {
    body([tail = width - Size](const Byte* from, Byte* to) RESTRIDE_LAMBDA {
      move_exactly<Size>(from, to);
      move_exactly<Size>(from + tail, to + tail);
    });
  } else if constexpr (Size < kLineBytes) {
    with_mover<2 * Size>(width, body);
  } else if (width < kLibraryRun) {
    body([last = width - Size](const Byte* from, Byte* to) RESTRIDE_LAMBDA {
      for (Index at = 0; at < last; at += Size) move_exactly<Size>(from + at, to + at);
      move_exactly<Size>(from + last, to + last);
    });
  } else {
    body([width](const Byte* from, Byte* to) { __builtin_memcpy(to, from, width); });
  }
}

template <class MoveRun>
RESTRIDE_INLINE void for_runs(const Byte* source, Byte* target, Offsets offsets, Move move,
                              MoveRun move_run) {
  for (Index repeat = 0; repeat < offsets.repeats; ++repeat) {
    const Byte* from = source + offsets.source[repeat];
    Byte* to = target + offsets.target[repeat];
#pragma GCC unroll 4
    for (Index i = 0; i < move.count; ++i) {
      move_run(from + i * move.source_step, to + i * move.target_step);
    }
  }
}

void move(const Byte* source, Byte* target, const Offsets& offsets, const Move& move) {
  with_mover(move.width, [&](auto mover) { for_runs(source, target, offsets, move, mover); });
}

// Less than a line, which must not go around the cache: the rest of it is another's to write.
RESTRIDE_INLINE void move_part_of_line(const Byte* from, Byte* to, Index bytes) {
  if (bytes == 0) return;
  if constexpr (kNativeMasks) {
    const Word mask = (Word(1) << bytes) - 1;
    store_masked(to, mask, load_masked(from, mask));
  } else {
    with_mover(bytes, [&](auto mover) RESTRIDE_LAMBDA { mover(from, to); });
  }
}

void stream(const Byte* source, Byte* target, const Offsets& offsets, const Move& move) {
  const Index width = move.width;
  for_runs(source, target, offsets, move, [width](const Byte* from, Byte* to) {
    Index at = lesser(to_alignment(to, kLineBytes), width);
    move_part_of_line(from, to, at);
    for (; at + kLineBytes <= width; at += kLineBytes) {
      RESTRIDE_UNROLL
      for (Index part = 0; part < kLineBytes; part += kVectorBytes) {
        store_streaming(to + at + part, load<Vector>(from + at + part));
      }
    }
    move_part_of_line(from + at, to + at, width - at);
  });
}

}  // namespace
}  // namespace restride

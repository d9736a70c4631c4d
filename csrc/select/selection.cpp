#include "select/selection.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "copy/copy.h"
#include "runtime/cpu.h"
#include "runtime/pool.h"
#include "runtime/tuning.h"

namespace restride::select {
namespace {

// Packing a chunk first pays, and fits in scratch memory, only for narrow items of which at least
// one in so many is kept.
constexpr Index kWidestPacked = 32;
constexpr Index kSparse = 32;
// Items this wide are shared between threads, and streamed, by the copy engine.
constexpr Index kWidestGathered = 4096;
// Under outer axes, a shorter mask has too little work for each of their indices.
constexpr Index kShortMask = 64;

Index volume(std::span<const Index> shape) {
  return std::accumulate(shape.begin(), shape.end(), Index(1), std::multiplies());
}

}  // namespace

// The data: items at the mask's indices, once for each index of the axes before those.
struct Selection::Source {
  Source(const View& view, std::size_t first, std::size_t last, Index kept)
      : data(view.data),
        items(view, first, last),
        outer(view.packed(0, first, kept * items.width)) {}

  const Byte* data;
  Items items;
  copy::Axes outer;
};

// One chunk's bits, and their positions once something asks for them.
class Selection::Chunk {
 public:
  Chunk(const Selection& selection, Index number)
      : first(number * selection.chunk_),
        count(selection.length(number)),
        before(selection.before(number)),
        kept(selection.before(number + 1) - before),
        table_(selection.table_),
        bits_(selection.bits_ + first / kWordBits) {}

  const Position* positions() {
    if (positions_) return positions_;
    thread_local Scratch memory;  // a thread's stack may be small
    // On a page of their own: while few are kept, every store would otherwise straddle the same
    // two.
    constexpr Index kPage = 4096;
    Byte* const bytes = memory.reserve(kPage + (kLargestChunk + kWordBits) * sizeof(Position));
    positions_ = reinterpret_cast<Position*>(bytes + -std::uintptr_t(bytes) % kPage);
    table_.positions(bits_, count, kept, positions_);
    return positions_;
  }

  // Whether compressing every item is quicker than picking out the kept ones.
  bool is_dense(Index width) const {
    return width <= 8 && std::has_single_bit(Word(width)) &&
           kept * table_.compress_lanes[std::countr_zero(Word(width))] >= count;
  }

  void pack(const Byte* items, Index stride, Index width, Byte* to) {
    if (stride == width && kept == count) {
      std::memcpy(to, items, count * width);
    } else if (stride == width && is_dense(width)) {
      table_.compress(items, bits_, count, kept, to, width);
    } else {
      table_.gather(items, stride, positions(), kept, to, width);
    }
  }

  const Index first, count, before, kept;

 private:
  const Table& table_;
  const Word* bits_;
  Position* positions_ = nullptr;
};

Selection::Selection(Index size)
    : table_(active_table()),
      size_(size),
      chunk_(std::min(tuning().select_chunk, kLargestChunk)),
      chunks_(divide_up(size, chunk_)),
      memory_(new Word[divide_up(size, kWordBits) + chunks_ + 1]),
      bits_(memory_.get() + chunks_ + 1),
      counts_(memory_.get()) {}

Selection::Selection(const View& mask, const Range& range, bool swap)
    : Selection(volume(mask.shape)) {
  if (size_) {
    const Items items(mask, 0, mask.shape.size());
    parallel_for(chunks_, size_ * mask.width, [&](Index begin, Index end) {
      Reader reader(items, swap, chunk_);
      for (Index chunk = begin; chunk < end; ++chunk) {
        const Index first = chunk * chunk_, count = length(chunk);
        counts_[chunk + 1] = table_.compare(reader.read(mask.data, first, count), count, range,
                                            bits_ + first / kWordBits);
      }
    });
  }
  accumulate();
}

Selection::Selection(const Byte* bits, Index size) : Selection(size) {
  const Index words = divide_up(size, kWordBits);
  std::copy_n(bits, words * sizeof(Word), reinterpret_cast<Byte*>(bits_));
  std::fill_n(counts_, chunks_ + 1, 0);
  for (Index i = 0; i < words; ++i) counts_[i * kWordBits / chunk_ + 1] += std::popcount(bits_[i]);
  accumulate();
}

Index Selection::length(Index chunk) const { return std::min(chunk_, size_ - chunk * chunk_); }

void Selection::accumulate() {
  counts_[0] = 0;
  std::partial_sum(counts_, counts_ + chunks_ + 1, counts_);
}

void Selection::take(const View* data, std::size_t first, std::size_t last, Byte* values,
                     Byte* indices, Index index_width) const {
  if (kept() == 0) return;
  if (data && data->width && volume(data->shape)) {
    const Source source(*data, first, last, kept());
    const Items& items = source.items;
    const bool packs = items.width <= kWidestPacked && kept() * kSparse >= size_;
    const bool chunked = (items.are_even() ? items.width <= kWidestGathered : packs) &&
                         (size_ >= kShortMask || source.outer.size() == 0);
    if (chunked) return take_chunks(&source, values, indices, index_width);
    take_listed(source, values);
  }
  if (indices) take_chunks(nullptr, nullptr, indices, index_width);
}

void Selection::take_chunks(const Source* source, Byte* values, Byte* indices,
                            Index index_width) const {
  const Index outers = source ? source->outer.volume() : 1,
              width = source ? source->items.width : 0;
  const Index read = std::min(size_ * width, kept() * std::max(width, kLineBytes));
  const Index traffic = outers * (read + kept() * width) + (indices ? kept() * index_width : 0);
  parallel_for(outers * chunks_, traffic, [&](Index begin, Index end) {
    std::optional<Reader> reader;
    for (Index outer = begin / chunks_; outer * chunks_ < end; ++outer) {
      const Byte* data = source ? source->data + offset_of(source->outer, outer) : nullptr;
      const Index last = std::min(chunks_, end - outer * chunks_);
      for (Index number = std::max<Index>(0, begin - outer * chunks_); number < last; ++number) {
        Chunk chunk(*this, number);
        if (chunk.kept == 0) continue;
        if (indices && outer == 0) {
          table_.indices(chunk.positions(), chunk.kept, chunk.first,
                         indices + chunk.before * index_width, index_width);
        }
        if (!source) continue;
        const Items& items = source->items;
        Byte* to = values + (outer * kept() + chunk.before) * width;
        // Close items are shuffled together faster than many of them are picked out.
        const bool close = std::abs(items.stride()) <= kLaneBytes && chunk.kept * 4 >= chunk.count;
        if (items.are_even() && !(close && chunk.is_dense(width))) {
          chunk.pack(data + chunk.first * items.stride(), items.stride(), width, to);
        } else {
          if (!reader) reader.emplace(items, false, chunk_);
          chunk.pack(reader->read(data, chunk.first, chunk.count), width, width, to);
        }
      }
    }
  });
}

// Any other data is a copy whose listed axis holds the kept slices, a batch of them at a time.
void Selection::take_listed(const Source& source, Byte* values) const {
  std::vector<Index> list(std::min(kept(), copy::kMostListedPerTile));
  Index listed = 0;
  const auto flush = [&] {
    copy::Problem problem(source.items.element_width);
    problem.axes = source.items.inside;
    problem.axes.add(listed, copy::kListed, source.items.width);
    for (const copy::Axis& axis : source.outer) problem.axes.add(axis);
    copy::run(problem, {source.data, values, list.data()});
    values += std::exchange(listed, 0) * source.items.width;
  };
  for (Index number = 0; number < chunks_; ++number) {
    Chunk chunk(*this, number);
    for (const Position position : std::span(chunk.positions(), chunk.kept)) {
      list[listed++] = offset_of(source.items.axes, chunk.first + position);
      if (listed == std::ssize(list)) flush();
    }
  }
  flush();
}

}  // namespace restride::select

#include "select/selection.h"

#include <algorithm>
#include <array>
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
// With one in so many kept, indices are written straight from the bits.
constexpr Index kSpreadFrom = 3;
// Items this wide are shared between threads, and streamed, by the copy engine.
constexpr Index kWidestGathered = 4096;
// Under outer axes, a shorter mask has too little work for each of their indices.
constexpr Index kShortMask = 64;

Index volume(std::span<const Index> shape) {
  return std::accumulate(shape.begin(), shape.end(), Index(1), std::multiplies());
}

Index parts_of(Index width) { return width % 3 ? 1 : 3; }

void triple_bits(std::span<const Word> bits, Word* tripled) {
  static constexpr auto kTripled = [] {
    std::array<std::uint32_t, 256> table = {};
    for (int byte = 1; byte < 256; ++byte) table[byte] = table[byte / 2] << 3 | byte % 2 * 7;
    return table;
  }();
  for (const Word word : bits) {
    const auto of = [word](int byte) { return Word(kTripled[word >> 8 * byte & 0xff]); };
    *tripled++ = of(0) | of(1) << 24 | of(2) << 48;
    *tripled++ = of(2) >> 16 | of(3) << 8 | of(4) << 32 | of(5) << 56;
    *tripled++ = of(5) >> 8 | of(6) << 16 | of(7) << 40;
  }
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
        full_count_(selection.chunk_),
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

  void write_indices(Byte* to, Index width) {
    if (!positions_ && table_.indices_of_bits && kept * kSpreadFrom >= count) {
      return table_.indices_of_bits(bits_, count, kept, first, to, width);
    }
    table_.indices(positions(), kept, first, to, width);
  }

  // `reader` is made if it is needed, and serves later chunks too.
  void take(const Items& items, const Byte* data, std::optional<Reader>& reader, Byte* to) {
    // Close items are shuffled together faster than many of them are picked out.
    const bool close = std::abs(items.stride()) <= kLaneBytes && kept * 4 >= count;
    if (items.are_even() && !(close && is_dense(items.width))) {
      return pack(data + first * items.stride(), items.stride(), items.width, to);
    }
    if (!reader) reader.emplace(items, false, full_count_);
    pack(reader->read(data, first, count), items.width, items.width, to);
  }

  const Index first, count, before, kept;

 private:
  // Whether compressing every item is quicker than picking out the kept ones. Pixels and points
  // are compressed as their three parts.
  bool is_dense(Index width) const {
    const Index parts = parts_of(width), part = width / parts;
    return part <= 8 && std::has_single_bit(Word(part)) &&
           kept * table_.compress_lanes[std::countr_zero(Word(part))] >= count * parts * parts;
  }

  void pack(const Byte* items, Index stride, Index width, Byte* to) {
    if (stride == width && kept == count) {
      std::memcpy(to, items, count * width);
    } else if (stride != width || !is_dense(width)) {
      table_.gather(items, stride, positions(), kept, to, width);
    } else if (parts_of(width) == 1) {
      table_.compress(items, bits_, count, kept, to, width);
    } else {
      Word tripled[3 * kLargestChunk / kWordBits];
      triple_bits({bits_, std::size_t(divide_up(count, kWordBits))}, tripled);
      table_.compress(items, tripled, 3 * count, 3 * kept, to, width / 3);
    }
  }

  const Table& table_;
  const Index full_count_;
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
        if (source) {
          chunk.take(source->items, data, reader, values + (outer * kept() + chunk.before) * width);
        }
        // After the values, which may have needed the positions.
        if (indices && outer == 0) {
          chunk.write_indices(indices + chunk.before * index_width, index_width);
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

#include "bindings/recycler.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>

namespace restride::bindings {
namespace {

// The system may take the pages of a large block at any time. To offer it those of a small one
// takes as long as filling them, so only as many of these are kept as glibc may keep by itself.
constexpr std::size_t kLargeBlock = 32 << 20;
constexpr std::size_t kMostSmallBytes = 64 << 20;
constexpr std::size_t kHugePage = 2 << 20;
constexpr std::chrono::milliseconds kBetweenExpiries(100);

// Lies just before the data.
struct alignas(16) Header {
  std::size_t bytes;
  std::uint32_t offset;  // of the data in the heap's block
  bool recurs;
};

Header& header_of(void* data) { return static_cast<Header*>(data)[-1]; }

std::size_t if_small(std::size_t bytes) { return bytes < kLargeBlock ? bytes : 0; }

// Whole huge pages, since advice on part of one would split it; and not the first line.
void offer_pages(Byte* data, std::size_t bytes) {
  const std::uintptr_t first = (std::uintptr_t(data) / kHugePage + 1) * kHugePage;
  const std::uintptr_t end = (std::uintptr_t(data) + bytes) / kHugePage * kHugePage;
  madvise(reinterpret_cast<void*>(first), end - first, MADV_FREE);
}

}  // namespace

Recycler::Size Recycler::rounded(std::size_t bytes) {
  const std::size_t last = std::max<std::size_t>(bytes, kLineBytes) - 1;
  const int shift = std::bit_width(last / (2 * kSizesPerDoubling));
  const std::size_t steps = (last >> shift) + 1;
  return {shift * kSizesPerDoubling + int(steps), steps << shift};
}

Byte* Recycler::allocate(std::size_t bytes) {
  const Size size = rounded(bytes);
  Shelf& shelf = shelves_[size.number];
  if (shelf.newest) return take(shelf, shelf.newest);
  const bool recurs = size.bytes <= limit_ && shelf.last_freed > Clock::now() - kPatience;
  if (Byte* data = allocate_fresh(recurs ? size.bytes : bytes, recurs)) return data;
  return allocate_keeping_none(bytes);
}

bool Recycler::could_allocate(std::size_t bytes) {
  Byte* data = allocate_fresh(bytes, false);
  if (!data) data = allocate_keeping_none(bytes);
  if (data) give_back(data);
  return data;
}

Byte* Recycler::allocate_keeping_none(std::size_t bytes) {
  forget_before(Clock::time_point::max());
  return allocate_fresh(bytes, false);
}

Byte* Recycler::allocate_fresh(std::size_t bytes, bool recurs) {
  auto* block = static_cast<Byte*>(heap_.allocate(heap_.context, bytes + kLineBytes));
  if (!block) return nullptr;
  const auto offset = std::uint32_t(kLineBytes - std::uintptr_t(block) % kLineBytes);
  header_of(block + offset) = {bytes, offset, recurs};
  return block + offset;
}

Byte* Recycler::resize(Byte* data, std::size_t bytes) {
  const std::uint32_t offset = header_of(data).offset;
  auto* block = static_cast<Byte*>(heap_.resize(heap_.context, data - offset, bytes + kLineBytes));
  if (!block) return nullptr;
  header_of(block + offset) = {bytes, offset, false};
  return block + offset;
}

void Recycler::release(Byte* data) {
  const Header header = header_of(data);
  Shelf& shelf = shelves_[rounded(header.bytes).number];
  shelf.last_freed = Clock::now();
  if (!header.recurs) return give_back(data);
  // The loop that is running comes before those that may have ended.
  if (!has_room_for(header.bytes) && kept_bytes_ > shelf.bytes) {
    forget_before(Clock::time_point::max(), &shelf);
  }
  if (!has_room_for(header.bytes)) return give_back(data);
  if (header.bytes >= kLargeBlock) offer_pages(data, header.bytes);
  shelf.newest = new (data) Kept{shelf.newest, shelf.last_freed};
  shelf.bytes += header.bytes;
  kept_bytes_ += header.bytes;
  small_bytes_ += if_small(header.bytes);
}

bool Recycler::has_room_for(std::size_t bytes) const {
  return kept_bytes_ + bytes <= limit_ && small_bytes_ + if_small(bytes) <= kMostSmallBytes;
}

Byte* Recycler::take(Shelf& shelf, Kept*& link) {
  Kept* const kept = link;
  link = kept->older;
  const std::size_t bytes = header_of(kept).bytes;
  shelf.bytes -= bytes;
  kept_bytes_ -= bytes;
  small_bytes_ -= if_small(bytes);
  return reinterpret_cast<Byte*>(kept);
}

void Recycler::give_back(Byte* data) {
  const Header header = header_of(data);
  heap_.release(heap_.context, data - header.offset, header.bytes + kLineBytes);
}

void Recycler::forget_before(Clock::time_point time, const Shelf* spared) {
  for (Shelf& shelf : shelves_) {
    if (&shelf == spared) continue;
    Kept** link = &shelf.newest;
    while (*link && (*link)->time >= time) link = &(*link)->older;
    while (*link) give_back(take(shelf, *link));
  }
  next_expiry_ = Clock::now() + kBetweenExpiries;
}

}  // namespace restride::bindings

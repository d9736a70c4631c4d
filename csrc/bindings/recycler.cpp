#include "bindings/recycler.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>

namespace restride::bindings {
namespace {

// glibc reuses smaller blocks by itself.
constexpr std::size_t kLarge = (32 << 20) - 4096;
constexpr std::size_t kMostFreed = 16;
// Advice on part of a huge page would split it.
constexpr std::uintptr_t kHugePage = 2 << 20;

// Lies just before the data.
struct alignas(16) Header {
  std::size_t bytes;
  std::uint32_t offset;  // of the data in the heap's block
  bool recurs;
};

Header& header_of(Byte* data) { return reinterpret_cast<Header*>(data)[-1]; }

void let_system_reclaim(Byte* data, std::size_t bytes) {
  const std::uintptr_t first = (std::uintptr_t(data) + kHugePage - 1) / kHugePage * kHugePage;
  const std::uintptr_t end = (std::uintptr_t(data) + bytes) / kHugePage * kHugePage;
  madvise(reinterpret_cast<void*>(first), end - first, MADV_FREE);
}

}  // namespace

Byte* Recycler::allocate(std::size_t bytes) {
  if (Byte* data = bytes < kLarge ? allocate_fresh(bytes, false) : allocate_large(bytes))
    return data;
  forget_before(Clock::time_point::max());
  return allocate_fresh(bytes, false);
}

Byte* Recycler::allocate_large(std::size_t bytes) {
  // The results of a selection differ a little from call to call.
  const std::size_t slack = bytes / 16;
  const auto is_alike = [=](const Freed& freed) {
    return freed.bytes >= bytes - slack && freed.bytes <= bytes + 2 * slack;
  };
  const auto kept = std::ranges::find_if(freed_, [&](const Freed& freed) {
    return freed.data && freed.bytes >= bytes && is_alike(freed);
  });
  if (kept != freed_.end()) {
    Byte* const data = kept->data;
    freed_.erase(kept);
    return data;
  }
  if (bytes + slack <= limit_ && std::ranges::any_of(freed_, is_alike)) {
    return allocate_fresh(bytes + slack, true);
  }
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
  if (header.bytes < kLarge) return give_back(data);
  if (header.recurs) {
    let_system_reclaim(data, header.bytes);
  } else {
    give_back(data);
  }
  freed_.push_back({header.recurs ? data : nullptr, header.bytes, Clock::now()});
  const auto kept_bytes = [this] {
    std::size_t bytes = 0;
    for (const Freed& freed : freed_) bytes += freed.data ? freed.bytes : 0;
    return bytes;
  };
  while (freed_.size() > kMostFreed || kept_bytes() > limit_) forget_oldest();
}

void Recycler::give_back(Byte* data) {
  const Header header = header_of(data);
  heap_.release(heap_.context, data - header.offset, header.bytes + kLineBytes);
}

void Recycler::forget_oldest() {
  if (freed_.front().data) give_back(freed_.front().data);
  freed_.erase(freed_.begin());
}

void Recycler::forget_before(Clock::time_point time) {
  while (!freed_.empty() && freed_.front().time < time) forget_oldest();
}

}  // namespace restride::bindings

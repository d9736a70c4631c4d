// The memory of results: aligned to cache lines and, in a loop, used again.
#pragma once

#include <chrono>
#include <cstddef>

#include "kernels/table.h"

namespace restride::bindings {

// malloc gives memory back to the system when a large block is freed, or several smaller ones
// together, and the system must then map and zero every page of the next result. That can take many
// times as long as filling it. So a block is kept for a second, if one of its size had been freed
// just before it was asked for. The GIL guards this class.
class Recycler {
 public:
  // As malloc, realloc and free, with the size of what is freed. Blocks are aligned to 16 bytes.
  struct Heap {
    void* context;
    void* (*allocate)(void* context, std::size_t bytes);
    void* (*resize)(void* context, void* block, std::size_t bytes);
    void (*release)(void* context, void* block, std::size_t bytes);
  };

  void use(const Heap& heap) { heap_ = heap; }
  void keep_at_most(std::size_t bytes) { limit_ = bytes; }

  // Null if there is not enough memory.
  Byte* allocate(std::size_t bytes);
  Byte* resize(Byte* data, std::size_t bytes);
  void release(Byte* data);
  // Asks the heap for so much, at the cost of what is kept if need be, and gives it back untouched.
  bool could_allocate(std::size_t bytes);

  // Gives back what no loop has asked for lately.
  void expire() {
    if (kept_bytes_ && Clock::now() > next_expiry_) forget_before(Clock::now() - kPatience);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kPatience{1};
  // The results of a selection differ a little from call to call, so sizes are rounded up.
  static constexpr int kSizesPerDoubling = 8;

  // Lies in the block itself.
  struct Kept {
    Kept* older;
    Clock::time_point time;
  };
  struct Shelf {
    Kept* newest = nullptr;
    std::size_t bytes = 0;
    Clock::time_point last_freed;
  };
  struct Size {
    int number;
    std::size_t bytes;
  };

  static Size rounded(std::size_t bytes);
  Byte* allocate_fresh(std::size_t bytes, bool recurs);
  Byte* allocate_keeping_none(std::size_t bytes);
  bool has_room_for(std::size_t bytes) const;
  Byte* take(Shelf& shelf, Kept*& link);
  void give_back(Byte* data);
  void forget_before(Clock::time_point time, const Shelf* spared = nullptr);

  Heap heap_ = {};
  std::size_t limit_ = 0;
  std::size_t kept_bytes_ = 0;
  std::size_t small_bytes_ = 0;  // of those, in blocks whose pages the system may not take
  Clock::time_point next_expiry_;
  Shelf shelves_[kSizesPerDoubling * (kWordBits + 1)];
};

}  // namespace restride::bindings

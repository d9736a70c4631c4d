// The memory of results: aligned to cache lines and, where a loop makes large ones, used again.
#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include "kernels/table.h"

namespace restride::bindings {

// malloc gives a large block back to the system, which must then zero every page of the next one.
// That takes as long as filling it. So a block is kept if one of its size was freed just before it
// was asked for. The system may take its pages back at any time. The GIL guards this class.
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

  // Gives back what no loop has asked for lately.
  void expire() {
    if (!freed_.empty()) forget_before(Clock::now() - kPatience);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kPatience{1};

  struct Freed {
    Byte* data;  // null unless it is kept
    std::size_t bytes;
    Clock::time_point time;
  };

  Byte* allocate_large(std::size_t bytes);
  Byte* allocate_fresh(std::size_t bytes, bool recurs);
  void give_back(Byte* data);
  void forget_oldest();
  void forget_before(Clock::time_point time);

  Heap heap_ = {};
  std::size_t limit_ = 0;
  std::vector<Freed> freed_;  // large blocks, oldest first
};

}  // namespace restride::bindings

// Aligned memory that is kept from one call to the next.
#pragma once

#include <memory>

#include "kernels/table.h"

namespace restride {

struct alignas(kLineBytes) Line {
  Byte bytes[kLineBytes];
};

constexpr Index divide_up(Index count, Index step) { return count ? (count - 1) / step + 1 : 0; }
constexpr Index round_up(Index count, Index step) { return divide_up(count, step) * step; }

class Scratch {
 public:
  // At least `bytes` bytes, whose contents are unspecified.
  Byte* reserve(Index bytes) {
    if (const Index lines = divide_up(bytes, kLineBytes); lines > capacity_) {
      lines_.reset(new Line[lines]);
      capacity_ = lines;
    }
    return reinterpret_cast<Byte*>(lines_.get());
  }

 private:
  std::unique_ptr<Line[]> lines_;
  Index capacity_ = 0;
};

}  // namespace restride

// A strided copy, with no dtype: widths, and axes with a stride on each side.
#pragma once

#include <cstdlib>
#include <memory>
#include <span>

#include "kernels/table.h"

namespace restride::copy {

class Conversion;

// The stride of an axis whose slices lie at listed offsets, as the arrays of a stack do. No real
// stride comes near it, so the planner needs no special case to keep those slices apart, and an
// offset within a tile still tells its slice: see `resolve`.
constexpr Index kListed = Index(1) << 50;
constexpr Index kMostListedPerTile = 1024;

struct Axis {
  Index extent;
  Index source;  // strides in bytes, of any sign
  Index target;
  Index padding;  // trailing indices that the source lacks
  bool channel;   // the index chooses a conversion's parameters

  bool listed() const { return source == kListed || target == kListed; }
  bool operator==(const Axis&) const = default;
};

// Code that is the same for both sides takes one of these.
using Side = Index Axis::*;
constexpr Side kSource = &Axis::source;
constexpr Side kTarget = &Axis::target;

// A vector that holds the usual ranks in place, because a small call has no time to allocate.
class Axes {
 public:
  static constexpr int kCapacity = 68;  // NumPy's 64, and the few that planning adds

  Axes() {}
  Axes(const Axes& other) { *this = other; }
  Axes& operator=(const Axes& other);

  void add(const Axis& axis) {
    if (size_ == kInPlace) spill();
    items_[size_++] = axis;
  }
  void add(Index extent, Index source, Index target) { add({extent, source, target, 0, false}); }
  void remove(int position);
  void truncate(int size) { size_ = size; }

  int size() const { return size_; }
  Axis* begin() { return items_; }
  Axis* end() { return items_ + size_; }
  const Axis* begin() const { return items_; }
  const Axis* end() const { return items_ + size_; }
  Axis& operator[](int i) { return items_[i]; }
  const Axis& operator[](int i) const { return items_[i]; }

  // The number of elements.
  Index volume() const;
  bool operator==(const Axes& other) const;

 private:
  static constexpr int kInPlace = 8;

  void spill();

  int size_ = 0;
  Axis in_place_[kInPlace];
  Axis* items_ = in_place_;
  std::unique_ptr<Axis[]> spilled_;
};

// Axes, and where index 0 of them lies on each side.
struct Walk {
  Axes axes;
  Index source_origin = 0;
  Index target_origin = 0;

  // Drops unit axes, walks the target upwards, sorts by target stride, smallest first, and merges.
  void simplify();
  // After `simplify`: takes out an axis along which elements of `width` bytes touch on both sides,
  // and returns the width of the runs that they form.
  Index fold(Index width);
};

struct Problem : Walk {
  Problem(Index source_width, Index target_width)
      : source_width(source_width), target_width(target_width) {}
  explicit Problem(Index width) : Problem(width, width) {}

  Index source_width;
  Index target_width;
  bool swap_source = false;  // reverse the bytes of each element
  bool swap_target = false;
  const Conversion* conversion = nullptr;
  const Byte* pad = nullptr;  // one element, for axes with padding

  // Bytes read plus bytes written.
  Index traffic() const { return axes.volume() * (source_width + target_width); }
  // The same, with the gaps that come along in the source's cache lines.
  Index line_traffic() const;
};

struct Operands {
  const Byte* source;
  Byte* target;
  const Index* list = nullptr;  // for a listed axis: each slice's offset from its side's pointer
  Index first_channel = 0;      // the conversion's channel for index 0 of the channel axis
};

// Writes the offset of every index of `axes` on one side, the first axis varying fastest.
// Returns the end of what it wrote.
Index* enumerate(std::span<const Axis> axes, Side side, Index origin, Index* offsets);

// The real offset for one that counts slices by kListed, both relative to the slice at `list`.
inline Index resolve(Index offset, const Index* list) {
  const Index slice = (offset + kListed / 2) / kListed;
  return offset - slice * kListed + list[slice] - list[0];
}

}  // namespace restride::copy

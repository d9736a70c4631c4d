#include "copy/problem.h"

#include <algorithm>

namespace restride::copy {
namespace {

// Other axes give their indices a meaning, and so keep their direction and their length.
bool is_plain(const Axis& axis) { return !axis.listed() && !axis.channel && !axis.padding; }

bool continues(const Axis& inner, const Axis& outer) {
  return is_plain(inner) && is_plain(outer) && outer.source == inner.source * inner.extent &&
         outer.target == inner.target * inner.extent;
}

}  // namespace

Axes& Axes::operator=(const Axes& other) {
  if (other.size_ > kInPlace) spill();
  size_ = other.size_;
  for (int i = 0; i < size_; ++i) items_[i] = other.items_[i];
  return *this;
}

void Axes::spill() {
  if (spilled_) return;
  spilled_.reset(new Axis[kCapacity]);
  std::copy(begin(), end(), spilled_.get());
  items_ = spilled_.get();
}

void Axes::remove(int position) {
  std::copy(begin() + position + 1, end(), begin() + position);
  --size_;
}

Index Axes::volume() const {
  Index volume = 1;
  for (const Axis& axis : *this) volume *= axis.extent;
  return volume;
}

bool Axes::operator==(const Axes& other) const { return std::ranges::equal(*this, other); }

void Walk::simplify() {
  int sorted = 0;
  for (Axis axis : axes) {
    if (axis.extent == 1) continue;
    if (axis.target < 0 && is_plain(axis)) {
      source_origin += (axis.extent - 1) * axis.source;
      target_origin += (axis.extent - 1) * axis.target;
      axis.source = -axis.source;
      axis.target = -axis.target;
    }
    int place = sorted++;
    for (; place && std::abs(axes[place - 1].target) > std::abs(axis.target); --place) {
      axes[place] = axes[place - 1];
    }
    axes[place] = axis;
  }
  int merged = 0;
  for (int i = 0; i < sorted; ++i) {
    if (merged && continues(axes[merged - 1], axes[i])) {
      axes[merged - 1].extent *= axes[i].extent;
    } else {
      axes[merged++] = axes[i];
    }
  }
  axes.truncate(merged);
}

Index Walk::fold(Index width) {
  if (axes.size() == 0 || axes[0].source != width || axes[0].target != width) return width;
  width *= axes[0].extent;
  axes.remove(0);
  return width;
}

Index Problem::line_traffic() const {
  Index closest = kLineBytes;
  for (const Axis& axis : axes) closest = std::min(closest, std::abs(axis.source));
  return axes.volume() * (std::max(closest, source_width) + target_width);
}

Index* enumerate(std::span<const Axis> axes, Side side, Index origin, Index* offsets) {
  offsets[0] = origin;
  Index count = 1;
  for (const Axis& axis : axes) {
    const Index stride = axis.*side;
    for (Index i = 1; i < axis.extent; ++i) {
      for (Index j = 0; j < count; ++j) offsets[i * count + j] = offsets[j] + i * stride;
    }
    count *= axis.extent;
  }
  return offsets + count;
}

}  // namespace restride::copy

#include "copy/slices.h"

#include "copy/copy.h"
#include "runtime/pool.h"

namespace restride::copy {

Slices::Slices(Side listed, std::span<const Index> shape)
    : listed_(listed), shape_(shape.subspan(1)) {
  offsets_.reserve(shape[0]);
}

void Slices::add(const Byte* data, std::span<const Index> strides) {
  bool joins = !groups_.empty();
  for (std::size_t i = 0; joins && i < strides.size(); ++i) {
    joins = shape_[i] == 1 || strides[i] == strides_[strides_.size() - strides.size() + i];
  }
  if (!joins) {
    groups_.push_back({std::ssize(offsets_), data});
    strides_.insert(strides_.end(), strides.begin(), strides.end());
  }
  offsets_.push_back(Index(std::uintptr_t(data) - std::uintptr_t(groups_.back().data)));
}

void Slices::run(const Problem& problem, const Byte* whole) const {
  // Threads share out many groups, or else the tiles of each.
  const Index count = std::ssize(groups_);
  parallel_for(count, count >= 4 * thread_limit() ? problem.traffic() : 0,
               [&](Index begin, Index end) {
                 for (Index number = begin; number < end; ++number) {
                   run_group(number, problem, whole);
                 }
               });
}

void Slices::run_group(Index number, Problem problem, const Byte* whole) const {
  const auto [first, data] = groups_[number];
  Axis& outermost = problem.axes[0];
  whole += first * outermost.*listed_;
  outermost.extent =
      (number + 1 < std::ssize(groups_) ? groups_[number + 1].first : std::ssize(offsets_)) - first;
  outermost.*listed_ = kListed;
  const int rank = problem.axes.size() - 1;
  for (int i = 0; i < rank; ++i) problem.axes[i + 1].*listed_ = strides_[number * rank + i];
  const bool stacks = listed_ == kSource;
  copy::run(problem, {stacks ? data : whole, const_cast<Byte*>(stacks ? whole : data),
                      &offsets_[first], outermost.channel ? first : 0});
}

}  // namespace restride::copy

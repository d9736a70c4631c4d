// Copies to or from separate arrays, which stand for the slices of an outermost axis.
#pragma once

#include <span>
#include <vector>

#include "copy/problem.h"

namespace restride::copy {

class Slices {
 public:
  // The arrays are on the side `listed`. `shape` is theirs with their number in front, and must
  // stay valid while they are added.
  Slices(Side listed, std::span<const Index> shape);

  void add(const Byte* data, std::span<const Index> strides);

  // `problem` has the axes of `shape` in order, with the strides of the array at `whole`.
  void run(const Problem& problem, const Byte* whole) const;

 private:
  // Neighbours with the same strides make one problem, with a listed axis.
  struct Group {
    Index first;
    const Byte* data;
  };

  void run_group(Index number, Problem problem, const Byte* whole) const;

  Side listed_;
  std::span<const Index> shape_;
  std::vector<Index> offsets_;  // of each array, from the first of its group
  std::vector<Group> groups_;
  std::vector<Index> strides_;  // of each group
};

}  // namespace restride::copy

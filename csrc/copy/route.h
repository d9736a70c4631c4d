// The stages that take one tile from the source to the target, through scratch memory if need be.
#pragma once

#include <vector>

#include "copy/stage.h"
#include "copy/tile.h"

namespace restride::copy {

// Where each element of a tile lies: in an operand, or in scratch memory.
struct Layout {
  std::vector<Index> strides;  // one for each axis of the tile
  Index width;
  Index place = kOperand;
  bool swapped = false;
  bool crowded = false;
};

class Route {
 public:
  Route(const Problem& problem, const Axes& tile, const Table& table, bool crowded);

  const Axes& tile() const { return tile_; }
  const Layout& source() const { return source_; }
  const Layout& target() const { return target_; }

  // New scratch memory, packed in `order`. If the innermost `run_axes` form a long run, each run
  // starts on a cache line, and on another set than the one before.
  Layout stage_in(const Order& order, Index width, int run_axes = 0);
  // New scratch memory that whole runs of one side can be moved to or from. With `spreads`, a run
  // is cut where its parts would share cache sets.
  Layout mirror(Side side, bool spreads);
  // How many of the axes in `order` are contiguous in `layout`, and their elements.
  std::pair<int, Index> contiguous(const Layout& layout, const Order& order) const;

  Block block(const Layout& from, const Layout& to) const;

  // Adds the cheapest one or two stages that rearrange the tile.
  void rearrange(const Layout& from, const Layout& to);
  // Adds a stage of plain runs, written around the cache if `streams`.
  void move(const Layout& from, const Layout& to, bool streams);
  void add(Stage stage) { stages_.push_back(std::move(stage)); }

  // What `rearrange` would cost, and its family, or none if it would take two stages.
  Choice estimate(const Layout& from, const Layout& to) const;

  std::vector<Stage> take_stages() { return std::move(stages_); }
  Index scratch_bytes() const { return scratch_bytes_; }

 private:
  Index reserve(Index bytes);
  void add(const Block& block, Index from, Index to, Choice choice);

  const Table* table_;
  Axes tile_;
  Layout source_;
  Layout target_;
  std::vector<Stage> stages_;
  Index scratch_bytes_ = 0;
};

}  // namespace restride::copy

// Planning a transpose: each side's contiguous row may be made of several axes.
#include <algorithm>
#include <bit>

#include "copy/stage.h"

namespace restride::copy {
namespace {

// Axes that together are contiguous on one side. Its indices are the rows of the other side.
struct Chain {
  Axes axes;
  Index length = 1;
  Index first_row = 0;  // not 0 where an axis is walked backwards
};

struct Split {
  Chain source;
  Chain target;
  Walk others;
};

// Moves the axis that continues the chain on `side` out of the others, if there is one.
bool extend(Split& split, Side side, Index width) {
  Chain& chain = side == kSource ? split.source : split.target;
  const Side across = side == kSource ? kTarget : kSource;
  for (int i = 0; i < split.others.axes.size(); ++i) {
    Axis axis = split.others.axes[i];
    if (std::abs(axis.*side) != chain.length * width) continue;
    if (axis.*side < 0) {
      Index& origin = side == kSource ? split.others.source_origin : split.others.target_origin;
      origin += (axis.extent - 1) * axis.*side;
      chain.first_row += (axis.extent - 1) * axis.*across;
      axis.*across = -(axis.*across);
    }
    chain.axes.add(axis);
    chain.length *= axis.extent;
    split.others.axes.remove(i);
    return true;
  }
  return false;
}

// An axis that would continue both chains goes to the shorter.
void split_axes(const Block& block, Split& split) {
  split.others = block;
  for (bool grew = true; grew;) {
    const bool source_first = split.source.length < split.target.length;
    grew = extend(split, source_first ? kSource : kTarget, block.width) ||
           extend(split, source_first ? kTarget : kSource, block.width);
  }
}

Index rows_per_block(Index piece_bytes, Index width) {
  return std::max(piece_bytes, kLaneBytes) / width;
}

Index blocks_of(const TransposeShape& shape, const Split& split) {
  return divide_up(split.source.length, rows_per_block(shape.load_bytes, shape.width)) *
         divide_up(split.target.length, rows_per_block(shape.store_bytes, shape.width));
}

bool fits(Index row_bytes, Index piece_bytes) {
  return row_bytes >= piece_bytes && (piece_bytes >= kLaneBytes || row_bytes <= kLaneBytes);
}

double shape_cost(const TransposeShape& shape, const Split& split, const Table& table) {
  const Index width = shape.width, size = shape.vector_bytes;
  if (!fits(split.source.length * width, shape.load_bytes) ||
      !fits(split.target.length * width, shape.store_bytes)) {
    return kImpossible;
  }
  const Index columns = rows_per_block(shape.load_bytes, width);
  const Index rows = rows_per_block(shape.store_bytes, width);
  const bool spreads = width % 3 == 0;
  const double vectors = double(rows * columns * Index(std::bit_ceil(Word(width)))) / double(size);
  // Each round of zips doubles the vectors that a byte has met.
  const int rounds = std::countr_zero(Word(vectors));
  const double per_load = shape.load_bytes < kLaneBytes ? 0.8 : 0.6;
  double per_vector = (spreads ? 1.2 : 0.6) + 0.3 * rounds +
                      per_load * double(size / shape.load_bytes) +
                      0.7 * double(size / shape.store_bytes);
  // Half a register straddles fewer lines, and two such stores fit in a cycle. That pays unless it
  // also means more passes over long target rows.
  const bool suits_half =
      split.target.length * width <= 2 * kLineBytes || split.source.length * width == size;
  if (2 * size == kLineBytes && table.vector_bytes > size && suits_half) per_vector *= 0.6;
  return double(split.others.axes.volume()) *
         (6 + double(blocks_of(shape, split)) * (3 + vectors * per_vector));
}

struct Fit {
  const TransposeShape* shape = nullptr;
  double cost = kImpossible;
};

Fit best_shape(const Block& block, const Split& split, const Table& table) {
  Fit best;
  for (const TransposeShape& shape : std::span(table.transposes, table.transpose_count)) {
    if (shape.width != block.width) continue;
    if (const double cost = shape_cost(shape, split, table); cost < best.cost) {
      best = {&shape, cost};
    }
  }
  return best;
}

// Evenly spaced rows need a table for one block only.
Rows add_rows(Stage& stage, const Chain& chain, Side side, Index per_block) {
  Axes axes = chain.axes;
  const Index stride = axes.size() == 1 && std::abs(axes[0].*side) != kListed ? axes[0].*side : 0;
  if (stride) axes[0].extent = std::min(per_block, chain.length);
  // A stride counts from the first row, so the repeats take over its offset.
  std::vector<Index>& offsets = side == kSource ? stage.source_offsets : stage.target_offsets;
  for (Index& offset : offsets) offset += stride ? chain.first_row : 0;
  stage.add_offsets(axes, side, stride ? 0 : chain.first_row);
  return {chain.length, stride};
}

}  // namespace

double plan_transpose(const Block& block, const Table& table, Stage* stage) {
  Split split;
  split_axes(block, split);
  const auto [shape, cost] = best_shape(block, split, table);
  if (stage) {
    stage->repeat_over(split.others);
    const Transpose transpose = {
        .source = add_rows(*stage, split.target, kSource,
                           rows_per_block(shape->store_bytes, block.width)),
        .target =
            add_rows(*stage, split.source, kTarget, rows_per_block(shape->load_bytes, block.width)),
        // Short or crowded target rows are finished while their lines are at hand.
        .along_source = !block.crowded && shape->store_bytes >= shape->load_bytes &&
                        split.target.length * block.width > 2 * kLineBytes,
    };
    stage->steps *= blocks_of(*shape, split);
    stage->step = TransposeStep{shape, transpose};
  }
  return cost;
}

}  // namespace restride::copy

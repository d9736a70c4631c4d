// One kernel call on one tile, and the choice of that kernel.
#pragma once

#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "copy/problem.h"
#include "runtime/scratch.h"

namespace restride::copy {

// A tile-sized copy between two layouts, simplified and folded.
struct Block : Walk {
  Index width = 0;
  bool crowded = false;  // see Kind

  Index bytes() const { return axes.volume() * width; }
};

struct MoveStep {
  Move move;
  bool streams;
};

struct ShuffleStep {
  ShuffleKernel kernel;
  int inputs;
  Shuffle shuffle;  // without its pointers, which are to the two vectors
  std::vector<Word> masks;
  std::vector<Line> indices;
};

struct TransposeStep {
  const TransposeShape* shape;
  Transpose transpose;
};

struct ConvertStep {
  Index count;
  bool along_channels;  // the run starts with the channel axis
  bool streams;
  std::vector<Index> channels;  // of each repeat, from the tile's first
};

// Where a stage reads or writes: an offset into the thread's scratch memory, or the operand.
constexpr Index kOperand = -1;

struct Stage {
  std::variant<MoveStep, ShuffleStep, TransposeStep, ConvertStep> step;
  Index repeats = 0;
  Index steps = 0;  // see Lookahead
  std::vector<Index> source_offsets;
  std::vector<Index> target_offsets;
  Index source_place = kOperand;
  Index target_place = kOperand;

  // Repeats the kernel at every index of `walk`. Comes before any other offsets.
  void repeat_over(const Walk& walk);
  // Adds the offset of every index of `axes` to the table of one side.
  void add_offsets(const Axes& axes, Side side, Index origin = 0);
};

// The axis that a move steps along, or -1: the target's innermost if it is long, else the longest.
int stepped_axis(const Axes& axes, Index width);

// Costs are rough cycles with the tile in cache. They rank kernels, and predict no time.
constexpr double kImpossible = std::numeric_limits<double>::infinity();

// Each family returns its cost for a block and, given a stage, fills that in.
double plan_move(const Block& block, const Table& table, Stage* stage);
double plan_shuffle(const Block& block, const Table& table, Stage* stage);
double plan_transpose(const Block& block, const Table& table, Stage* stage);

using Family = double (*)(const Block&, const Table&, Stage*);
struct Choice {
  Family family;
  double cost;
};
Choice cheapest(const Block& block, const Table& table);

std::string describe(const Stage& stage);

}  // namespace restride::copy

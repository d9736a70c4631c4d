#include "copy/stage.h"

#include <bit>

namespace restride::copy {
namespace {

// A shorter innermost loop spends more on its set-up than it gains in locality.
constexpr Index kShortLoop = 8;

}  // namespace

int stepped_axis(const Axes& axes, Index width) {
  int best = -1;
  for (int i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    if (axis.listed()) continue;
    if (i == 0 && (axis.extent >= kShortLoop || width >= kShortLoop * kLineBytes)) return i;
    if (best < 0 || axis.extent > axes[best].extent) best = i;
  }
  return best;
}

void Stage::repeat_over(const Walk& walk) {
  steps = repeats = walk.axes.volume();
  add_offsets(walk.axes, kSource, walk.source_origin);
  add_offsets(walk.axes, kTarget, walk.target_origin);
}

void Stage::add_offsets(const Axes& axes, Side side, Index origin) {
  std::vector<Index>& offsets = side == kSource ? source_offsets : target_offsets;
  const Index count = axes.volume();
  offsets.resize(offsets.size() + count);
  enumerate(axes, side, origin, offsets.data() + offsets.size() - count);
}

double plan_move(const Block& block, const Table& table, Stage* stage) {
  const int stepped = stepped_axis(block.axes, block.width);
  const Axis along = stepped < 0 ? Axis{1, 0, 0, 0, false} : block.axes[stepped];
  if (stage) {
    Walk others = block;
    if (stepped >= 0) others.axes.remove(stepped);
    stage->repeat_over(others);
    stage->step = MoveStep{{block.width, along.extent, along.source, along.target}, false};
  }
  const bool exact = std::has_single_bit(Word(block.width));
  const double pieces = std::max<Index>(divide_up(block.width, table.vector_bytes), exact ? 1 : 2);
  return double(block.axes.volume()) * (0.3 + 0.7 * pieces + 6.0 / double(along.extent));
}

Choice cheapest(const Block& block, const Table& table) {
  Choice best{plan_move, plan_move(block, table, nullptr)};
  if (block.width >= table.vector_bytes) return best;
  for (const auto family : {plan_transpose, plan_shuffle}) {
    if (const double cost = family(block, table, nullptr); cost < best.cost) best = {family, cost};
  }
  return best;
}

std::string describe(const Stage& stage) {
  using std::to_string;
  if (const auto* step = std::get_if<MoveStep>(&stage.step)) {
    return std::string(step->streams ? "stream (" : "move (") + to_string(step->move.width) +
           "-byte runs)";
  }
  if (const auto* step = std::get_if<ShuffleStep>(&stage.step)) {
    return "shuffle (" + to_string(step->inputs) + " vectors to " +
           to_string(step->shuffle.outputs) + ")";
  }
  if (const auto* step = std::get_if<TransposeStep>(&stage.step)) {
    return "transpose (" + to_string(step->transpose.source.count) + " x " +
           to_string(step->transpose.target.count) + " of " + to_string(step->shape->width) +
           " bytes, loads " + to_string(step->shape->load_bytes) + ", stores " +
           to_string(step->shape->store_bytes) + ")";
  }
  return "convert";
}

}  // namespace restride::copy

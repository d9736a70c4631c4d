#include "copy/execute.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "copy/conversion.h"

namespace restride::copy {
namespace {

// Where a tile starts.
struct Corner {
  Index source = 0;
  Index target = 0;
  Index slice = 0;
  Index channel = 0;
};

class Grid {
 public:
  Grid(const std::vector<Loop>& loops, Index tile) : loops_(loops) {
    for (std::size_t i = 0; i < loops.size(); ++i) {
      at_[i] = tile % loops[i].count;
      tile /= loops[i].count;
    }
  }

  Corner corner() const {
    Corner corner;
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      const auto& [axis, tile, count] = loops_[i];
      const Index start = std::min(at_[i] * tile, axis.extent - tile);
      if (axis.source != kListed) corner.source += start * axis.source;
      if (axis.target != kListed) corner.target += start * axis.target;
      if (axis.listed()) corner.slice = start;
      if (axis.channel) corner.channel = start;
    }
    return corner;
  }

  void advance() {
    for (std::size_t i = 0; i < loops_.size() && ++at_[i] == loops_[i].count; ++i) at_[i] = 0;
  }

 private:
  const std::vector<Loop>& loops_;
  Index at_[Axes::kCapacity];
};

void fill(Byte* to, Index bytes, const Byte* element, Index width) {
  std::memcpy(to, element, width);
  for (Index done = width; done < bytes; done *= 2) std::memcpy(to + done, to, std::min(done, bytes - done));
}

}  // namespace

void execute(const Plan& plan, const Problem& problem, const Operands& operands, Index begin, Index end) {
  const Table& table = *plan.table;
  // Only the first stage reads the source and only the last writes the target.
  const std::vector<Index>* listed = !plan.listed           ? nullptr
                                     : plan.listed == kSource ? &plan.stages.front().source_offsets
                                                              : &plan.stages.back().target_offsets;
  thread_local Scratch memory;
  Byte* const scratch = memory.reserve(plan.scratch_bytes + (listed ? listed->size() * sizeof(Index) : 0));
  auto* const resolved = reinterpret_cast<Index*>(scratch + plan.scratch_bytes);
  Index resolved_slice = -1;
  if (plan.padded_bytes) fill(scratch, plan.padded_bytes, problem.pad, problem.source_width);
  std::optional<Conversion::Runner> convert;

  Grid grid(plan.loops, begin);
  for (Index tile = begin; tile < end; ++tile, grid.advance()) {
    Corner corner = grid.corner();
    if (listed) {
      const Index* list = operands.list + corner.slice;
      (plan.listed == kSource ? corner.source : corner.target) += *list;
      if (std::exchange(resolved_slice, corner.slice) != corner.slice) {
        std::ranges::transform(*listed, resolved, [list](Index offset) { return resolve(offset, list); });
      }
    }
    for (const Stage& stage : plan.stages) {
      const Byte* from = stage.source_place == kOperand ? operands.source + corner.source : scratch + stage.source_place;
      Byte* to = stage.target_place == kOperand ? operands.target + corner.target : scratch + stage.target_place;
      const Offsets offsets = {
          stage.repeats,
          listed == &stage.source_offsets ? resolved : stage.source_offsets.data(),
          listed == &stage.target_offsets ? resolved : stage.target_offsets.data(),
      };
      if (const auto* step = std::get_if<MoveStep>(&stage.step)) {
        step->kernel(from, to, offsets, step->move);
      } else if (const auto* step = std::get_if<ShuffleStep>(&stage.step)) {
        Shuffle shuffle = step->shuffle;
        shuffle.masks = step->masks.data();
        shuffle.indices = step->indices.front().bytes;
        table.shuffle(from, to, offsets, shuffle);
      } else if (const auto* step = std::get_if<TransposeStep>(&stage.step)) {
        step->shape->kernel(from, to, offsets, step->transpose);
      } else if (const auto* step = std::get_if<ConvertStep>(&stage.step)) {
        if (!convert) convert.emplace(*problem.conversion, table, step->along_channels);
        for (Index i = 0; i < stage.repeats; ++i) {
          (*convert)(from + offsets.source[i], to + offsets.target[i], step->count,
                     operands.first_channel + corner.channel + step->channels[i]);
        }
      }
    }
  }
  if (plan.streams) table.fence();
}

}  // namespace restride::copy

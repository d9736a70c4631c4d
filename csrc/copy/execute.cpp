#include "copy/execute.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "copy/conversion.h"
#include "runtime/pool.h"

namespace restride::copy {
namespace {

// Where a tile starts.
struct Corner {
  Index source = 0;
  Index target = 0;
  Index slice = 0;
  Index channel = 0;
};

// The tiles of one call. Those at either end of a loop overlap their neighbours.
class Grid {
 public:
  using Place = Index[Axes::kCapacity];

  Grid(const Plan& plan, const Operands& operands) : plan_(plan), operands_(operands) {
    for (std::size_t i = 0; i < plan.loops.size(); ++i) {
      const Loop& loop = plan.loops[i];
      shifts_[i] = loop.aligns ? aligning_shift(loop) : 0;
      tiles_ *= counts_[i] = divide_up(loop.axis.extent + shifts_[i], loop.tile);
    }
  }

  Index tiles() const { return tiles_; }

  void find(Index tile, Place& place) const {
    for (std::size_t i = 0; i < plan_.loops.size(); tile /= counts_[i++]) {
      place[i] = tile % counts_[i];
    }
  }

  void advance(Place& place) const {
    for (std::size_t i = 0; i < plan_.loops.size() && ++place[i] == counts_[i]; ++i) place[i] = 0;
  }

  Corner corner(const Place& place) const {
    Corner corner = {.channel = operands_.first_channel};
    for (std::size_t i = 0; i < plan_.loops.size(); ++i) {
      const auto& [axis, tile, aligns] = plan_.loops[i];
      const Index start = std::clamp<Index>(place[i] * tile - shifts_[i], 0, axis.extent - tile);
      if (axis.source != kListed) corner.source += start * axis.source;
      if (axis.target != kListed) corner.target += start * axis.target;
      if (axis.listed()) corner.slice = start;
      if (axis.channel) corner.channel += start;
    }
    if (plan_.listed) {
      (plan_.listed == kSource ? corner.source : corner.target) += operands_.list[corner.slice];
    }
    return corner;
  }

 private:
  // How far back the tiles must move to start on cache lines, or 0 if no distance does it.
  Index aligning_shift(const Loop& loop) const {
    const auto address = Index(
        std::uintptr_t(loop.aligns == kSource ? operands_.source : operands_.target) % kLineBytes);
    for (Index shift = 0; shift < std::min(loop.tile, kLineBytes); ++shift) {
      if ((address - shift * loop.axis.*loop.aligns) % kLineBytes == 0) return shift;
    }
    return 0;
  }

  const Plan& plan_;
  const Operands& operands_;
  Place shifts_, counts_;
  Index tiles_ = 1;
};

// Takes tiles through a plan's stages, on one thread.
class Worker {
 public:
  Worker(const Plan& plan, const Problem& problem, const Operands& operands)
      : plan_(plan), problem_(problem), operands_(operands) {
    // Only the first stage reads the source, and only the last writes the target.
    if (plan.listed == kSource) listed_ = &plan.stages.front().source_offsets;
    if (plan.listed == kTarget) listed_ = &plan.stages.back().target_offsets;
    thread_local Scratch memory;
    // The stages' memory has a spare line on either side.
    const Index before = plan.seams * sizeof(Seam) + kLineBytes;
    const Index staged = plan.scratch_bytes + kLineBytes;
    scratch_ =
        before + memory.reserve(before + staged + (listed_ ? listed_->size() * sizeof(Index) : 0));
    seams_ = reinterpret_cast<Seam*>(scratch_ - before);
    std::uninitialized_fill_n(seams_, plan.seams, Seam{});
    resolved_ = reinterpret_cast<Index*>(scratch_ + staged);
    if (plan.padded_bytes) fill_with_pad();
  }

  void run(const Corner& corner, const Corner& next) {
    if (listed_ && std::exchange(resolved_slice_, corner.slice) != corner.slice) {
      const Index* list = operands_.list + corner.slice;
      std::ranges::transform(*listed_, resolved_,
                             [list](Index offset) { return resolve(offset, list); });
    }
    for (const Stage& stage : plan_.stages) {
      const Byte* from = stage.source_place == kOperand ? operands_.source + corner.source
                                                        : scratch_ + stage.source_place;
      Byte* to = stage.target_place == kOperand ? operands_.target + corner.target
                                                : scratch_ + stage.target_place;
      Offsets offsets = {stage.repeats, real(stage.source_offsets), real(stage.target_offsets)};
      if (&stage == &plan_.stages[plan_.fetching_stage]) {
        offsets.ahead = {operands_.source + next.source,
                         real(plan_.stages.front().source_offsets) + plan_.fetch_start,
                         plan_.fetch_pace};
      }
      std::visit([&](const auto& step) { run(step, {from, to, offsets, corner}); }, stage.step);
    }
  }

  void finish() const {
    if (plan_.seams) plan_.table->close_seams(seams_, plan_.seams);
    if (plan_.streams) plan_.table->fence();
  }

 private:
  struct Call {
    const Byte* from;
    Byte* to;
    const Offsets& offsets;
    const Corner& corner;
  };

  const Index* real(const std::vector<Index>& offsets) const {
    return &offsets == listed_ ? resolved_ : offsets.data();
  }

  void fill_with_pad() {
    std::memcpy(scratch_, problem_.pad, problem_.source_width);
    for (Index done = problem_.source_width; done < plan_.padded_bytes; done *= 2) {
      std::memcpy(scratch_ + done, scratch_, std::min(done, plan_.padded_bytes - done));
    }
  }

  void run(const MoveStep& step, const Call& call) const {
    if (step.streams && plan_.seams) {
      return plan_.table->stream_joined(call.from, call.to, call.offsets, step.move, seams_);
    }
    (step.streams ? plan_.table->stream : plan_.table->move)(call.from, call.to, call.offsets,
                                                             step.move);
  }

  void run(const ShuffleStep& step, const Call& call) const {
    Shuffle shuffle = step.shuffle;
    shuffle.masks = step.masks.data();
    shuffle.indices = step.indices.front().bytes;
    step.kernel(call.from, call.to, call.offsets, shuffle);
  }

  void run(const TransposeStep& step, const Call& call) const {
    step.shape->kernel(call.from, call.to, call.offsets, step.transpose);
  }

  void run(const ConvertStep& step, const Call& call) {
    if (!convert_) {
      convert_.emplace(*problem_.conversion, *plan_.table, step.along_channels, step.streams);
    }
    (*convert_)(call.from, call.to, call.offsets,
                {step.count, call.corner.channel, step.channels.data()});
  }

  const Plan& plan_;
  const Problem& problem_;
  const Operands& operands_;
  Byte* scratch_;
  Seam* seams_;
  const std::vector<Index>* listed_ = nullptr;
  Index* resolved_;  // `listed_` as real offsets, for tiles that start at this slice:
  Index resolved_slice_ = -1;
  std::optional<Conversion::Runner> convert_;
};

}  // namespace

void execute(const Plan& plan, const Problem& problem, const Operands& operands) {
  const Grid grid(plan, operands);
  parallel_for(grid.tiles(), problem.line_traffic(), [&](Index begin, Index end) {
    Worker worker(plan, problem, operands);
    Grid::Place place;
    grid.find(begin, place);
    Corner next = grid.corner(place);
    for (Index tile = begin; tile < end; ++tile) {
      const Corner corner = next;
      grid.advance(place);
      next = grid.corner(place);
      worker.run(corner, next);
    }
    worker.finish();
  });
}

}  // namespace restride::copy

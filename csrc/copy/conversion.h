// What a copy does to each element on its way: a formula, or a table.
#pragma once

#include <span>
#include <vector>

#include "kernels/table.h"
#include "runtime/scratch.h"

namespace restride::copy {

Index width_of(Scalar scalar);

class Conversion {
 public:
  // `parameters` has one row of `channels` values for each parameter of `operation`: doubles if the
  // target is, else floats. Throws std::invalid_argument if the sizes or the types do not fit.
  Conversion(Operation operation, Scalar source, Scalar target, std::span<const Byte> parameters,
             Index channels, bool truncates = false);
  // A lookup, with 256 entries for each channel.
  Conversion(std::span<const Byte> entries, Index channels);

  Index source_width() const { return source_width_; }
  Index target_width() const { return target_width_; }
  Index channels() const { return channels_; }
  // Whether the channel may change from one element of a run to the next.
  bool runs_along_channels() const { return has_formula_; }

  // Whether the kernel can write around the cache itself, with no stage after it.
  bool can_stream() const { return has_formula_ && target_width_ >= 4; }

  // The conversion as one instruction set does it best.
  class Runner {
   public:
    Runner(const Conversion& conversion, const Table& table, bool along_channels, bool streams);
    // As a ConvertKernel, for runs of any length.
    void operator()(const Byte* source, Byte* target, const Offsets&, const Runs&) const;

   private:
    void convert_run(const Byte* source, Byte* target, Index count, Index channel) const;
    void convert_cached(const Byte* source, Byte* target, Index count, Index channel) const;
    void convert_few(const Byte* source, Byte* target, Index count, Index channel,
                     bool streams) const;

    const Conversion& conversion_;
    const Table& table_;
    ConvertKernel convert_ = nullptr;
    Arithmetic arithmetic_ = {};
  };

 private:
  template <class Real>
  std::vector<Line> spread(const std::vector<Real>& values);
  Index planes() const;
  Index lines_per_table() const;
  void store_entries(std::span<const Byte> entries);
  void find_shortcuts(const Table& table, std::vector<float> values);
  std::vector<Byte> tabulate(ConvertKernel kernel, const std::vector<Line>& rows) const;

  bool has_formula_ = true;
  Operation operation_ = Operation::cast;
  Scalar source_ = Scalar::u8;
  Scalar target_ = Scalar::u8;
  Index source_width_ = 1;
  Index target_width_;
  Index channels_;
  Index period_ = 0;
  Arithmetic arithmetic_ = {};
  std::vector<Line> rows_;
  std::vector<Line> fused_rows_;  // empty unless reciprocals give the same bits
  std::vector<Line> tables_;      // each channel's entries and planes, if there are any
};

}  // namespace restride::copy

// What one instruction set offers the engines, and the contract of each kernel.
//
// Every instruction set's source includes this file, so it holds plain data only: the linker keeps
// one copy of an inline function, and that copy might be the AVX-512 one.
//
// Kernels never allocate, throw or start threads. No pointer needs any alignment, and a source
// never overlaps a target.
#pragma once

#include <cstddef>
#include <cstdint>

namespace restride {

using Byte = std::uint8_t;
using Index = std::ptrdiff_t;
using Word = std::uint64_t;

constexpr Index kLineBytes = 64;
constexpr Index kLaneBytes = 16;
constexpr Index kWordBits = 64;

// Cache lines of the next tile's source, to fetch meanwhile: `pace` more of `lines` at each step of
// a kernel. A step is a block of a transpose, a whole line of a stream, and a repeat of any other
// kernel.
struct Lookahead {
  const Byte* base = nullptr;
  const Index* lines = nullptr;
  Index pace = 0;
};

// A layout kernel does its work `repeats` times, at the first `repeats` offsets of each table.
// Offsets that the kernel needs for one repeat follow those.
struct Offsets {
  Index repeats;
  const Index* source;
  const Index* target;
  Lookahead ahead = {};
};

// Moves `count` runs of `width` bytes.
struct Move {
  Index width;
  Index count;
  Index source_step;
  Index target_step;
};
using MoveKernel = void (*)(const Byte* source, Byte* target, const Offsets&, const Move&);

// The end of a run that is held back, because it fills only part of a line. It starts as zeros.
struct alignas(kLineBytes) Seam {
  Byte line[kLineBytes];
  Byte* end;  // in the target
};

// How a shuffle reaches the bytes of one vector: at the first of its lanes' offsets, there but only
// the bytes of a mask, or each 16-byte lane at its own offset.
enum class Access { whole, masked, lanes };

// Applies one byte pattern to `group` positions at a time along an axis of `length` >= `group`
// positions; the last group overlaps the one before. A group loads `inputs` vectors and stores
// `outputs`, and the offset tables give one entry for each lane of each.
//
// An output is the union of terms, each of which draws on `Table::term_inputs` inputs. `indices`
// holds one aligned vector for each term of each output: where a byte comes from, or kNotInTerm.
struct Shuffle {
  Index length;
  Index group;
  Index unmasked;  // the first so many groups may load whole vectors, whatever their masks
  Index source_step;
  Index target_step;
  int outputs;
  const Word* masks;  // of the inputs, then of the outputs
  const Byte* indices;
};
using ShuffleKernel = void (*)(const Byte* source, Byte* target, const Offsets&, const Shuffle&);
constexpr int kMostShuffleInputs = 8;
constexpr Byte kNotInTerm = 0x80;

// Rows on one side of a transpose. With a stride, row i lies at i * stride and the offset table
// covers only the rows of one block; with none, the table lists every row.
struct Rows {
  Index count;
  Index stride;
};

// Element c of source row r becomes element r of target row c. Rows are contiguous, and at least
// as long as the kernel's loads and stores; blocks at the edges overlap.
struct Transpose {
  Rows source;
  Rows target;
  bool along_source;  // finish a strip of source rows before the next, or one of target rows
};
using TransposeKernel = void (*)(const Byte* source, Byte* target, const Offsets&,
                                 const Transpose&);

// A transpose that loads and stores rows in pieces of so many bytes. Pieces of 8 serve rows of 8 to
// 16 bytes, as two halves that may overlap.
struct TransposeShape {
  int width;
  int vector_bytes;
  int load_bytes;
  int store_bytes;
  TransposeKernel kernel;
};

enum class Scalar { u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64 };

// The parameters of each: divisor, mean and std; the same with each division as the high and the
// low part of a reciprocal; scale and offset.
enum class Operation { cast, normalize, normalize_fused, quantize };

// Parameter p of an element is parameters[p * pitch + channel]. With a period, the channel rises by
// one an element and wraps at the period, and each parameter's row repeats for kConvertRun more.
struct Arithmetic {
  const void* parameters;  // double if the target is, else float
  Index pitch;
  Index period;  // a multiple of the channels
  Index channels;
  bool divides[2];  // normalize: false where every divisor, or every std, is 1
  bool truncates;   // quantize
  bool is_signed;
  float least;
  float most;
  bool streams;  // whole aligned lines of 4- or 8-byte elements, as Table::stream writes them
};

// Each repeat converts `count` >= kConvertRun contiguous elements, the first of which is in
// channel `first_channel` + channels[repeat].
struct Runs {
  Index count;
  Index first_channel;
  const Index* channels;
};
using ConvertKernel = void (*)(const Byte* source, Byte* target, const Offsets&, const Runs&,
                               const Arithmetic&);
constexpr Index kConvertRun = 16;

// Maps `count` bytes to entries of `width` bytes. `table` holds the 256 entries and then, unless
// they are wider than kWidestPlanes, the same bytes as `width` planes of 256.
constexpr int kWidestPlanes = 8;
using LookupKernel = void (*)(const Byte* source, Byte* target, Index count, const Byte* table,
                              Index width);

// Passes a value of `width` bytes whose key lies in [low, high], modulo 2^(8 * width), or with
// `invert` one whose key does not. An integer is its own key. A float's key is its bits with the
// magnitude flipped if it is negative, which orders floats as signed integers, NaNs at both ends.
struct Range {
  Index width;
  bool floating;
  bool invert;
  Word low;
  Word high;
};

// Value i is (first + i) / divisor * step + start in double, floored if `scalar` is an integer.
// It is never bf16: libraries differ on how a double rounds to that.
struct Ramp {
  Scalar scalar;
  double divisor;
  double step;
  double start;
};

using Position = std::uint16_t;
constexpr Index kLargestChunk = kWordBits * kWordBits;

struct Table {
  const char* name;
  int vector_bytes;
  int window_bytes;  // how far a shuffle can move a byte: a lane or the vector
  int term_inputs;
  bool native_shuffle;
  bool native_masks;
  bool native_streams;

  MoveKernel move;
  // As `move`, but around the cache. Call `fence` before another thread reads the target.
  MoveKernel stream;
  // As `stream`, with a seam for each run. A run that goes on from its seam completes that line,
  // and any other has it written first. A line on either side of each source run must be readable.
  void (*stream_joined)(const Byte* source, Byte* target, const Offsets&, const Move&, Seam* seams);
  void (*close_seams)(Seam* seams, Index count);
  void (*fence)();
  ShuffleKernel (*find_shuffle)(int inputs, int outputs, Access load, Access store);
  const TransposeShape* transposes;
  int transpose_count;

  // Null where there is no such kernel.
  ConvertKernel (*find_convert)(Operation, Scalar source, Scalar target);
  LookupKernel lookup;
  int widest_vector_lookup;  // bytes of an entry

  // Writes one bit a value, with the rest of the last word zero, and returns how many are set.
  Index (*compare)(const Byte* values, Index count, const Range&, Word* bits);
  // Lists the `kept` set bits among the first `count` <= kLargestChunk. May write kWordBits entries
  // more.
  void (*positions)(const Word* bits, Index count, Index kept, Position* positions);
  // Writes `first` + each position as integers of `width` 4 or 8 bytes.
  void (*indices)(const Position* positions, Index kept, Index first, Byte* target, Index width);
  // Both at once, for a `first` that starts a word. Null where a word's positions do not fit a
  // vector.
  void (*indices_of_bits)(const Word* bits, Index count, Index kept, Index first, Byte* target,
                          Index width);
  // Packs the `kept` of `count` contiguous values, of 1, 2, 4 or 8 bytes, whose bits are set.
  void (*compress)(const Byte* values, const Word* bits, Index count, Index kept, Byte* target,
                   Index width);
  int compress_lanes[4];  // values that `compress` takes in one step, by the log of their width
  // Packs the rows of `width` bytes that lie at position * `stride`.
  void (*gather)(const Byte* rows, Index stride, const Position* positions, Index kept,
                 Byte* target, Index width);

  void (*ramp)(Byte* target, Index first, Index count, const Ramp&);
};

extern const Table kAvx512Table;
extern const Table kAvx2Table;
extern const Table kNeonTable;
extern const Table kPortableTable;

}  // namespace restride

// Compiled once for each instruction set. The table is the only symbol that leaves this file.
#include "kernels/convert.h"
#include "kernels/lookup.h"
#include "kernels/move.h"
#include "kernels/ramp.h"
#include "kernels/select.h"
#include "kernels/shuffle.h"
#include "kernels/stream.h"
#include "kernels/transpose.h"

namespace restride {

constinit const Table RESTRIDE_TABLE = {
    .name = kName,
    .vector_bytes = kVectorBytes,
    .window_bytes = kWindowBytes,
    .term_inputs = kTermInputs,
    .native_shuffle = kNativeShuffle,
    .native_masks = kNativeMasks,
    .native_streams = kNativeStreams,
    .move = move,
    .stream = stream,
    .stream_joined = stream_joined,
    .close_seams = close_seams,
    .fence = fence,
    .find_shuffle = find_shuffle,
    .transposes = kTransposes.shapes,
    .transpose_count = kTransposes.count,
    .find_convert = find_convert,
    .lookup = lookup,
    .widest_vector_lookup = kWidestVectorLookup,
    .compare = compare,
    .positions = positions,
    .indices = indices,
    .indices_of_bits = kCompressLanes<1> == kWordBits ? indices_of_bits<> : nullptr,
    .compress = compress,
    .compress_lanes = {kCompressLanes<1>, kCompressLanes<2>, kCompressLanes<4>, kCompressLanes<8>},
    .gather = gather,
    .ramp = ramp,
};

}  // namespace restride

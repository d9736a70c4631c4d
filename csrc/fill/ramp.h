// linspace's values.
#pragma once

#include "kernels/table.h"

namespace restride::fill {

// Writes values `first` to `first` + `count` of `ramp`, packed. Each fits the ramp's scalar type.
void write_ramp(const Ramp& ramp, Index first, Index count, Byte* target);

}  // namespace restride::fill

// The copy engine's entry points.
#pragma once

#include <string>

#include "copy/problem.h"

namespace restride::copy {

// Copies, on several threads if that pays. The target overlaps neither the source nor itself. At
// most one axis is listed, and none is with padding. `problem` is used up.
void run(Problem& problem, Operands operands);

// The kernels and threads that `run` would use.
std::string explain(Problem& problem);

}  // namespace restride::copy

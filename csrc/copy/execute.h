// Running a plan on memory.
#pragma once

#include "copy/plan.h"

namespace restride::copy {

// Runs tiles [begin, end). `operands` already include the problem's origins.
void execute(const Plan& plan, const Problem& problem, const Operands& operands, Index begin, Index end);

}  // namespace restride::copy

// Running a plan on memory.
#pragma once

#include "copy/plan.h"

namespace restride::copy {

// `operands` already include the problem's origins.
void execute(const Plan& plan, const Problem& problem, const Operands& operands);

}  // namespace restride::copy

// A comparison with a real number, as the range of a mask's own bits that passes it.
#pragma once

#include "kernels/table.h"

namespace restride::select {

enum class Relation { eq, neq, lt, leq, gt, geq };

// Passes x where double(x) stands in `relation` to `bound`. With `eps` > 0, eq also passes where
// |x - centre| < eps, computed in float unless x is a double, and neq passes the rest.
Range range_for(Scalar scalar, Relation relation, double bound, double centre, double eps);

}  // namespace restride::select

// The processor's caches.
#pragma once

#include "kernels/table.h"

namespace restride {

// The size of the largest data cache of one core, or 0 where the processor does not say.
Index last_level_cache_bytes();

}  // namespace restride

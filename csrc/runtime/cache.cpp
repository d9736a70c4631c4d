#include "runtime/cache.h"

#include <algorithm>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace restride {

Index last_level_cache_bytes() {
  Index largest = 0;
#if defined(__x86_64__)
  // Intel's leaf and AMD's list the caches alike. The C library reports AMD's whole package.
  constexpr unsigned kMostCaches = 8;
  for (const unsigned leaf : {4u, 0x8000001du}) {
    unsigned type, shape, sets, unused;
    for (unsigned i = 0; i < kMostCaches; ++i) {
      if (!__get_cpuid_count(leaf, i, &type, &shape, &sets, &unused) || (type & 0x1f) == 0) break;
      const Index ways = (shape >> 22) + 1, partitions = (shape >> 12 & 0x3ff) + 1;
      largest = std::max(largest, ways * partitions * ((shape & 0xfff) + 1) * (Index(sets) + 1));
    }
  }
#endif
  return largest;
}

}  // namespace restride

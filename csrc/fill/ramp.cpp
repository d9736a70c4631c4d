#include "fill/ramp.h"

#include "copy/conversion.h"
#include "runtime/cpu.h"
#include "runtime/pool.h"

namespace restride::fill {

void write_ramp(const Ramp& ramp, Index first, Index count, Byte* target) {
  const Table& table = active_table();
  const Index width = copy::width_of(ramp.scalar);
  // The arithmetic is in double, whatever is stored.
  parallel_for(count, count * Index(sizeof(double)), [&](Index begin, Index end) {
    table.ramp(target + begin * width, first + begin, end - begin, ramp);
  });
}

}  // namespace restride::fill

// libFuzzer's bytes choose an instruction set, a tuning and a copy.
#include <cstdio>
#include <cstdlib>

#include "copy_case.h"
#include "runtime/cpu.h"
#include "runtime/tuning.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace restride;
  const test::Draw draw = [&](Index limit) {
    Index number = 0;
    for (Index range = 1; range < limit && size; range *= 256, --size) {
      number = number * 256 + *data++;
    }
    return number % limit;
  };
  const auto tables = available_tables();
  use_table(tables[draw(std::ssize(tables))]->name);
  set_eager(draw(2));
  if (const std::string failure = test::check(test::draw_case(draw)); !failure.empty()) {
    std::fprintf(stderr, "wrong copy on %s: %s\n", active_table().name, failure.c_str());
    std::abort();
  }
  return 0;
}

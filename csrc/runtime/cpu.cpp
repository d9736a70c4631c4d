#include "runtime/cpu.h"

#include <atomic>
#include <stdexcept>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace restride {
namespace {

#if defined(__x86_64__)

struct Leaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

  // All zero if the processor has no such leaf.
  explicit Leaf(unsigned leaf, unsigned subleaf = 0) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// The register files that the operating system saves. Only valid if OSXSAVE is set.
unsigned saved_state() {
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

// These check every feature that CMakeLists.txt enables for the table, implied ones included.
bool runs_avx2() {
  constexpr unsigned kYmmState = 0x06;
  return has_all(Leaf(1).ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                                  bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) &&
         has_all(Leaf(7).ebx, bit_AVX2 | bit_BMI | bit_BMI2) && has_all(saved_state(), kYmmState);
}

bool runs_avx512() {
  constexpr unsigned kZmmState = 0xe6;
  const Leaf features(7);
  return runs_avx2() && has_all(saved_state(), kZmmState) &&
         has_all(features.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
         has_all(features.ecx, bit_AVX512VBMI | bit_AVX512VBMI2);
}

#endif

std::atomic<const Table*> table_in_use = available_tables().front();

}  // namespace

std::vector<const Table*> available_tables() {
  std::vector<const Table*> tables;
#if defined(__x86_64__)
  if (runs_avx512()) tables.push_back(&kAvx512Table);
  if (runs_avx2()) tables.push_back(&kAvx2Table);
#elif defined(__aarch64__)
  tables.push_back(&kNeonTable);
#endif
  tables.push_back(&kPortableTable);
  return tables;
}

const Table& active_table() { return *table_in_use.load(std::memory_order_relaxed); }

void use_table(std::string_view name) {
  for (const Table* table : available_tables()) {
    if (table->name == name) return table_in_use.store(table, std::memory_order_relaxed);
  }
  throw std::invalid_argument("this CPU does not run " + std::string(name));
}

}  // namespace restride

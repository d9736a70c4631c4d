// What the processor runs, and which of its kernel tables is in use.
#pragma once

#include <string_view>
#include <vector>

#include "kernels/table.h"

namespace restride {

// The tables that this processor and its operating system run, best first.
std::vector<const Table*> available_tables();

// The table in use: the best one, until `use_table` names another.
const Table& active_table();
// Throws std::invalid_argument unless `name` is available.
void use_table(std::string_view name);

}  // namespace restride

// The thread pool. OpenMP is not used: libgomp hangs in a forked child, and a second libomp beside
// PyTorch's crashes on macOS.
#pragma once

#include <functional>

#include "kernels/table.h"

namespace restride {

constexpr int kMostThreads = 256;

int thread_limit();
void set_thread_limit(int count);

// The threads worth using for `items` that read and write `bytes` in all.
int threads_for(Index bytes, Index items);

void run_on_pool(Index count, Index bytes, const std::function<void(Index, Index)>& body);

// Calls `body(begin, end)` on ranges that cover [0, count), which in all read and write `bytes`.
// The caller works too, and does it all while the pool serves another call.
template <class Body>
void parallel_for(Index count, Index bytes, const Body& body) {
  if (threads_for(bytes, count) > 1) return run_on_pool(count, bytes, std::cref(body));
  body(Index(0), count);
}

}  // namespace restride

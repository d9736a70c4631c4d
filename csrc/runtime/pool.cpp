#include "runtime/pool.h"

#include <pthread.h>
#include <signal.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/tuning.h"

namespace restride {
namespace {

using Clock = std::chrono::steady_clock;

// About what waking a sleeping thread costs, so that spinning at most doubles the waste.
constexpr std::chrono::microseconds kSpin(40);
constexpr Index kShortBurst = 4;
constexpr Index kClaimsPerThread = 16;

template <class Condition>
bool spin_until(Condition done, bool yields) {
  const auto deadline = Clock::now() + kSpin;
  while (!done()) {
    if (Clock::now() > deadline) return false;
    if (yields) std::this_thread::yield();
  }
  return true;
}

// One call's work. Each thread starts on a share of its own, which keeps its pages and cache lines
// apart from the others', and then helps with theirs: a late worker costs nothing.
class Job {
 public:
  Job(Index count, int threads, const std::function<void(Index, Index)>& body)
      : body_(body),
        shares_(threads),
        grain_(std::max<Index>(1, count / threads / kClaimsPerThread)) {
    for (int i = 0; i < threads; ++i) {
      shares_[i].next = count * i / threads;
      shares_[i].end = count * (i + 1) / threads;
    }
    std::fegetenv(&floating_point_);
  }

  void help() noexcept {
    const std::size_t seat = seats_taken_++;
    if (seat >= shares_.size()) return;
    // Results must not depend on the thread, even if the caller flushes subnormals.
    std::fesetenv(&floating_point_);
    work(seat);
  }

  void work(std::size_t seat) noexcept {
    try {
      for (std::size_t i = 0; i < shares_.size(); ++i) {
        Share& share = shares_[(seat + i) % shares_.size()];
        for (Index begin; (begin = share.next.fetch_add(grain_)) < share.end;) {
          body_(begin, std::min(begin + grain_, share.end));
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(kLineBytes) Share {
    std::atomic<Index> next;
    Index end;
  };

  const std::function<void(Index, Index)>& body_;
  std::vector<Share> shares_;
  Index grain_;
  std::fenv_t floating_point_;
  std::atomic<std::size_t> seats_taken_ = 1;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

// Never destroyed: its threads are detached, and may outlive the interpreter.
class Pool {
 public:
  void run(Job& job, int helpers, Index bytes) noexcept {
    if (busy_.exchange(true)) return job.work(0);
    // Workers that are awake help with any job. Waking them pays only for much work, whether that
    // is one call or a burst of them.
    const bool continues = Clock::now() - last_job_end_ < kSpin;
    burst_bytes_ = bytes + (continues ? burst_bytes_ : 0);
    burst_jobs_ = 1 + (continues ? burst_jobs_.load() : 0);
    const bool wakes = burst_bytes_ >= tuning().waking_bytes;
    if (wakes) start_workers(helpers);
    job_ = &job;
    ++jobs_posted_;
    if (wakes) wake(posted_, sleeping_workers_, helpers);
    job.work(0);
    job_ = nullptr;
    wait(drained_, sleeping_callers_, [this] { return visitors_ == 0; });
    last_job_end_ = Clock::now();
    busy_ = false;
  }

 private:
  void start_workers(int wanted) {
    if (workers_ >= wanted) return;
    // Workers inherit this mask, so that Ctrl-C goes to a thread that can act on it.
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    try {
      for (; workers_ < wanted; ++workers_) {
        std::thread(&Pool::serve, this, jobs_posted_.load()).detach();
      }
    } catch (const std::exception&) {
      // The threads that there are do the work.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void serve(Word seen) {
    for (;;) {
      wait(posted_, sleeping_workers_, [&] { return jobs_posted_ != seen; });
      seen = jobs_posted_;
      // A job outlives every visitor who could have seen it.
      ++visitors_;
      if (Job* job = job_) job->help();
      if (--visitors_ == 0) wake(drained_, sleeping_callers_, 1);
    }
  }

  template <class Condition>
  void wait(std::condition_variable& event, std::atomic<int>& sleepers, Condition done) {
    // Amid a long burst of calls, yielding lets another process have a core that is shared. Between
    // another pool's jobs it would lose the core for a whole time slice, as sleeping does not.
    if (spin_until(done, burst_jobs_ > kShortBurst)) return;
    std::unique_lock lock(mutex_);
    ++sleepers;
    event.wait(lock, done);
    --sleepers;
  }

  void wake(std::condition_variable& event, const std::atomic<int>& sleepers, int most) {
    const int count = std::min<int>(sleepers, most);
    if (count == 0) return;
    // A sleeper holds the mutex from its last look at the condition until it waits.
    {
      std::lock_guard lock(mutex_);
    }
    for (int i = 0; i < count; ++i) event.notify_one();
  }

  std::atomic<bool> busy_ = false;
  int workers_ = 0;
  Index burst_bytes_ = 0;
  std::atomic<Index> burst_jobs_ = 0;
  Clock::time_point last_job_end_;
  std::atomic<Job*> job_ = nullptr;
  std::atomic<Word> jobs_posted_ = 0;
  std::atomic<int> visitors_ = 0;
  std::atomic<int> sleeping_workers_ = 0;
  std::atomic<int> sleeping_callers_ = 0;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable drained_;
};

std::atomic<int> most_threads = 1;
std::atomic<Pool*> shared_pool = nullptr;

// A forked child has none of the workers and maybe a locked mutex, so it abandons the pool.
[[maybe_unused]] const int kForkHandler =
    pthread_atfork(nullptr, nullptr, [] { shared_pool = nullptr; });

Pool& pool() {
  Pool* existing = shared_pool;
  if (existing) return *existing;
  auto made = std::make_unique<Pool>();
  return shared_pool.compare_exchange_strong(existing, made.get()) ? *made.release() : *existing;
}

}  // namespace

int thread_limit() { return most_threads; }

void set_thread_limit(int count) { most_threads = std::clamp(count, 1, kMostThreads); }

int threads_for(Index bytes, Index items) {
  const Index grain = tuning().bytes_per_thread;
  if (bytes < 2 * grain) return 1;
  return int(std::clamp<Index>(std::min(bytes / grain, items), 1, thread_limit()));
}

void run_on_pool(Index count, Index bytes, const std::function<void(Index, Index)>& body) {
  const int threads = threads_for(bytes, count);
  Job job(count, threads, body);
  pool().run(job, threads - 1, bytes);
  job.rethrow();
}

}  // namespace restride

#include "warpline/driver/host_threads.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace warpline::driver {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenLooks = 1ms;
constexpr unsigned kLooksAsleep = 10;  // More than a write to a file or a busy lock explains.
constexpr auto kLongestComputation = 250ms;

thread_local bool is_host_thread = false;

/// A function, and how to watch the thread that has taken it.
struct Job {
  std::function<void()> function;
  std::promise<void> done;
  clockid_t clock = 0;
  std::chrono::nanoseconds started{};
  std::atomic<pid_t> thread = 0;  // Set last.

  [[nodiscard]] std::chrono::nanoseconds cpu_time() const {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec} - started;
  }

  [[nodiscard]] bool is_asleep() const {
    std::string status;
    std::getline(std::ifstream(fmt::format("/proc/self/task/{}/stat", thread.load())), status);
    return status.find(") R ") == std::string::npos;
  }

  void perform() {
    pthread_getcpuclockid(pthread_self(), &clock);
    started = cpu_time();
    thread = gettid();
    std::exchange(function, nullptr)();
  }
};

}  // namespace

struct HostThreads::Pool {
  std::mutex mutex;
  std::condition_variable posted;
  std::deque<std::shared_ptr<Job>> jobs;
  std::size_t idle = 0;  // Threads that no job counts on.
  bool closed = false;

  void serve() {
    is_host_thread = true;
    for (std::unique_lock lock(mutex);;) {
      posted.wait(lock, [this] { return closed || !jobs.empty(); });
      if (jobs.empty()) return;
      const std::shared_ptr<Job> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      job->perform();
      lock.lock();
      ++idle;
      job->done.set_value();
    }
  }
};

HostThreads::HostThreads() : pool_(std::make_shared<Pool>()) {}

HostThreads::~HostThreads() {
  const std::lock_guard lock(pool_->mutex);
  pool_->closed = true;
  pool_->posted.notify_all();
}

std::future<void> HostThreads::run(std::function<void()> function) {
  const auto job = std::make_shared<Job>();
  job->function = std::move(function);
  std::future<void> done = job->done.get_future();
  {
    const std::lock_guard lock(pool_->mutex);
    if (pool_->idle == 0) {
      std::thread(&Pool::serve, pool_).detach();
    } else {
      --pool_->idle;
    }
    pool_->jobs.push_back(job);
  }
  pool_->posted.notify_one();

  for (unsigned asleep = 0; done.wait_for(kBetweenLooks) != std::future_status::ready;) {
    if (job->thread == 0) continue;
    asleep += job->is_asleep() ? 1 : 0;
    if (!patient_ || asleep == kLooksAsleep || job->cpu_time() > kLongestComputation) break;
  }
  return done;
}

std::size_t HostThreads::idle_count() const {
  const std::lock_guard lock(pool_->mutex);
  return pool_->idle;
}

bool HostThreads::is_current() { return is_host_thread; }

}  // namespace warpline::driver

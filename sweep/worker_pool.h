#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/numbers.h"

namespace faultline::sweep {

struct Task {
  std::uint64_t point = 0;
  std::uint64_t chunk = 0;
};

// A task's answer depends on the task alone, never on the worker.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual Numbers work(const Task& task) = 0;
  // From another thread: the answer is no longer wanted.
  virtual void cancel() {}
  // From another thread: what is known so far will do, for this task and the rest.
  virtual void hurry() {}
};

// Builds a worker in another process, from the text that describes the whole job.
using WorkerFactory = std::function<std::unique_ptr<Worker>(const std::string& job)>;

class WorkerPool {
 public:
  struct Answer {
    Task task;
    Numbers numbers;
  };

  virtual ~WorkerPool() = default;

  // How many tasks may be out at a time: enough that no worker waits for its next.
  virtual std::size_t capacity() const = 0;
  virtual void submit(const Task& task) = 0;
  // Throws what a worker threw.
  virtual std::optional<Answer> wait(std::chrono::microseconds longest) = 0;
};

// One thread for each worker.
std::unique_ptr<WorkerPool> make_thread_pool(std::vector<std::unique_ptr<Worker>> workers);

// The cores that this process may use.
int available_cores();

}  // namespace faultline::sweep

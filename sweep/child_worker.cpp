#include "sweep/child_worker.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

namespace faultline::sweep {
namespace {

// Rows of numbers or letters over a socket, each after its length.
class Pipe {
 public:
  explicit Pipe(int socket) : socket_(socket) {}

  template <typename Row>
  bool send(const Row& row) const {
    const std::uint64_t size = row.size();
    return send_bytes(std::as_bytes(std::span(&size, 1))) &&
           send_bytes(std::as_bytes(std::span(row)));
  }

  template <typename Row>
  bool receive(Row& row) const {
    std::uint64_t size = 0;
    if (!receive_bytes(std::as_writable_bytes(std::span(&size, 1)))) return false;
    row.resize(size);
    return receive_bytes(std::as_writable_bytes(std::span(row)));
  }

 private:
  template <typename Bytes, typename Move>
  static bool move_all(Bytes bytes, Move move) {
    while (!bytes.empty()) {
      const ssize_t moved = move(bytes);
      if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
      bytes = bytes.subspan(std::max<ssize_t>(moved, 0));
    }
    return true;
  }
  bool send_bytes(std::span<const std::byte> bytes) const {
    return move_all(
        bytes, [&](auto left) { return ::send(socket_, left.data(), left.size(), MSG_NOSIGNAL); });
  }
  bool receive_bytes(std::span<std::byte> bytes) const {
    return move_all(bytes, [&](auto left) { return recv(socket_, left.data(), left.size(), 0); });
  }

  int socket_;
};

// A child holds it back until its worker is there to catch it.
sigset_t interrupt_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  return signals;
}

class ChildWorker final : public Worker {
 public:
  ChildWorker(std::string program, std::string argument, std::string job) : job_(std::move(job)) {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
      throw failure(errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
    // In a group of its own, Ctrl-C does not reach it. The parent decides what becomes of it.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    const sigset_t held = interrupt_signal();
    posix_spawnattr_setsigmask(&attributes, &held);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
    const int error =
        posix_spawn(&child_, program.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(sockets[1]);
    socket_ = sockets[0];
    if (error == 0) return;
    close(socket_);
    throw failure(error);
  }

  ~ChildWorker() override {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
    close(socket_);
  }

  Numbers work(const Task& task) override {
    const Pipe pipe(socket_);
    Numbers answer;
    if ((job_.empty() || pipe.send(std::exchange(job_, ""))) &&
        pipe.send(std::vector{task.point, task.chunk}) && pipe.receive(answer)) {
      return answer;
    }
    throw std::runtime_error("a worker process ended before its point was done");
  }

  void cancel() override { kill(child_, SIGKILL); }
  void hurry() override { kill(child_, SIGINT); }

 private:
  static std::system_error failure(int error) {
    return {error, std::generic_category(), "cannot start a worker process"};
  }

  std::string job_;  // Until it is sent.
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace

std::unique_ptr<Worker> spawn_worker(const std::string& program, const std::string& argument,
                                     const std::string& job) {
  return std::make_unique<ChildWorker>(program, argument, job);
}

void serve_parent(const WorkerFactory& make_worker) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const Pipe pipe(STDIN_FILENO);
  std::string job;
  if (!pipe.receive(job)) return;
  const std::unique_ptr<Worker> worker = make_worker(job);
  const sigset_t held = interrupt_signal();
  pthread_sigmask(SIG_UNBLOCK, &held, nullptr);
  for (std::vector<std::uint64_t> task; pipe.receive(task);) {
    if (!pipe.send(worker->work({task.at(0), task.at(1)}))) return;
  }
}

}  // namespace faultline::sweep

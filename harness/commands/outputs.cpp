#include "harness/commands/outputs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

#include "core/ensure.h"
#include "harness/input/files_read.h"
#include "harness/input/input_error.h"
#include "harness/text/wrapping.h"

namespace faultline::harness {
namespace {

namespace fs = std::filesystem;

bool is_stdout(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

// A device or a pipe, which cannot be replaced.
bool is_stream(const fs::path& path) {
  std::error_code unused;
  return fs::is_other(fs::status(path, unused));
}

// Through symbolic links, so that the file is replaced and the link stays.
fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : real;
}

bool put(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

bool write_file(const fs::path& path, std::string_view text, bool to_disk) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return false;
  const bool written = put(file, text) && (!to_disk || fsync(fileno(file)) == 0);
  return std::fclose(file) == 0 && written;
}

std::system_error write_error(std::string_view what) {
  return {errno, std::generic_category(), "cannot write " + printable(what)};
}

}  // namespace

void print(std::string_view text) {
  if (!put(stdout, text)) throw write_error("to standard output");
}

void warn(std::string_view text) { put(stderr, wrap_lines(text, line_width(STDERR_FILENO), 2)); }

void report_error(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) {
    warn(text);
  } else {
    put(stderr, fmt::format("{}\n", text));
  }
}

void write_output(const std::string& path, std::string_view text) {
  if (is_stdout(path)) {
    print(text);
  } else if (is_stream(path)) {
    if (!write_file(path, text, false)) throw write_error(path);
  } else {
    ensure(!was_read(path), "no output replaces an input");
    const fs::path target = real_path(path);
    const fs::path draft = target.parent_path() / fmt::format(".faultline-{}.tmp", getpid());
    if (write_file(draft, text, true) && std::rename(draft.c_str(), target.c_str()) == 0) return;
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    throw write_error(path);
  }
}

std::string spare_inputs(std::string path) {
  while (was_read(path))
    path = fs::path(path).replace_extension().string() + "-again" +
           fs::path(path).extension().string();
  return path;
}

void Outputs::show(std::string_view text) const {
  // As with `| head`: the reader has seen enough, and the files are still to be written.
  if (!stdout_is_taken_ && !put(stdout, text) && errno != EPIPE)
    throw write_error("to standard output");
}

void Outputs::show(const Summary& summary) const {
  if (!stdout_is_taken_) show(summary.text(line_width()));
}

void Outputs::remark(std::string_view text) const { show(wrap_lines(text, line_width())); }

void Outputs::plan(std::string_view flag, const std::string& path) {
  if (path.empty()) return;
  const Place place(fmt::format("{} {}", flag, path), Origin::kOverride);
  if (is_stdout(path)) {
    if (std::exchange(stdout_is_taken_, true))
      throw InputError(place, "standard output holds one thing; name a file");
    return;
  }
  if (is_stream(path)) return;
  const fs::path target = real_path(path);
  if (std::error_code unused; fs::is_directory(target, unused))
    throw InputError(place, "this is a folder; name a file");
  if (access(target.parent_path().c_str(), W_OK) != 0) {
    throw InputError(place, fmt::format("cannot write in that folder: {}", std::strerror(errno)));
  }
  if (was_read(path) || std::ranges::count(taken_, target.string()) > 0)
    throw InputError(place, "this command already reads or writes that file; name another");
  taken_.push_back(target);
}

}  // namespace faultline::harness

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/text/summary.h"

namespace faultline::harness {

// Throws when standard output cannot take it.
void print(std::string_view text);

// On standard error, wrapped.
void warn(std::string_view text);
// The same, but a log or a program gets it as one line.
void report_error(std::string_view text);

// The file appears whole or not at all. "-" is standard output.
void write_output(const std::string& path, std::string_view text);

// For a file whose name the program picks: that name, or another if the file is an input.
std::string spare_inputs(std::string path);

// The files that a command will write. They are checked once it has read its input, which none
// may replace, and before any work, so that a long run does not end with nowhere to go.
class Outputs {
 public:
  // An empty path is a flag that was not given.
  void plan(std::string_view flag, const std::string& path);

  // Text for people. It is left out when a file goes to standard output.
  void show(std::string_view text) const;
  void show(const Summary& summary) const;
  // A remark after a summary, wrapped.
  void remark(std::string_view text) const;

 private:
  std::vector<std::string> taken_;
  bool stdout_is_taken_ = false;
};

}  // namespace faultline::harness

#pragma once

#include "harness/report/json.h"
#include "harness/text/summary.h"
#include "verify/coverage.h"

namespace faultline::harness {

// Coverage by the names of its points, so that any runs and any files can be merged.
class CoverageReport {
 public:
  void add(const link::Protocol* protocol, bool has_device, const verify::Coverage& coverage,
           std::uint64_t runs);
  // A file of --coverage, or a result of `chaos`.
  void add_file(const std::string& path);

  bool is_closed() const { return reached() == reachable(); }
  // "68 of 70 reachable points".
  std::string headline() const;
  // The points that were never reached.
  Table holes() const;
  Summary summary() const;
  Json json() const;
  std::string file() const;

 private:
  struct Row {
    std::string protocol;
    std::string group;
    std::string name;
    std::uint64_t hits = 0;
    std::string why_unreachable;
  };

  void add(const Row& row);
  std::ptrdiff_t reachable() const;
  std::ptrdiff_t reached() const;

  std::uint64_t runs_ = 0;
  std::vector<Row> rows_;
};

}  // namespace faultline::harness

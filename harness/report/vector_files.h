#pragma once

#include "harness/report/json.h"
#include "runner/scenario.h"
#include "verify/vector_script.h"

namespace faultline::harness {

// Test vectors as files for $readmemh, and the manifest that describes them.
class VectorFiles {
 public:
  struct File {
    std::string name;
    std::string_view holds;
    std::string_view item;
    int word_bits;
    std::size_t item_bits = 0;
    std::size_t items = 0;
    std::string text;
  };

  VectorFiles(const runner::Scenario& scenario, const verify::VectorLink& link, int bus_bits);

  void add(const verify::VectorBlock& block);

  const std::vector<File>& files() const { return files_; }
  std::size_t blocks() const { return blocks_.size(); }
  std::size_t bytes() const;
  Json manifest(const std::vector<verify::VectorCase>& cases) const;

 private:
  File& next_file(const std::string& name, std::string_view holds, std::string_view item,
                  int word_bits);
  template <typename Value>
  static void add_item(File& file, std::span<const Value> values, int value_bits);
  void add_flits(const char* name, std::string_view holds, std::span<const std::uint8_t> bytes);
  void add_words(const char* name, std::string_view holds, std::span<const phy::Symbol> words,
                 std::size_t symbols);
  void add_lanes(const char* name, std::string_view holds, const std::vector<phy::Symbol>& wire);

  const runner::Scenario& scenario_;
  const verify::VectorLink& link_;
  int bus_bits_;
  std::vector<File> files_;
  std::size_t next_file_ = 0;
  Json blocks_ = Json::array();
};

}  // namespace faultline::harness

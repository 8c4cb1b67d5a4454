#pragma once

// What the names in a trace of failures stand for.

#include <map>
#include <set>

#include "analysis/campaign/config.h"
#include "harness/input/input_error.h"

namespace faultline::harness {

inline constexpr std::size_t kMostCauses = 64;

// Its place in config.causes, where it is added if it is new.
int cause_named(const std::string& name, const Place& place, campaign::Config& config);

// Of a name such as gpu17.link3 or tray5. None if it has no such form.
std::optional<campaign::PartId> find_part(const std::string& name, const Place& place,
                                          const campaign::Config& config);

// For names of compute nodes, in lower case. If all are like node7 or 7, those are their numbers.
// Otherwise they are scattered over the whole nodes of the cluster, since a trace names only those
// that fail, and does not say where they stand.
std::map<std::string, campaign::PartId> place_nodes(const std::set<std::string>& names,
                                                    const Place& file,
                                                    const campaign::Config& config,
                                                    std::vector<std::string>& warnings);

}  // namespace faultline::harness

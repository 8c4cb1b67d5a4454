#include "harness/html/html_report.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "harness/html/page_files.h"
#include "harness/input/input_error.h"
#include "harness/report/json.h"

namespace faultline::harness {

bool has_charts() { return !page_file("d3").empty(); }

// Users' text travels only as JSON, in which no '<' is left to end its element. The scripts put it
// into the page as text.
std::string html_report(std::string_view command, std::string_view title, std::string_view result,
                        const Json& view) {
  const std::string data = fmt::format(R"({{"title":{},"result":{},"view":{}}})",
                                       compact(printable(title)), result, compact(view));
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Faultline</title>
<style>{}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<script id="data" type="application/json">{}</script>
<script>{}</script>
<script>'use strict';
{}{}{}showReport();</script>
</body>
</html>
)",
      page_file("report.css"), boost::replace_all_copy(data, "<", "\\u003c"), page_file("d3"),
      page_file("common"), page_file("charts"), page_file(command));
}

}  // namespace faultline::harness

/// \file
/// Wraps a trace in the viewer, which is one HTML page that needs no server and no network.
///
/// The scripts and styles beside this file are joined, with a compressed copy of our source, by
/// tools/viewer_page.py when the library is built. So an installed library can show its own lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace glass::impl {

/// The page for a trace in the JSON form of docs/trace-format.md. `answers` are for its panels,
/// each as Report::json() gives it.
std::string viewer_page(std::string trace_json, const std::vector<std::string>& answers = {});
/// The JSON that such a page was made from. Throws, and names `path`, if it holds none.
std::string trace_in_page(std::string_view page, const std::string& path);

/// The generated text that stands before the trace, between that and our source, and at the end.
extern const std::string_view kViewerHead;
extern const std::string_view kViewerMiddle;
extern const std::string_view kViewerTail;
/// Our source and the book, as gzipped JSON.
extern const std::string_view kViewerLibrary;

}  // namespace glass::impl

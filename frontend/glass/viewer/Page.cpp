#include <glass/viewer/Page.h>

namespace glass::impl {

std::string viewer_page(std::string_view trace_json) {
  std::string page;
  page.reserve(kViewerHead.size() + trace_json.size() + trace_json.size() / 64 +
               kViewerTail.size());
  page += kViewerHead;
  // The trace stands in a script element, which only a `<` could end. JSON has one only inside a
  // string, where this escape means the same.
  for (size_t bracket = trace_json.find('<'); bracket != std::string_view::npos;
       bracket = trace_json.find('<')) {
    page.append(trace_json.substr(0, bracket)).append("\\u003c");
    trace_json.remove_prefix(bracket + 1);
  }
  page.append(trace_json).append(kViewerTail);
  return page;
}

}  // namespace glass::impl

#include <c10/util/StringUtil.h>

#include <sstream>

namespace c10::detail {

void Printable::print_text(std::ostream& out, const void* text) {
  out << (text != nullptr ? static_cast<const char*>(text) : "(null)");
}

std::string join(std::initializer_list<Printable> pieces) {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);  // Or else a lack of memory would silently cut the text short.
  for (const Printable& piece : pieces) piece.print(out, piece.value);
  return std::move(out).str();
}

}  // namespace c10::detail

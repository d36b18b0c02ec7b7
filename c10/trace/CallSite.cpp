#include <c10/trace/CallSite.h>
#include <link.h>
#include <unwind.h>

namespace c10::impl::trace {
namespace {

constinit std::atomic<bool (*)(Entry&)> interpreter_capture = nullptr;

// Our headers put some functions into the user's program, so the first frame there may not be
// theirs.
constexpr int kFramesBeyondLibrary = 6;
constexpr size_t kMostFrames = 32;

struct AddressRange {
  bool holds(uintptr_t address) const { return address >= first && address < end; }

  uintptr_t first = 0;
  uintptr_t end = 0;
};

// The code of the file that we were loaded from. Linked statically, that is the whole program.
AddressRange find_own_code() {
  AddressRange found;
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t /*size*/, void* result) {
        for (const auto& segment : ArrayRef<ElfW(Phdr)>(file->dlpi_phdr, file->dlpi_phnum)) {
          const uintptr_t first = file->dlpi_addr + segment.p_vaddr;
          const AddressRange range{first, first + segment.p_memsz};
          if (segment.p_type == PT_LOAD &&
              range.holds(reinterpret_cast<uintptr_t>(find_own_code))) {
            *static_cast<AddressRange*>(result) = range;
            return 1;
          }
        }
        return 0;
      },
      &found);
  return found;
}

struct Walk {
  AddressRange own_code;
  ReturnAddresses addresses{};
  int beyond = 0;
};

// Each frame costs a search of the unwind tables, which is why the walk stops early.
_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* state) {
  Walk& walk = *static_cast<Walk*>(state);
  const uintptr_t address = _Unwind_GetIP(context);
  if (address == 0) return _URC_END_OF_STACK;
  walk.addresses.push_back(address);
  walk.beyond += !walk.own_code.holds(address);
  const bool has_enough =
      walk.beyond == kFramesBeyondLibrary || walk.addresses.size() == kMostFrames;
  return has_enough ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

ReturnAddresses capture_return_addresses() {
  static const AddressRange own_code = find_own_code();
  Walk walk{own_code};
  _Unwind_Backtrace(visit_frame, &walk);
  return walk.addresses;
}

void set_interpreter_site_capture(bool (*capture)(Entry&)) { interpreter_capture = capture; }

bool add_interpreter_site(Entry& entry) {
  const auto capture = interpreter_capture.load();
  return capture != nullptr && capture(entry);
}

}  // namespace c10::impl::trace

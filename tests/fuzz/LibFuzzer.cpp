// What libFuzzer calls. It is run as `fuzzer --NAME CORPUS [FLAG...]`, and puts the target's seeds
// in the folder CORPUS first. Files in place of the folder are each run once.
#include <ATen/Parallel.h>
#include <tests/fuzz/Target.h>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

const glass::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::span<char*> arguments(*words, *count);
  for (const glass::fuzz::Target* target : glass::fuzz::kTargets)
    if (arguments.size() > 2 && arguments[1] == c10::str("--", target->name)) chosen = target;
  if (chosen == nullptr) {
    std::cerr << "usage: fuzzer --NAME CORPUS [FLAG...], where NAME is one of:";
    for (const glass::fuzz::Target* target : glass::fuzz::kTargets)
      std::cerr << ' ' << target->name;
    std::cerr << '\n';
    std::exit(2);
  }
  at::set_num_threads(1);
  if (std::filesystem::is_directory(arguments[2])) {
    int number = 0;
    for (const std::string& seed : chosen->seeds())
      std::ofstream(c10::str(arguments[2], "/seed", number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  chosen->run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

// A storage takes its memory when it is made, and gives it back when it is deleted.
#include <tiny/Storage.h>

namespace tiny {

// Task 5. Get room for `size` floats from allocator_for(device). If there is none, throw an Error,
// which require() does for you.
Storage::Storage(int64_t size, Device device) : size(size), device(device) {
  // BEGIN SOLUTION
  allocator = allocator_for(device);
  data = static_cast<float*>(allocator->allocate(size * sizeof(float)));
  require(data != nullptr, "out of memory: there is no room for ", size, " floats");
  // END SOLUTION
}

// Task 5. Give the memory back. The device may have been given another allocator meanwhile.
Storage::~Storage() {
  // BEGIN SOLUTION
  allocator->free(data);
  // END SOLUTION
}

}  // namespace tiny

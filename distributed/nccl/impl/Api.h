/// \file
/// The part of NCCL's C interface that we call.
///
/// NCCL is loaded at first use, and this layer is compiled without CUDA, so the few types are
/// spelled out here. The stand-in in tests/gpu holds them against nccl.h.
#pragma once

#include <cstddef>

namespace c10d::impl::nccl {

struct UniqueId {
  char bytes[128];
};
using Comm = void*;
using Stream = void*;

enum Result : int { kSuccess = 0, kInProgress = 7 };
enum Op : int { kSum = 0, kProd = 1, kMax = 2, kMin = 3, kAvg = 4 };
enum DataType : int {
  kInt8 = 0,
  kUint8 = 1,
  kInt32 = 2,
  kInt64 = 4,
  kFloat16 = 6,
  kFloat32 = 7,
  kFloat64 = 8,
  kBfloat16 = 9,
};

/// Each is NCCL's function of that name, after "nccl".
struct Api {
  const char* (*GetErrorString)(Result);
  Result (*GetUniqueId)(UniqueId*);
  Result (*CommInitRank)(Comm*, int size, UniqueId, int rank);
  Result (*CommGetAsyncError)(Comm, Result*);
  Result (*CommDestroy)(Comm);
  Result (*CommAbort)(Comm);
  Result (*GroupStart)();
  Result (*GroupEnd)();
  Result (*AllReduce)(const void* in, void* out, size_t count, DataType, Op, Comm, Stream);
  Result (*Reduce)(const void* in, void* out, size_t count, DataType, Op, int root, Comm, Stream);
  Result (*ReduceScatter)(const void* in, void* out, size_t share, DataType, Op, Comm, Stream);
  Result (*Broadcast)(const void* in, void* out, size_t count, DataType, int root, Comm, Stream);
  Result (*AllGather)(const void* in, void* out, size_t share, DataType, Comm, Stream);
  Result (*Send)(const void* in, size_t count, DataType, int peer, Comm, Stream);
  Result (*Recv)(void* out, size_t count, DataType, int peer, Comm, Stream);
};

/// Loads libnccl.so.2, the first time. Throws, saying why, if it cannot.
const Api& api();

/// Throws unless `result` is success.
void check(Result result);

}  // namespace c10d::impl::nccl

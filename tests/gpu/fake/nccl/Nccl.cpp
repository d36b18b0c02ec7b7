// A stand-in for NCCL, whose ranks may be processes. A message is a file, in a folder that the
// unique id names. Like the real one, each call only queues work on a stream, a send waits for its
// receive, and nothing compares the ranks' calls.
#include <distributed/nccl/impl/Api.h>
#include <nccl.h>
#include <tests/gpu/fake/Fake.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>
#include <vector>

namespace {

namespace ours = c10d::impl::nccl;
namespace fs = std::filesystem;

// The layer spells out what it uses of nccl.h.
template <class A, class B>
constexpr bool agree(A a, B b) {
  return sizeof a == sizeof b && static_cast<int>(a) == static_cast<int>(b);
}
static_assert(sizeof(ours::UniqueId) == sizeof(ncclUniqueId));
static_assert(agree(ours::kSuccess, ncclSuccess) && agree(ours::kInProgress, ncclInProgress));
static_assert(agree(ours::kSum, ncclSum) && agree(ours::kProd, ncclProd) &&
              agree(ours::kMax, ncclMax) && agree(ours::kMin, ncclMin) &&
              agree(ours::kAvg, ncclAvg));
static_assert(agree(ours::kInt8, ncclInt8) && agree(ours::kUint8, ncclUint8) &&
              agree(ours::kInt32, ncclInt32) && agree(ours::kInt64, ncclInt64) &&
              agree(ours::kFloat16, ncclFloat16) && agree(ours::kFloat32, ncclFloat32) &&
              agree(ours::kFloat64, ncclFloat64) && agree(ours::kBfloat16, ncclBfloat16));

c10::ScalarType dtype_of(ncclDataType_t type) {
  switch (type) {
    case ncclInt8: return c10::kChar;
    case ncclUint8: return c10::kByte;
    case ncclInt32: return c10::kInt;
    case ncclInt64: return c10::kLong;
    case ncclFloat16: return c10::kHalf;
    case ncclFloat32: return c10::kFloat;
    case ncclFloat64: return c10::kDouble;
    case ncclBfloat16: return c10::kBFloat16;
    default: std::abort();
  }
}

size_t bytes_of(size_t count, ncclDataType_t type) {
  return count * c10::elementSize(dtype_of(type));
}

// Only its stream's thread posts and takes messages.
struct Mail {
  fs::path name(int from, int to, int number) const {
    return folder /
           (std::to_string(from) + "-" + std::to_string(to) + "-" + std::to_string(number));
  }
  void await(const fs::path& file, bool exists) const {
    while (fs::exists(file) != exists && !is_aborted) usleep(200);
  }
  void post(int to, const void* data, size_t bytes) {
    const fs::path file = name(rank, to, posted[to]++);
    const fs::path partial = file.string() + ".partial";
    std::ofstream(partial).write(static_cast<const char*>(data), std::streamsize(bytes));
    std::error_code ignored;
    fs::rename(partial, file, ignored);
    untaken.push_back(file);
  }
  void take(int from, void* data, size_t bytes) {
    const fs::path file = name(from, rank, taken[from]++);
    await(file, true);
    std::ifstream(file).read(static_cast<char*>(data), std::streamsize(bytes));
    fs::remove(file);
  }
  void gather_and_combine(void* out, size_t count, ncclDataType_t type, ncclRedOp_t op) {
    const c10::ScalarType dtype = dtype_of(type);
    std::vector<char> part(bytes_of(count, type));
    std::vector<double> totals(count);
    for (int from = 0; from < size; ++from) {
      take(from, part.data(), part.size());
      for (size_t i = 0; i < count; ++i) {
        const double x = fake::load(part.data(), dtype, i);
        double& total = totals[i];
        total = from == 0        ? x
                : op == ncclProd ? total * x
                : op == ncclMax  ? std::max(total, x)
                : op == ncclMin  ? std::min(total, x)
                                 : total + x;
      }
    }
    for (size_t i = 0; i < count; ++i)
      fake::store(out, dtype, i, totals[i] / (op == ncclAvg ? size : 1));
  }

  fs::path folder;
  int rank = 0;
  int size = 0;
  int device = fake::current_device();
  std::vector<int> posted;
  std::vector<int> taken;
  std::vector<fs::path> untaken;
  std::atomic<bool> is_aborted = false;
};

using Half = std::function<void(Mail&)>;

// The calls of a group post all their messages before they wait for any.
struct Group {
  int depth = 0;
  std::shared_ptr<Mail> mail;
  cudaStream_t stream = nullptr;
  std::vector<Half> posts;
  std::vector<Half> takes;
};
thread_local Group group;

}  // namespace

struct ncclComm {
  std::shared_ptr<Mail> mail;
};

namespace {

ncclResult_t add(ncclComm_t comm, cudaStream_t stream, std::initializer_list<const void*> buffers,
                 int peer, Half post, Half take) {
  if (comm == nullptr || peer < 0 || peer >= comm->mail->size) return ncclInvalidArgument;
  if (comm->mail->device != fake::current_device()) return ncclInvalidUsage;
  for (const void* buffer : buffers)
    if (!fake::is_on_current_device(buffer)) return ncclInvalidArgument;
  if (group.mail && (group.mail != comm->mail || group.stream != stream)) return ncclInvalidUsage;
  ncclGroupStart();
  group.mail = comm->mail;
  group.stream = stream;
  if (post) group.posts.push_back(std::move(post));
  if (take) group.takes.push_back(std::move(take));
  return ncclGroupEnd();
}

// Sends each rank the `bytes` that lie `stride` after the last rank's.
Half post_to_all(const void* data, size_t bytes, size_t stride) {
  return [=](Mail& mail) {
    for (int to = 0; to < mail.size; ++to)
      mail.post(to, static_cast<const char*>(data) + to * stride, bytes);
  };
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclInvalidArgument ? "invalid argument" : "invalid usage";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  const std::string pattern = fs::temp_directory_path() / "fake_nccl_XXXXXX";
  *id = {};
  if (pattern.size() >= sizeof id->internal) return ncclSystemError;
  pattern.copy(id->internal, pattern.size());
  return mkdtemp(id->internal) != nullptr ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int size, ncclUniqueId id, int rank) {
  if (rank < 0 || rank >= size || !fs::is_directory(id.internal)) return ncclInvalidArgument;
  const auto mail = std::make_shared<Mail>();
  mail->folder = id.internal;
  mail->rank = rank;
  mail->size = size;
  mail->posted = mail->taken = std::vector<int>(size);
  std::ofstream(mail->name(rank, rank, -1)).put('\n');
  for (int other = 0; other < size; ++other) mail->await(mail->name(other, other, -1), true);
  *comm = new ncclComm{mail};
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  *state = ncclSuccess;
  return comm != nullptr ? ncclSuccess : ncclInvalidArgument;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  const Mail& mail = *comm->mail;
  std::error_code while_others_remain;
  fs::remove(mail.name(mail.rank, mail.rank, -1), while_others_remain);
  fs::remove(mail.folder, while_others_remain);
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  comm->mail->is_aborted = true;
  return ncclCommDestroy(comm);
}

ncclResult_t ncclGroupStart() {
  ++group.depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (group.depth == 0) return ncclInvalidUsage;
  if (--group.depth > 0 || !group.mail) return ncclSuccess;
  const Group calls = std::exchange(group, {});
  const cudaError_t status = fake::queue(calls.stream, [calls] {
    Mail& mail = *calls.mail;
    for (const Half& post : calls.posts) post(mail);
    for (const Half& take : calls.takes) take(mail);
    for (const fs::path& file : std::exchange(mail.untaken, {})) mail.await(file, false);
  });
  return status == cudaSuccess ? ncclSuccess : ncclUnhandledCudaError;
}

ncclResult_t ncclSend(const void* in, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  const auto post = [=](Mail& mail) { mail.post(peer, in, bytes_of(count, type)); };
  return add(comm, stream, {in}, peer, post, nullptr);
}

ncclResult_t ncclRecv(void* out, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  const auto take = [=](Mail& mail) { mail.take(peer, out, bytes_of(count, type)); };
  return add(comm, stream, {out}, peer, nullptr, take);
}

ncclResult_t ncclBroadcast(const void* in, void* out, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
  const size_t bytes = bytes_of(count, type);
  const bool is_root = comm->mail->rank == root;
  return add(comm, stream, {is_root ? in : out, out}, root,
             is_root ? post_to_all(in, bytes, 0) : nullptr,
             [=](Mail& mail) { mail.take(root, out, bytes); });
}

ncclResult_t ncclAllGather(const void* in, void* out, size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
  const size_t bytes = bytes_of(count, type);
  return add(comm, stream, {in, out}, 0, post_to_all(in, bytes, 0), [=](Mail& mail) {
    for (int from = 0; from < mail.size; ++from)
      mail.take(from, static_cast<char*>(out) + from * bytes, bytes);
  });
}

ncclResult_t ncclAllReduce(const void* in, void* out, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return add(comm, stream, {in, out}, 0, post_to_all(in, bytes_of(count, type), 0),
             [=](Mail& mail) { mail.gather_and_combine(out, count, type, op); });
}

ncclResult_t ncclReduceScatter(const void* in, void* out, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  const size_t bytes = bytes_of(count, type);
  return add(comm, stream, {in, out}, 0, post_to_all(in, bytes, bytes),
             [=](Mail& mail) { mail.gather_and_combine(out, count, type, op); });
}

ncclResult_t ncclReduce(const void* in, void* out, size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream) {
  const bool is_root = comm->mail->rank == root;
  const auto post = [=](Mail& mail) { mail.post(root, in, bytes_of(count, type)); };
  const Half take = [=](Mail& mail) { mail.gather_and_combine(out, count, type, op); };
  return add(comm, stream, {in, is_root ? out : in}, root, post, is_root ? take : nullptr);
}

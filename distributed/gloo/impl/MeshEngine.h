/// \file
/// The base of both engines. NCCL's uses the mesh to compare calls and to find faults.
#pragma once

#include <distributed/gloo/impl/Mesh.h>
#include <distributed/impl/Engine.h>

namespace c10d::impl {

class MeshEngine : public Engine {
 public:
  MeshEngine(Store& store, const Roster& roster, std::shared_ptr<gloo::transport::Device> device)
      : roster_(roster), mesh_(store, roster, std::move(device)) {}

  void report_to(Watchdog& watchdog) override { mesh_.report_to(watchdog); }
  std::string poll() override { return mesh_.poll(); }
  std::vector<int> closed() override { return mesh_.closed(); }
  void ping() override { mesh_.ping(); }
  std::vector<int> unheard_since(Time time) override { return mesh_.unheard_since(time); }
  void cut() override { mesh_.cut(); }

 protected:
  const Roster roster_;
  Mesh mesh_;
};

}  // namespace c10d::impl

// The interface between the core and a backend module. A failure is a std::exception.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "serrate/abi/program.hpp"

namespace serrate::abi {

struct Launch;

using Clock = std::chrono::steady_clock;

/// A point in a queue. Any thread may use it.
class Fence {
 public:
  virtual ~Fence() = default;
  /// Whether all the work before the fence has ended. Does not block.
  virtual bool reached() = 0;
  /// Blocks until `reached`, using no CPU.
  virtual void sleep() = 0;
  /// When a timed fence was reached.
  virtual Clock::time_point time() = 0;
};

/// The stream-ordered memory of a queue. Any thread may use it.
class Pool {
 public:
  virtual ~Pool() = default;
  /// Memory that work queued from now on may use, or null if the device has too little.
  virtual void* allocate(std::size_t bytes) = 0;
  /// Gives back memory that work already queued may still be using.
  virtual void release(void* address, std::size_t bytes) noexcept = 0;
  /// Returns all unused memory to the system.
  virtual void trim() noexcept = 0;
  /// The bytes held from the system, in use or not.
  virtual std::size_t reserved() const = 0;
};

/// Collects the lowest failing position of each check.
class ErrorChannel {
 public:
  static constexpr int capacity = 1024;

  virtual ~ErrorChannel() = default;
  virtual FaultRecord record() = 0;
  /// Reads and clears a fault number, once the kernel that used it has ended.
  virtual std::optional<Index> take(int fault) = 0;
};

/// Bytes in device memory.
struct Region {
  const void* address;
  std::size_t bytes;
};

/// Copies between host memory and a device that cannot use it directly.
class HostLink {
 public:
  virtual ~HostLink() = default;
  /// Queues a copy to the device. `from` is not used after the call.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  /// Host memory that the device can read by itself. Any thread may use the pool, and a block
  /// is to be released only once no queued work needs it.
  virtual Pool& pinned() = 0;
  /// Queues a copy from the `pinned` pool of any of the device's links. `from` is in use until the
  /// next fence.
  virtual void upload_pinned(void* to, const void* from, std::size_t bytes) = 0;
  /// Queues copies to the host. The results are valid from the next fence, and must be held
  /// until then.
  virtual std::vector<std::shared_ptr<void>> download(std::span<const Region> regions) = 0;
};

/// The figures by which the core decides what to fuse, keep and batch. The defaults are a CPU's.
struct Costs {
  /// One more launch, in cheap instructions on one item.
  Index launch = 16384;
  /// A job of at most this many items is better off sharing a launch.
  Index small_job = 16384;
  /// How much may wait in memory for its reductions to share a launch.
  Index batch_bytes = Index{128} << 20;
  /// Blocks of rows are worth it from this many primitives on, over this many items.
  Index block_primitives = 4;
  Index block_items = 16384;
  /// What a block's columns should take in all, and the fewest rows that are worth a team.
  Index block_bytes = Index{768} << 10;
  Index block_rows = 1024;
};

/// Orders a queue with the work of other libraries on its GPU. Any thread may use it.
class Interop {
 public:
  virtual ~Interop() = default;
  /// The vendor's handle of the queue's stream.
  virtual std::uintptr_t native_stream() const = 0;
  /// Holds later work, but not the caller, until the vendor's event at that address is reached.
  virtual void wait_for_native(const void* event) = 0;
  /// Blocks until the work that any library has queued on the device has ended. A graph that is
  /// being captured meanwhile stays valid.
  virtual void finish_device() noexcept = 0;
  /// Why streams and memory cannot be shared at present, with the remedy; empty if they can.
  virtual std::string problem() const = 0;
};

/// What the core must know to write programs for a backend and to wait for it.
struct Traits {
  bool reuses_inputs;  // A result may take the slots of its own inputs.
  int map_slots;       // The most slots that a Map's program may use.
  int staged_slots;    // The same for the programs of other primitives.
  int guided_slots = 64;
  /// Whether the backend takes `EvenBins`, `Softmax` and `Leading`. A CPU's interpreter is faster
  /// than those would be, since it has wider vectors than the other kernels.
  bool has_special_kernels = false;
  std::chrono::microseconds brief_spin;
  Costs costs{};
  int block_slots = 64;  // The most slots for a step of a block.
  int block_teams = 1;   // The teams that can take blocks at once.
};

/// Work that runs in order. One thread uses a queue, apart from its pool, fences and `idle`.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual Traits traits() const = 0;
  virtual Pool& pool() = 0;
  virtual ErrorChannel& errors() = 0;
  /// Null if the device's memory is the host's.
  virtual HostLink* link() = 0;
  /// Null if the device has no streams that other libraries know.
  virtual Interop* interop() { return nullptr; }
  /// Makes the calling thread the one that uses this queue.
  virtual void attach() = 0;
  /// The temporary bytes that `launch` needs.
  virtual std::size_t workspace(const Launch& launch) const = 0;
  /// Queues a primitive for the operation `name`, a string that outlives the queue.
  virtual void launch(const char* name, const Launch& launch, void* workspace) = 0;
  /// Queues a copy within the device.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual std::shared_ptr<Fence> record(bool timed) = 0;
  /// Holds later work, but not the caller, until a fence of the same device is reached.
  virtual void wait_for(Fence& fence) = 0;
  /// True only if no work is queued; may be false even then.
  virtual bool idle() const = 0;
};

/// Process-wide counts, to which the backends add.
struct Counters {
  std::atomic<Index> launches;
  std::atomic<Index> allocations;
  std::atomic<Index> downloads;
};

struct DeviceInfo {
  std::string description;
  std::size_t memory;
  std::string problem;  // Why the device is unusable, with the remedy; empty if it works.
  /// Whether this is a GPU whose memory is taken out of the host's.
  bool shares_host_memory = false;
};

/// How much of the host the process may use.
struct Allowance {
  int threads;
  std::size_t memory;
  /// Frees the calling thread, a backend's own, of a binding that it inherited from the user's.
  void (*use_all_cores)();
};

class Backend {
 public:
  virtual ~Backend() = default;
  /// Called once, before anything else.
  virtual void allow(const Allowance& /*allowance*/) {}
  /// Lists the devices without starting any. Throws the reason if there can be none.
  virtual std::vector<DeviceInfo> probe() = 0;
  virtual std::shared_ptr<Queue> open(int device) = 0;
  /// Ends Kokkos at exit. Every queue is idle, and only pools are used afterwards.
  virtual void shut_down() noexcept = 0;
};

/// Changes with every change to the headers in this folder.
inline constexpr int interface_version = 9;

/// What a module exports, under the name `serrate_module`. This layout never changes.
struct Module {
  int interface;
  const char* release;
  Backend* (*create)(Counters& counters);
};

}  // namespace serrate::abi

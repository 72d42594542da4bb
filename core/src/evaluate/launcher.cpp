#include "evaluate/launcher.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "device/counters.hpp"
#include "device/host_pool.hpp"
#include "device/modules.hpp"
#include "serrate/abi/launch.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate::detail {

Launcher::Launcher(StreamDevice parts)
    : parts_(std::move(parts)),
      traits_(parts_.queue->traits()),
      device_track_(add_trace_track(
          text("device ", to_string(parts_.memory->device()), ", stream ", parts_.id))) {}

Buffer Launcher::allocate(DType dtype, Index count) {
  return allocate_on(parts_.queue, dtype, count);
}

Buffer Launcher::allocate_on(const std::shared_ptr<abi::Queue>& owner, DType dtype, Index count) {
  DeviceMemory& memory = *parts_.memory;
  const Index bytes = DeviceMemory::bytes_for(dtype, count);
  std::shared_ptr<void> block = memory.try_allocate(owner, bytes);
  if (!block && bytes <= memory.limit()) {
    memory.reclaim();
    hold_retired();
    wait(*fence());
    tidy();
    memory.trim();
    block = memory.try_allocate(owner, bytes);
  }
  if (!block) memory.refuse(bytes);
  return {std::move(block), dtype, count};
}

void Launcher::traced(const char* category, const std::function<void()>& work) {
  if (is_logged(LogLevel::trace)) {
    log(LogLevel::trace, text(category, " for ", origin.name, " at ", describe(origin.site)));
  }
  if (!is_tracing()) return work();
  const TraceEvent event{origin.name, category, origin.site};
  const TraceSpan span(event);
  std::shared_ptr<abi::Fence> begin = queue().record(true);
  work();
  timed_.push_back({event, std::move(begin), queue().record(true)});
}

void Launcher::launch(const abi::Launch& job) {
  const auto bytes = static_cast<Index>(queue().workspace(job));
  const Buffer workspace = bytes > 0 ? allocate(DType::uint8, bytes) : Buffer();
  traced(abi::name_of(job), [&] { queue().launch(origin.name, job, workspace.data()); });
}

void Launcher::copy(const Buffer& to, const void* from) {
  traced("copy", [&] { queue().copy(to.data(), from, to.bytes()); });
}

Buffer Launcher::upload(const Buffer& buffer) {
  abi::HostLink* link = queue().link();
  if (link == nullptr) return borrow(buffer);
  if (is_pinned(buffer)) return upload_pinned(buffer);
  Buffer copy = allocate(buffer.dtype, buffer.size);
  traced("upload", [&] { link->upload(copy.data(), buffer.data(), buffer.bytes()); });
  return copy;
}

Buffer Launcher::upload_pinned(const Buffer& buffer) {
  if (!uploads_) {
    uploads_ = open_queue(parts_.memory->device());
    parts_.memory->add(uploads_);
  }
  const TraceSpan span({origin.name, "upload", origin.site});
  // A block of this stream's own pool might be free only after the work that is queued.
  const Buffer copy = allocate_on(uploads_, buffer.dtype, buffer.size);
  uploads_->link()->upload_pinned(copy.data(), buffer.data(), buffer.bytes());
  const std::shared_ptr<abi::Fence> arrived = uploads_->record(false);
  queue().wait_for(*arrived);
  holds_.push_back({arrived, {buffer.memory}});
  return borrow(copy);
}

std::vector<Buffer> Launcher::download(std::span<const Buffer> buffers) {
  std::vector<Buffer> copies(buffers.begin(), buffers.end());
  abi::HostLink* link = queue().link();
  if (link == nullptr || buffers.empty()) return copies;
  const auto echo = std::ranges::find(echoes_, buffers[0].data(),
                                      [](const Echo& one) { return one.original.data(); });
  if (buffers.size() == 1 && echo != echoes_.end() &&
      echo->original.bytes() == buffers[0].bytes()) {
    copies[0].memory = echo->copy.memory;
    echoes_.erase(echo);
    ++counters().downloads;
    return copies;
  }
  std::vector<abi::Region> regions;
  for (const Buffer& buffer : buffers) regions.push_back({buffer.data(), buffer.bytes()});
  traced("download", [&] {
    std::vector<std::shared_ptr<void>> blocks = link->download(regions);
    for (std::size_t i = 0; i < copies.size(); ++i) copies[i].memory = std::move(blocks[i]);
  });
  return copies;
}

Launcher::Listening::Listening(Launcher& launcher, bool listens) : launcher_(&launcher) {
  launcher.is_listening_ = listens && launcher.queue().link() != nullptr;
}

Launcher::Listening::~Listening() { launcher_->is_listening_ = false; }

void* Launcher::echo_of(const Buffer& buffer) {
  if (!is_listening_ || buffer.size != 1) return nullptr;
  abi::Pool& pinned = queue().link()->pinned();
  void* address = pinned.allocate(sizeof(Index));
  if (address == nullptr) return nullptr;
  // The queue, and so its pool, lasts as long as the copy.
  const auto release = [&pinned, owner = parts_.queue](void* block) {
    pinned.release(block, sizeof(Index));
  };
  echoes_.push_back({buffer, {{address, release}, buffer.dtype, 1}});
  return address;
}

std::vector<Buffer> Launcher::read_back(std::span<const Buffer> buffers) {
  std::vector<Buffer> copies = download(buffers);
  // Readbacks have a count of their own.
  if (queue().link() != nullptr) counters().downloads -= std::ssize(buffers);
  wait_for_readback();
  return copies;
}

Index Launcher::read_first(const Buffer& buffer) {
  return *read_back(std::array{buffer.part(0, 1)})[0].data<Index>();
}

void Launcher::wait(abi::Fence& fence) const {
  if (!parts_.patience->spin([&] { return fence.reached(); })) fence.sleep();
}

void Launcher::wait_for_readback() {
  const TraceSpan span({origin.name, "readback", origin.site});
  ++counters().size_readbacks;
  wait(*fence());
}

void Launcher::hold_retired() {
  std::vector<std::shared_ptr<void>> memory = parts_.borrower->take_retired();
  for (const Echo& echo : std::exchange(echoes_, {})) memory.push_back(echo.copy.memory);
  if (!memory.empty()) holds_.push_back({fence(), std::move(memory)});
}

std::shared_ptr<abi::Fence> Launcher::oldest_hold() const {
  return holds_.empty() ? nullptr : holds_.front().fence;
}

void Launcher::tidy() {
  while (!holds_.empty() && holds_.front().fence->reached()) holds_.pop_front();
  for (; !timed_.empty() && timed_.front().end->reached(); timed_.pop_front()) {
    const TimedLaunch& ended = timed_.front();
    add_trace_event(device_track_, ended.event, ended.begin->time(), ended.end->time());
  }
}

void Launcher::abandon() {
  holds_.clear();
  echoes_.clear();
  timed_.clear();
}

}  // namespace serrate::detail

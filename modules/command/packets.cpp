// What each packet makes the command processor do. All of this runs in the thread of the packet's stream.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "warpline/command/command_processor.h"
#include "warpline/command/kernel_environment.h"
#include "warpline/command/ring.h"
#include "warpline/isa/demangle.h"

namespace warpline {
namespace {

void wait_ns(double ns) { sc_core::wait(ns, sc_core::SC_NS); }

KernelRun describe(const wl_launch& packet, std::uint32_t flags, const isa::KernelInfo& info, std::uint32_t stream) {
  KernelRun run;
  run.name = isa::demangled(info.name);
  run.stream = stream;
  run.grid = {packet.grid[0], packet.grid[1], packet.grid[2]};
  run.block = {packet.block[0], packet.block[1], packet.block[2]};
  run.registers_estimated = packet.registers == 0 || (flags & WL_FLAG_REGISTERS_ESTIMATED) != 0;
  run.registers = packet.registers == 0 ? info.estimated_registers : packet.registers;
  run.shared_bytes =
      std::min<std::uint64_t>(std::uint64_t{info.static_shared_bytes} + packet.dynamic_shared_bytes, UINT32_MAX);
  return run;
}

bool is_within(const isa::Dim3& size, double most) {
  const double count = 1.0 * size.x * size.y * size.z;
  return count >= 1 && count <= most;
}

void check_that_it_fits(const KernelRun& run, const SmResources& sm) {
  if (is_within(run.grid, 0x1p63) && is_within(run.block, sm.max_block_threads) &&
      sm.blocks_per_sm(sm.footprint(run.block.count(), run.registers, run.shared_bytes)) != 0) {
    return;
  }
  throw DeviceFault(
      WL_FAULT_BAD_PACKET,
      fmt::format("{} cannot run as {}x{}x{} blocks of {}x{}x{} threads, with {} registers for each thread "
                  "and {} bytes of shared memory",
                  run.name, run.grid.x, run.grid.y, run.grid.z, run.block.x, run.block.y, run.block.z, run.registers,
                  run.shared_bytes));
}

}  // namespace

void CommandProcessor::run_packet(Stream& stream) {
  std::optional<DeviceFault> fault;
  try {
    wl_packet packet;
    dma.read(slot_address(stream.ring, stream.ring.consumed), std::as_writable_bytes(std::span(&packet, 1)));
    wait_ns(config_.packet_ns);
    execute(packet, stream);
  } catch (const DeviceFault& error) {
    fault = error;
  } catch (const isa::CodeError& error) {
    fault.emplace(WL_FAULT_BAD_CODE, error.what());
  }
  // Threads share the C++ runtime's record of caught exceptions, so none may be switched to from inside a handler.
  if (fault) fail(*fault, stream.index);
}

void CommandProcessor::execute(const wl_packet& packet, Stream& stream) {
  switch (packet.opcode) {
    case WL_OP_MAP:
      return map(packet.map, packet.flags);
    case WL_OP_UNMAP:
      if (chip_.memory.unmap(packet.map.address)) return;
      throw DeviceFault(WL_FAULT_BAD_PACKET, fmt::format("nothing is mapped at {:#x}", packet.map.address));
    case WL_OP_LOAD_MODULE:
      return code_.load_module(packet.load_module, stream.index);
    case WL_OP_PLACE_MODULE:
      return code_.place_module(packet.place_module);
    case WL_OP_FIND_FUNCTION:
      return code_.find_function(packet.find_function, stream.index);
    case WL_OP_LAUNCH:
      return launch(packet.launch, packet.flags, stream);
    case WL_OP_COPY:
      return copy_engines_.copy(packet.copy, packet.flags);
    case WL_OP_FILL:
      return copy_engines_.fill(packet.fill);
    case WL_OP_SIGNAL:
      return signal(packet.signal, stream);
    case WL_OP_WAIT:
      if (packet.wait.stream < WL_MAX_STREAMS) return streams_.wait_for(packet.wait.stream, packet.wait.consumed);
      throw DeviceFault(WL_FAULT_BAD_PACKET, fmt::format("there is no stream {} to wait for", packet.wait.stream));
    case WL_OP_FLUSH:
      for (int i = 0; i < caches.size(); ++i) caches[i]->flush();
      return;
    default:
      throw DeviceFault(WL_FAULT_BAD_PACKET, fmt::format("{} is no opcode", packet.opcode));
  }
}

void CommandProcessor::map(const wl_map& packet, std::uint32_t flags) {
  const bool mapped =
      (flags & WL_FLAG_SOURCE_ON_BUS) != 0
          ? chip_.memory.map_outside(packet.address, packet.bytes, dma.direct_pointer(packet.backing, packet.bytes))
          : chip_.memory.map_own(packet.address, packet.bytes, packet.backing);
  if (mapped) return;
  throw DeviceFault(WL_FAULT_BAD_PACKET,
                    fmt::format("cannot map {} bytes at {:#x} onto {:#x}: the range is empty, overlaps another, is "
                                "misaligned or lies outside the memory",
                                packet.bytes, packet.address, packet.backing));
}

void CommandProcessor::launch(const wl_launch& packet, std::uint32_t flags, const Stream& stream) {
  const isa::Kernel& kernel = code_.function(packet.function);
  KernelRun run = describe(packet, flags, kernel.info(), stream.ring.label);
  check_that_it_fits(run, shape_.sm);
  std::vector<std::byte> arguments(kernel.info().parameter_bytes);
  dma.read(packet.arguments, arguments);
  wait_ns(config_.launch_ns);

  KernelEnvironment environment(chip_, shape_.sm_count, records_, stream.index);
  auto grid = kernel.launch({run.grid, run.block, packet.dynamic_shared_bytes}, std::move(arguments), environment);
  dispatcher_.run(std::move(run), kernel.info(), std::move(grid));
}

void CommandProcessor::signal(const wl_signal& packet, const Stream& stream) {
  wl_record record = new_record(WL_RECORD_SIGNAL, stream.index);
  record.signal = {packet.value, static_cast<std::uint64_t>(now_ns()), chip_.clock(Domain::core).now()};
  records_.post(record);
}

}  // namespace warpline

// Copies and fills.
#include "warpline/cuda/copies.h"
#include "warpline/cuda/handles.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

/// Where a transfer runs, and whether its call is one of the Async ones.
struct Order {
  cudaStream_t stream = nullptr;
  Completion completion = Completion::synchronous;
};

Order async(cudaStream_t stream) { return {stream, Completion::asynchronous}; }

cudaError_t copy(Order order, const std::function<Copy(Device&)>& plan) {
  return call([&](Device& device) {
    const StreamId stream = stream_of(device, order.stream);
    device.transfers().copy(plan(device), stream, order.completion);
  });
}

cudaError_t copy_2d(void* target, size_t target_pitch, const void* source, size_t source_pitch, Extent extent,
                    cudaMemcpyKind kind, Order order) {
  return copy(order, [&](Device& device) {
    require(extent.width <= target_pitch && extent.width <= source_pitch, cudaErrorInvalidPitchValue);
    return copy_of(device, {address_of(target), target_pitch}, {address_of(source), source_pitch}, extent, kind);
  });
}

// There is one device, so both peers must be it.
[[maybe_unused]] cudaError_t copy_to_peer(void* target, int to, const void* source, int from, size_t bytes,
                                          Order order) {
  return copy(order, [&](Device& device) {
    require_device(to);
    require_device(from);
    return copy_of(device, target, source, bytes, cudaMemcpyDeviceToDevice);
  });
}

cudaError_t copy_3d_to_peer(const cudaMemcpy3DPeerParms* parameters, Order order) {
  return copy(order, [&](Device& device) {
    const cudaMemcpy3DPeerParms& box = out(parameters);
    require_device(box.dstDevice);
    require_device(box.srcDevice);
    return copy_of(device, cudaMemcpy3DParms{box.srcArray, box.srcPos, box.srcPtr, box.dstArray, box.dstPos, box.dstPtr,
                                             box.extent, cudaMemcpyDeviceToDevice});
  });
}

struct BatchEntry {
  Copy copy;
  cudaMemcpySrcAccessOrder order;
};

/// Makes no copy unless all are sound.
cudaError_t copy_batch(cudaStream_t handle, const std::function<std::vector<BatchEntry>(Device&)>& plan) {
  return call([&](Device& device) {
    const StreamId stream = stream_of(device, handle);
    const std::vector<BatchEntry> batch = plan(device);
    require(stream != kDefaultStream && !batch.empty());
    for (const BatchEntry& entry : batch) {
      require(entry.order >= cudaMemcpySrcAccessOrderStream && entry.order <= cudaMemcpySrcAccessOrderAny);
    }
    for (const BatchEntry& entry : batch) {
      if (entry.order == cudaMemcpySrcAccessOrderDuringApiCall) {
        device.transfers().copy(entry.copy, stream, Completion::synchronous);
      } else {
        device.streams().submit(stream, entry.copy);
      }
    }
  });
}

cudaError_t fill(cudaPitchedPtr target, int value, cudaExtent size, Order order) {
  return call([&](Device& device) {
    const Extent extent{size.width, size.height, size.depth};
    const Rows rows{address_of(target.ptr), target.pitch, target.pitch * target.ysize};
    device.transfers().fill(rows, static_cast<std::uint8_t>(value), extent, stream_of(device, order.stream),
                            order.completion);
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(target, bytes, source, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(target, bytes, source, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy2D(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copy_2d(target, target_pitch, source, source_pitch, {width, height}, kind, {});
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(target, target_pitch, source, source_pitch, {width, height}, kind, async(stream));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return copy({}, [&](Device& device) { return copy_of(device, out(parameters)); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy(async(stream), [&](Device& device) { return copy_of(device, out(parameters)); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy({}, [&](Device& device) { return copy_to_symbol(device, symbol, source, bytes, offset, kind); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(async(stream),
              [&](Device& device) { return copy_to_symbol(device, symbol, source, bytes, offset, kind); });
}

cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return copy({}, [&](Device& device) { return copy_from_symbol(device, target, symbol, bytes, offset, kind); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* target, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(async(stream),
              [&](Device& device) { return copy_from_symbol(device, target, symbol, bytes, offset, kind); });
}

// These two have no per-thread form.
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
cudaError_t cudaMemcpyPeer(void* target, int to, const void* source, int from, size_t bytes) {
  return copy_to_peer(target, to, source, from, bytes, {});
}

cudaError_t cudaMemcpyPeerAsync(void* target, int to, const void* source, int from, size_t bytes, cudaStream_t stream) {
  return copy_to_peer(target, to, source, from, bytes, async(stream));
}
#endif

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) { return copy_3d_to_peer(parameters, {}); }

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return copy_3d_to_peer(parameters, async(stream));
}

cudaError_t cudaMemcpyBatchAsync(void* const* targets, const void* const* sources, const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* attribute_starts, size_t attribute_count,
                                 cudaStream_t stream) {
  return copy_batch(stream, [&](Device& device) {
    require(targets != nullptr && sources != nullptr && sizes != nullptr && attributes != nullptr);
    std::vector<BatchEntry> batch;
    for (const size_t run : runs_of(array_of(attribute_starts, attribute_count), count)) {
      const size_t i = batch.size();
      batch.push_back(
          {copy_of(device, targets[i], sources[i], sizes[i], cudaMemcpyDefault), attributes[run].srcAccessOrder});
    }
    return batch;
  });
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags,
                                   cudaStream_t stream) {
  return copy_batch(stream, [&](Device& device) {
    require(flags == 0);
    std::vector<BatchEntry> batch;
    for (const cudaMemcpy3DBatchOp& each : array_of(copies, count))
      batch.push_back({copy_of(device, each), each.srcAccessOrder});
    return batch;
  });
}

cudaError_t cudaMemset(void* target, int value, size_t bytes) { return cudaMemset2D(target, bytes, value, bytes, 1); }

cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(target, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset2D(void* target, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset3D({target, pitch, width, height}, value, {width, height, 1});
}

cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return cudaMemset3DAsync({target, pitch, width, height}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr target, int value, cudaExtent extent) {
  return fill(target, value, extent, {});
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr target, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(target, value, extent, async(stream));
}

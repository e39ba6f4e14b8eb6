// Waiting for streams, making them wait, capturing them and asking about them.
#include "warpline/cuda/driver_api/contexts.h"
#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/handles.h"

using namespace warpline::cuda;

namespace {

warpline::driver::Operation operation_of(const CUstreamBatchMemOpParams& step) {
  const auto& wait = step.waitValue;
  const auto& write = step.writeValue;
  const std::uint32_t comparison = wait.flags & ~CU_STREAM_WAIT_VALUE_FLUSH;  // The same numbers as wl_comparison.
  switch (step.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      require(comparison <= CU_STREAM_WAIT_VALUE_NOR);
      return warpline::driver::WaitValue{{wait.address, wait.value, 4, comparison}};
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      require(comparison <= CU_STREAM_WAIT_VALUE_NOR);
      return warpline::driver::WaitValue{{wait.address, wait.value64, 8, comparison}};
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return warpline::driver::WriteValue{{write.address, write.value, 4, 0}};
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return warpline::driver::WriteValue{{write.address, write.value64, 8, 0}};
    case CU_STREAM_MEM_OP_BARRIER:  // Memory is sequentially consistent.
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
      return warpline::driver::Nothing{};
    default:
      throw ApiError(cudaErrorInvalidValue);
  }
}

CUresult one_step(CUstream stream, CUstreamBatchMemOpType type, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  CUstreamBatchMemOpParams step{};
  step.waitValue.operation = type;  // A write has the same layout, and a short value is the start of a long one.
  step.waitValue.address = address;
  step.waitValue.value64 = value;
  step.waitValue.flags = flags;
  return cuStreamBatchMemOp(stream, 1, &step, 0);
}

}  // namespace

CUresult cuStreamSynchronize(CUstream stream) { return through(cudaStreamSynchronize, stream); }
CUresult cuStreamQuery(CUstream stream) { return through(cudaStreamQuery, stream); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return through(cudaEventRecord, event, stream); }

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return through(cudaEventRecordWithFlags, event, stream, flags);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return through(cudaStreamWaitEvent, stream, event, flags);
}

CUresult cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* steps, unsigned flags) {
  return in_context([&] {
    return call([&](Device& device) {
      require(flags == 0);
      for (const auto& step : array_of(steps, count)) {
        device.streams().submit(stream_of(device, stream), operation_of(step));
      }
    });
  });
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return one_step(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value, flags);
}

CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return one_step(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags);
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return one_step(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value, flags);
}

CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return one_step(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags);
}

// The errors that a callback can be given have the same numbers in both APIs.
CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data, unsigned flags) {
  return through(cudaStreamAddCallback, stream, reinterpret_cast<cudaStreamCallback_t>(callback), data, flags);
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes, unsigned flags) {
  return through(cudaStreamAttachMemAsync, stream, address, bytes, flags);
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) { return through(cudaStreamGetFlags, stream, flags); }
CUresult cuStreamGetId(CUstream stream, unsigned long long* id) { return through(cudaStreamGetId, stream, id); }
CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) { return through(cudaStreamGetDevice, stream, device); }

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return through(cudaStreamGetPriority, stream, priority);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return after_init([&] {
    unsigned flags = 0;
    check(cudaStreamGetFlags(stream, &flags));
    const bool is_implicit = stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
    return give(context, is_implicit ? live_context() : owner_of(stream));
  });
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green) {
  give_if_wanted(green, nullptr);
  return cuStreamGetCtx(stream, context);
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue* value) {
  return through(cudaStreamGetAttribute, stream, attribute, value);
}

CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute, const CUstreamAttrValue* value) {
  return through(cudaStreamSetAttribute, stream, attribute, value);
}

CUresult cuStreamCopyAttributes(CUstream target, CUstream source) {
  return through(cudaStreamCopyAttributes, target, source);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return through(cudaStreamBeginCapture, stream, mode);
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode* after,
                                     const CUgraphEdgeData* edges, size_t count, CUstreamCaptureMode mode) {
  return through(cudaStreamBeginCaptureToGraph, stream, graph, after, edges, count, mode);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) { return through(cudaStreamEndCapture, stream, graph); }

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return through(cudaStreamIsCapturing, stream, status);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                const CUgraphNode** last, const CUgraphEdgeData** edges, size_t* count) {
  return through(cudaStreamGetCaptureInfo, stream, status, id, graph, last, edges, count);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* last, const CUgraphEdgeData* edges,
                                           size_t count, unsigned flags) {
  return through(cudaStreamUpdateCaptureDependencies, stream, last, edges, count, flags);
}
